// A table on the page. It draws only the rows that the reader has asked to see.

import { button, html, setChildren, whenChanged } from "page/dom.js";
import { count } from "page/format.js";
import { chosenColumns, ColumnMenu, fitting } from "page/table/columns.js";
import { downloadCsv } from "page/table/csv.js";
import { header, hidesSomething, rowElements } from "page/table/rows.js";

const KERNEL_ROWS = 25;
const OTHER_ROWS = 12;
const MORE_ROWS = 200;
const PRINTED_ROWS = 1000;
const PHONE_WIDTH = 600; // as in tables.css
const TOGGLE_WIDTH = 28;
const LETTER_WIDTH = 9; // of a capital or a digit, as in the names of GPU kernels

export class TableView {
  #fitted = null;
  #refit = whenChanged((width) => (this.#fitted = this.#fit(width)));
  #redraw = whenChanged((rows, limit) => this.#draw(rows, limit));

  /** `kernels`, if the page has any, opens one by its id. */
  constructor(selection, kernels) {
    this.selection = selection;
    this.kernels = kernels;
    const { data, scope } = selection;
    this.table = html("table");
    const region = {
      class: "scroll",
      tabindex: 0,
      role: "region",
      "aria-label": data.title,
    };
    this.frame = html("div", region, this.table);
    this.footer = html("p", { class: "more" });
    this.element = html("div", {}, this.frame, this.footer);
    this.menu = new ColumnMenu(data, scope);
    const download = button("CSV", () => downloadCsv(data, selection.rows), {
      "aria-label": `Download ${data.title} as CSV`,
    });
    this.actions = html("div", { class: "actions" }, this.menu.element, download);
  }

  update({ printing }) {
    const { rows, scope } = this.selection;
    const width = this.frame.clientWidth;
    const asked = Math.max(Number(scope.get("rows")) || 0, this.#firstRows());
    const limit = printing ? Math.max(asked, PRINTED_ROWS) : asked;
    this.#refit(width);
    this.#redraw(rows, limit, width, scope.get("columns"));
  }

  /** Marks the row of the open kernel. */
  mark(row) {
    this.table.querySelector(".open")?.classList.remove("open");
    this.table.querySelector(`[data-row="${row}"]`)?.classList.add("open");
  }

  #firstRows() {
    const { numbered, allRows } = this.selection.data;
    const usual = numbered ? KERNEL_ROWS : OTHER_ROWS;
    return allRows.length <= 1.25 * usual ? allRows.length : usual;
  }

  /** Draws the first rows with every column, to learn how wide each one is. */
  #fit(width) {
    const { data } = this.selection;
    const usual = data.columns.filter((column) => !column.extra);
    const onPhone = innerWidth <= PHONE_WIDTH;
    const movable = onPhone ? usual.slice(1) : [];
    const beneath = movable.filter((column) => column.beneath);
    // A kernel has its panel for prose.
    const across = data.numbered ? [] : movable.filter((c) => c.prose && !c.beneath);
    const columns = usual.filter((c) => !beneath.includes(c) && !across.includes(c));
    const layout = {
      columns,
      beneath,
      across,
      nameWidth: onPhone ? 18 : width < 900 ? 26 : 34,
      spareWidth: 0,
    };

    const trial = html("table", { class: "measured" });
    setChildren(
      trial,
      this.#content(data.allRows.slice(0, KERNEL_ROWS), layout, false),
    );
    this.frame.append(trial);
    const cells = trial.tHead.rows[0].cells;
    const widths = new Map(
      columns.map((c, i) => [c, cells[i].getBoundingClientRect().width]),
    );
    trial.remove();
    const room = width - (data.numbered ? 0 : TOGGLE_WIDTH);
    const kept = fitting(widths, room);
    const spare = kept.reduce((rest, column) => rest - widths.get(column), room);
    const spareWidth = Math.max(Math.floor(spare / LETTER_WIDTH), 0);
    return { ...layout, columns: kept, spareWidth };
  }

  #content(rows, layout, hasToggles) {
    const { data, scope } = this.selection;
    const body = rows.map((row) =>
      rowElements(data, row, layout, this.kernels, hasToggles)
    );
    return [header(layout, scope, hasToggles), html("tbody", {}, body)];
  }

  #draw(rows, limit) {
    const { data, scope } = this.selection;
    const columns = chosenColumns(data, scope);
    const layout = columns
      ? { ...this.#fitted, columns, beneath: [], across: [], spareWidth: 0 }
      : this.#fitted;
    const hasToggles = !data.numbered && hidesSomething(data, layout);
    const focused = this.element.contains(document.activeElement) &&
      document.activeElement.dataset.focus;

    setChildren(this.table, this.#content(rows.slice(0, limit), layout, hasToggles));
    // Where even the essential columns are too wide, their text wraps.
    this.table.classList.remove("tight");
    const overflows = this.frame.scrollWidth > this.frame.clientWidth;
    this.table.classList.toggle("tight", overflows && !columns);
    setChildren(this.footer, this.#footer(rows.length, limit));
    this.menu.update([...layout.columns, ...layout.beneath, ...layout.across]);
    this.menu.element.hidden = !columns && !hasToggles && !data.numbered;
    if (focused) {
      const again = this.element.querySelector(`[data-focus="${focused}"]`) ??
        this.frame;
      again.focus({ preventScroll: true });
    }
  }

  #footer(total, limit) {
    if (!total) return "Nothing matches.";
    if (total <= limit) return null;
    const more = Math.min(total - limit, MORE_ROWS);
    const extend = () =>
      this.selection.scope.set({ rows: limit + more }, { replace: true });
    return [
      `The first ${count(limit)} of ${count(total)}. `,
      button(`Show ${count(more)} more`, extend, { "data-focus": "more-rows" }),
    ];
  }
}
