import { deepStrictEqual as same } from "node:assert";
import { fitting } from "page/table/columns.js";
import { csvText } from "page/table/csv.js";
import { fittedName, TableData } from "page/table/data.js";

const data = new TableData({
  length: 4,
  details: [{ title: "GPU kernels", values: ["Cijk", null, null, null] }],
  columns: [
    { name: "op", title: "Op", values: ["op10", "op9", '=a"b', "2×3"] },
    { name: "time", title: "Time", numeric: true, values: [5, null, 40, 0] },
    {
      name: "kind",
      title: "Kind",
      values: { distinct: ["x", null], codes: [0, 1, 0, 0] },
    },
    {
      name: "eff",
      title: "Eff",
      values: ["<0.1%", "9%", "10%", null],
      ranks: [0.01, 9, 10, null],
    },
  ],
});

Deno.test("unknown values come last in both directions", () => {
  same(data.sorted(data.allRows, "time"), [3, 0, 2, 1]);
  same(data.sorted(data.allRows, "-time"), [2, 0, 3, 1]);
});

Deno.test("text sorts by the numbers in it, or by its rank", () => {
  same(data.sorted([0, 1], "op"), [1, 0]);
  same(data.sorted(data.allRows, "-eff"), [2, 1, 0, 3]);
});

Deno.test("a search needs every word, and looks into the details", () => {
  same(data.matching("OP cijk", []), [0]);
  same(data.matching("2x3", []), [3]);
  same(data.matching("", [{ column: data.column("kind"), value: "unknown" }]), [1]);
});

Deno.test("a CSV file holds no formula", () => {
  same(csvText(data, [2]).split("\r\n")[1], `"'=a""b",40,"x","10%",`);
});

Deno.test("the first and the essential columns stay, then as many as fit", () => {
  const columns = [{}, {}, {}, { essential: true }];
  const widths = new Map(columns.map((column, i) => [column, [100, 200, 50, 80][i]]));
  const kept = (room) => fitting(widths, room).map((column) => columns.indexOf(column));
  same([kept(10), kept(230), kept(430)], [[0, 3], [0, 2, 3], [0, 1, 2, 3]]);
});

Deno.test("a name is not cut so far that it reads like another", () => {
  const values = ["reduce/Float32/dims=1", "reduce/Int64/dims=1", "permutedims/4d"];
  const column = { unit: "name", values };
  const names = values.map((_, row) => fittedName(column, row, 8));
  same(names, [values[0], values[1], "permu…4d"]);
});
