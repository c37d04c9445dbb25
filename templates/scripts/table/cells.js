// How one value looks: in a cell of a table, and among the facts of an opened row.

import { html, link, svg } from "page/dom.js";
import { UNKNOWN } from "page/format.js";
import { clamp } from "page/scales.js";
import { cellText, fittedName, isQuantity } from "page/table/data.js";

const BADGED = ["status", "verdict", "state"];
const BOUNDS = ["compute", "memory"];
const SPARK = { width: 96, height: 20 };

/** `heights` go from 0 to 100, and are null where a run lacks the value. */
function sparkline(heights) {
  const step = SPARK.width / Math.max(heights.length - 1, 1);
  const path = heights.map((height, index) => {
    if (height === null) return "";
    const point = `${index * step},${SPARK.height * (1 - height / 100)}`;
    return (heights[index - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  });
  const attributes = {
    class: "spark",
    viewBox: `-2 -2 ${SPARK.width + 4} ${SPARK.height + 4}`,
    role: "img",
    "aria-label": "Trend",
  };
  return svg("svg", attributes, svg("path", { d: path.join("") }));
}

/** Such as "memory → compute", with each bound in its colour. */
export function boundChips(text) {
  const parts = text.split(/( → )/);
  const chips = parts.map((part) =>
    BOUNDS.includes(part) ? html("span", { class: `bound ${part}` }, part) : part
  );
  return html("span", { class: parts.length > 1 && "changed" }, chips);
}

/** A cell's content. Names are shortened to `width` characters. */
export function cellContent(column, row, width = Infinity) {
  const value = column.values[row];
  if (value === null) return html("span", { class: "unknown" }, UNKNOWN);
  if (column.unit === "trend") return sparkline(value);
  const text = column.unit === "name"
    ? fittedName(column, row, width)
    : cellText(column, row);
  return link(decorated(column, value, text), column.links?.[row]);
}

function decorated(column, value, text) {
  if (BADGED.includes(column.name)) {
    return html("span", { class: "badge", "data-word": text }, text);
  }
  if (column.name === "bound") return boundChips(text);
  if (column.shaded && column.unit === "percent") {
    return html(
      "span",
      { class: "meter", style: `--fill: ${clamp(value, 0, 100)}%` },
      text,
    );
  }
  if (["delta", "change"].includes(column.unit) && /[1-9]/.test(text)) {
    return html("span", { class: value > 0 ? "rise" : "fall" }, text);
  }
  return text;
}

/** The class that aligns and wraps a column's cells. */
export function cellClass(column) {
  if (isQuantity(column)) return "n";
  return column.prose ? "prose" : "";
}

/** Everything that is known of a row, unabridged, but for the columns in `without`. */
export function facts(data, row, without = []) {
  const fact = (title, content, kind) =>
    html("div", { class: kind }, html("dt", {}, title), html("dd", {}, content));
  const hasValue = (column) => column.values[row] !== null && column.values[row] !== "";
  const isLong = (column) => !isQuantity(column) && cellText(column, row).length > 24;
  const id = data.idOf(row);
  return html(
    "dl",
    { class: "facts" },
    data.columns
      .filter((column) => hasValue(column) && !without.includes(column))
      .map((c) => fact(c.title, cellContent(c, row), isLong(c) && "long")),
    data.details.filter(hasValue).map((c) => fact(c.title, c.values[row], "long code")),
    id ? fact("Id", id, "long code") : null,
  );
}
