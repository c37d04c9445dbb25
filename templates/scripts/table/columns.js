// Which columns a table shows: those that the reader chose, or else as many as fit.

import { button, html, setChildren } from "page/dom.js";

/**
 * The columns that fit into `room` pixels, in their own order. `widths` maps each
 * candidate to its width. The first column and the essential ones are always kept.
 */
export function fitting(widths, room) {
  const columns = [...widths.keys()];
  const essential = columns.filter((column) => column.essential);
  const figures = essential.length
    ? essential
    : columns.filter((c) => c.numeric).slice(0, 1);
  const kept = new Set([columns[0], ...figures]);
  let used = [...kept].reduce((sum, column) => sum + widths.get(column), 0);
  for (const column of columns) {
    if (kept.has(column) || used + widths.get(column) > room) continue;
    kept.add(column);
    used += widths.get(column);
  }
  return columns.filter((column) => kept.has(column));
}

/** The columns that the address names, if it names any. The first is always there. */
export function chosenColumns(data, scope) {
  if (!scope.get("columns")) return null;
  const names = scope.get("columns").split(",");
  return data.columns.filter((column, index) => !index || names.includes(column.name));
}

/** A menu with a checkbox for each column. */
export class ColumnMenu {
  constructor(data, scope) {
    const choose = () => {
      const ticked = this.boxes.filter((box) => box.checked);
      scope.set({ columns: ticked.map((box) => box.value).join(",") });
    };
    this.boxes = data.columns.map((column, index) =>
      html("input", {
        type: "checkbox",
        value: column.name,
        disabled: !index,
        onchange: choose,
      })
    );
    const labels = data.columns.map((c, index) =>
      html("label", {}, this.boxes[index], c.title)
    );
    const reset = button("As many as fit", () => scope.set({ columns: "" }));
    this.element = html("details", { class: "menu" });
    setChildren(
      this.element,
      html("summary", {}, "Columns"),
      html("div", {}, labels, reset),
    );
    document.addEventListener("click", (event) => {
      if (!this.element.contains(event.target)) this.element.open = false;
    });
  }

  /** Ticks the columns that are shown. */
  update(shown) {
    for (const box of this.boxes) {
      box.checked = shown.some((column) => column.name === box.value);
    }
  }
}
