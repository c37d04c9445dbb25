// A document's kernels: one selection that moves a chart, a table and a count together.

import { address } from "page/address.js";
import { html } from "page/dom.js";
import { KernelMap } from "page/history/map.js";
import { LONGEST_TITLE } from "page/panel.js";
import { Roofline } from "page/roofline/view.js";
import { facts } from "page/table/cells.js";
import { FilterBar } from "page/table/filters.js";
import { TableView } from "page/table/view.js";

const CHARTS = { roofline: Roofline, map: KernelMap };

function rowUnder(event) {
  const row = event.target.closest("[data-row]")?.dataset.row;
  return row === undefined ? undefined : Number(row);
}

export class Explorer {
  /** `part` is "" for the first list of kernels on the page, and a number for others. */
  constructor(selection, { chart, historyHref, part }, panel) {
    Object.assign(this, { data: selection.data, historyHref, part, panel });
    this.rowOfId = new Map();
    for (const row of this.data.allRows) {
      for (const id of this.data.kernelIds?.[row].split(" ") ?? []) {
        if (!this.rowOfId.has(id) || id === this.data.idOf(row)) {
          this.rowOfId.set(id, row);
        }
      }
    }
    this.filters = new FilterBar(selection);
    this.table = new TableView(selection, this);
    this.chart = chart && new CHARTS[chart.type](chart, selection, this);

    const { table } = this.table;
    table.addEventListener("click", (event) => {
      const isSelecting = !getSelection().isCollapsed;
      if (event.target.closest("a, button") || isSelecting) return;
      if (rowUnder(event) !== undefined) this.openRowAt(rowUnder(event));
    });
    for (const type of ["pointerover", "focusin"]) {
      table.addEventListener(type, (event) => this.chart?.highlight(rowUnder(event)));
    }
    table.addEventListener("pointerleave", () => this.chart?.highlight(undefined));
  }

  /** The row of the kernel that the address names, if it is one of these. */
  get openRow() {
    return address.get("part") === this.part
      ? this.rowOfId.get(address.get("kernel"))
      : undefined;
  }

  has(id) {
    return this.rowOfId.has(id);
  }

  /** Opens a kernel; on the page of a series, at the run with this label. */
  open(id, run = "") {
    address.set({ kernel: id, run, part: this.part });
  }

  openRowAt(row, run) {
    this.open(this.data.idOf(row), run);
  }

  reveal(element) {
    this.panel.reveal(element);
  }

  update(circumstances) {
    this.filters.update();
    this.chart?.update();
    this.table.update(circumstances);
    this.table.mark(this.openRow);
  }

  /** What the panel says of the open kernel. */
  describeOpen(width) {
    const { data, openRow: row } = this;
    const isTitle = (column) =>
      ["op", "shape"].includes(column.name) &&
      column.values[row].length <= LONGEST_TITLE;
    const told = data.columns.filter((column) =>
      isTitle(column) || column.unit === "trend"
    );
    const href = this.historyHref && this.historyHref + data.idOf(row);
    const closeUp = this.chart?.closeUp(row, width);
    return this.chart instanceof KernelMap
      ? [closeUp, html("h3", {}, "In its latest run"), facts(data, row, told)]
      : [
        href &&
        html(
          "p",
          {},
          html("a", { href, class: "button" }, "Its history over commits →"),
        ),
        closeUp,
        html("h3", {}, `Kernel #${row + 1}`),
        facts(data, row, told),
      ];
  }
}
