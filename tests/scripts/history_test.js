import { deepStrictEqual as same } from "node:assert";
import { COLOURINGS, inGroups, shownRows } from "page/history/cells.js";
import { Histories, references, shadeOf } from "page/history/data.js";

function kernel(first, times) {
  return {
    first,
    times,
    efficiencies: [],
    calls: [[0, 1]],
    bounds: [[0, "memory"], [1, "compute"]],
  };
}

const histories = new Histories({
  runs: [{}, {}, {}, {}],
  kernels: [kernel(0, [10, 10, 10, 11]), kernel(2, [100, 150])],
  events: { row: [], run: [], kind: [], label: [], text: [] },
});

Deno.test("a kernel's values line up with the runs", () => {
  same(histories.of(1).times, [null, null, 100, 150]);
  same(histories.of(1).bounds, [null, null, "memory", "compute"]);
});

Deno.test("the reference ignores a first spike, and restarts with a new shape", () => {
  same(references([90, 10, 11, 40, 50], [3]), [11, 11, 11, 40, 40]);
});

Deno.test("a shade needs 3, 10 or 25 percent", () => {
  const shades = [102, 104, 111, 130, 70].map((time) => shadeOf(time, 100));
  same(shades, ["same", "slower-1", "slower-2", "slower-3", "faster-3"]);
});

Deno.test("a shared line shows the kernel that moved most", () => {
  same(shownRows(histories, [0, 1], COLOURINGS.time), [0, 0, 0, 1]);
  same(inGroups([1, 2, 3, 4, 5], 2), [[1, 2, 3], [4, 5]]);
});
