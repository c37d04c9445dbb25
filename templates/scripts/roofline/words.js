// What a roofline says in words: its legend, and the tooltip of a dot.

import { html } from "page/dom.js";
import { count, number, percent, shorten } from "page/format.js";
import { dotKey, lineKey } from "page/legend.js";
import { roofClass, roofWords } from "page/roofline/plane.js";
import { cellText } from "page/table/data.js";

const LISTED = 4;

/** The colours and the roofs. A narrow chart has no margin to name its flat roofs in. */
export function legendKeys(chart, isWide) {
  const [baseline, candidate] = chart.sides;
  const sloped = chart.lines.filter((line) => !line.ridge);
  const flat = isWide ? [] : chart.lines.filter((line) => line.ridge);
  return [
    chart.colours.map(({ name, label }) => dotKey(name, shorten(label, 26))),
    candidate && dotKey("ink hollow", shorten(baseline, 26)),
    candidate && dotKey("ink", shorten(candidate, 26)),
    sloped.map((line) => lineKey(roofClass(line), line.device + line.label)),
    flat.map((line) => lineKey(roofClass(line), roofWords(line).join(", "))),
  ];
}

/** A kernel in one line, led by its number in the table. */
export function kernelLine(data, row) {
  const { brief, shape } = data.nameOf(row);
  return `#${row + 1} ${brief} ${shorten(shape, 30)}`;
}

/** Describes the first spot, and lists the others under the pointer. */
export function spotsTip(chart, data, [{ dot }, ...others]) {
  const { op, shape } = data.nameOf(dot.row);
  const side = chart.sides.length > 1 ? ` in ${chart.sides[dot.side]}` : "";
  const level = dot.level ? ` at ${dot.level}` : "";
  const figures = data.columns
    .filter((c) => (c.essential || c.name === "bound") && c.values[dot.row] !== null)
    .map((column) => `${column.title} ${cellText(column, dot.row)}`);
  const line = (text) => html("div", {}, text);
  return [
    html("b", {}, `#${dot.row + 1} ${shorten(op, 120)}`),
    line(shape),
    line(figures.join(" · ")),
    line(`${number(dot.y)} TFLOP/s · ${number(dot.x)} FLOP/byte${level}`),
    line(`${percent(100 * dot.share)} of the time${side}`),
    others.length > 0 && html(
      "div",
      { class: "also" },
      line(`${count(others.length)} more here; a click lists them`),
      others.slice(0, LISTED).map((spot) => line(kernelLine(data, spot.dot.row))),
    ),
  ];
}
