// The header and the rows of a table, as elements.

import { button, html } from "page/dom.js";
import { cellClass, cellContent, facts } from "page/table/cells.js";
import { cellText, isQuantity } from "page/table/data.js";

/**
 * @typedef {object} Layout
 * @property {object[]} columns those that have a cell of their own
 * @property {object[]} beneath on a phone, those that go under the column before them
 * @property {object[]} across on a phone, prose that gets a line under its row
 * @property {number} nameWidth the characters that a name may take
 * @property {number} spareWidth the further characters that fit in the first column
 */

/** The header. A click sorts, a second one reverses, and a third restores the order. */
export function header(layout, scope, hasToggles) {
  const cells = layout.columns.map((column) => {
    const [up, down] = [column.name, `-${column.name}`];
    const cycle = isQuantity(column) ? [down, up, ""] : [up, down, ""];
    const order = scope.get("sort");
    const sort = () => scope.set({ sort: cycle[cycle.indexOf(order) + 1] ?? cycle[0] });
    const direction = (order === up && "ascending") || (order === down && "descending");
    const attributes = {
      scope: "col",
      class: cellClass(column),
      "aria-sort": direction,
    };
    if (column.unit === "trend") return html("th", attributes, column.title);
    return html(
      "th",
      attributes,
      button(column.title, sort, { "data-focus": column.name }),
    );
  });
  return html("thead", {}, html("tr", {}, cells, hasToggles && html("td")));
}

/** Whether opening a row would tell more than its cells do. */
export function hidesSomething(data, layout) {
  const shown = [...layout.columns, ...layout.beneath, ...layout.across];
  const isShortened = (column) =>
    column.unit === "name" &&
    column.values.some((text) => text?.length > layout.nameWidth);
  return shown.length < data.columns.length || shown.some(isShortened);
}

function cell(data, column, row, layout, kernels) {
  const isFirst = column === layout.columns[0];
  const width = layout.nameWidth + (isFirst ? layout.spareWidth : 0);
  let content = cellContent(column, row, width);
  const id = data.idOf(row);
  if (column.namesKernel && !column.links?.[row] && kernels?.has(id)) {
    content = button(content, () => kernels.open(id), { class: "opens" });
  }
  const next = data.columns[data.columns.indexOf(column) + 1];
  const isShortened = column.unit === "name" && column.values[row]?.length > width;
  return html(
    "td",
    { class: cellClass(column), title: isShortened && cellText(column, row) },
    data.numbered && isFirst &&
      html("span", { class: "number" }, row + 1),
    content,
    layout.beneath.includes(next) && next.values[row]
      ? html("small", {}, cellContent(next, row, layout.nameWidth + 6))
      : null,
  );
}

function wideRow(layout, kind, content) {
  return html(
    "tr",
    { class: kind },
    html("td", { colspan: layout.columns.length + 1 }, content),
  );
}

function toggle(data, row, layout) {
  let opened = null;
  const onclick = ({ currentTarget }) => {
    opened?.remove();
    opened = opened ? null : wideRow(layout, "opened", facts(data, row));
    if (opened) currentTarget.closest("tr").after(opened);
    currentTarget.ariaExpanded = Boolean(opened);
  };
  const attributes = { "aria-expanded": "false", "aria-label": "Show all of this row" };
  return html("td", { class: "toggle" }, button("›", onclick, attributes));
}

/** A row, and any lines that go under it. `kernels` opens the page's kernels. */
export function rowElements(data, row, layout, kernels, hasToggles) {
  const cells = layout.columns.map((column) =>
    cell(data, column, row, layout, kernels)
  );
  const prose = layout.across.filter((column) => column.values[row]);
  return [
    html("tr", { "data-row": row }, cells, hasToggles && toggle(data, row, layout)),
    prose.map((column) => wideRow(layout, "across", cellContent(column, row))),
  ];
}
