// The map of kernels and runs. It has the table's rows in the table's order: the first
// with their names, and all the others as thin lines.

import { button, html, pointerIn, setChildren, svg, whenChanged } from "page/dom.js";
import { count, duration, format, shorten } from "page/format.js";
import { AXIS_HEIGHT, Cells, RunAxis } from "page/history/axis.js";
import { COLOURINGS, inGroups, shownRows } from "page/history/cells.js";
import { Histories } from "page/history/data.js";
import { kernelHistory } from "page/history/kernel.js";
import { dotKey } from "page/legend.js";
import { Tooltip } from "page/tooltip.js";

const NAMED_LINES = 16;
const NAMED_HEIGHT = 18;
const THIN_LINES = 40;
const THIN_HEIGHT = 3;
const CHARACTER = 6.8;
const LEAST_RULED_BAND = 7;

export class KernelMap {
  #redraw = whenChanged((rows, colouring, width) => this.#draw(rows, colouring, width));

  constructor(chart, selection, kernels) {
    Object.assign(this, { selection, kernels, histories: new Histories(chart) });
    this.canvas = svg("svg", {
      role: "img",
      "aria-label": "The table below opens its kernels",
    });
    this.openLine = svg("g");
    this.pointed = svg("g");
    this.frame = html("div", {
      class: "frame pointing",
      onpointermove: (event) => this.#hover(pointerIn(this.frame, event)),
      onpointerleave: () => setChildren(this.pointed),
      onclick: (event) => this.#openAt(pointerIn(this.frame, event)),
    }, this.canvas);
    this.tooltip = new Tooltip(this.frame);
    this.legend = html("div", { class: "legend" });
    this.switches = Object.entries(COLOURINGS).map(([name, { title }], index) =>
      button(title, () => selection.scope.set({ colour: index ? name : "" }))
    );
    const bar = html(
      "div",
      { class: "bar" },
      html("span", { class: "tally" }, "Colour by"),
      html("div", { class: "actions switch" }, this.switches),
    );
    this.element = html("div", {}, bar, this.frame, this.legend);
  }

  update() {
    const { rows, scope } = this.selection;
    const colouring = scope.get("colour") === "bound"
      ? COLOURINGS.bound
      : COLOURINGS.time;
    this.#redraw(rows, colouring, this.frame.clientWidth);
    setChildren(this.openLine, this.#outline(this.kernels.openRow));
  }

  /** Outlines the line of the row that the pointer is on. */
  highlight(row) {
    setChildren(this.pointed, this.#outline(row));
  }

  /** For the panel of an open kernel: its history. */
  closeUp(row, width) {
    const { histories, selection } = this;
    return kernelHistory(
      histories.of(row),
      histories.runs,
      selection.data.idOf(row),
      width,
    );
  }

  #draw(rows, colouring, width) {
    const margin = Math.min(0.36 * width, 360);
    this.axis = new RunAxis(this.histories.runs, margin, width - 6);
    const bottom = this.#layOutLines(rows, colouring);
    const cells = new Cells();
    for (const { group, shown, y, height, isNamed } of this.lines) {
      const classes = shown.map((row, run) =>
        row === null
          ? null
          : colouring.classOf(this.histories.of(row), run, group.length > 1)
      );
      cells.addRow(this.axis, classes, y, isNamed ? height - 1 : height);
    }
    const rules = this.axis.band < LEAST_RULED_BAND
      ? []
      : this.histories.runs.map((_, run) => `M${this.axis.start(run)},0V${bottom}`);
    const named = this.lines.filter((line) => line.isNamed);
    const others = rows.length - named.length;
    const othersY = (named.length * NAMED_HEIGHT + bottom) / 2 + 6;

    this.canvas.setAttribute("viewBox", `0 0 ${width} ${bottom + AXIS_HEIGHT}`);
    setChildren(
      this.canvas,
      cells.elements(),
      svg("path", { class: "rules", d: rules.join("") }),
      named.map((line) =>
        this.#nameAndEvents(line, Math.floor((margin - 8) / CHARACTER))
      ),
      others > 0 &&
        svg("text", { class: "faint", y: othersY }, `${count(others)} more`),
      this.axis.labels(bottom),
      this.openLine,
      this.pointed,
    );
    setChildren(
      this.legend,
      colouring.keys(),
      dotKey("mark", "new shape, bound or GPU kernel"),
    );
    for (const one of this.switches) {
      one.ariaPressed = one.textContent === colouring.title;
    }
  }

  /** Sets the lines, and returns where the last one ends. */
  #layOutLines(rows, colouring) {
    const named = rows.length <= 1.25 * NAMED_LINES ? rows.length : NAMED_LINES;
    const groups = [
      ...rows.slice(0, named).map((row) => [row]),
      ...inGroups(rows.slice(named), THIN_LINES),
    ];
    let y = 1;
    this.lines = groups.map((group, index) => {
      const isNamed = index < named;
      const height = isNamed ? NAMED_HEIGHT : THIN_HEIGHT;
      y += height + (index === named ? 4 : 0);
      const shown = shownRows(this.histories, group, colouring);
      return { group, shown, isNamed, height, y: y - height };
    });
    return y;
  }

  #nameAndEvents({ group: [row], y, height }, letters) {
    const { brief, shape } = this.selection.data.nameOf(row);
    const isNarrow = letters < 30;
    const share = isNarrow ? 0.4 : 0.5;
    const name = shorten(
      brief.replace(/^aten::/, ""),
      Math.ceil(shape ? share * letters : letters),
    );
    const size = isNarrow ? shape.replace(/[ ,].*/, "") : shape;
    const marked = this.histories.of(row).events
      .filter((event) => ["shape", "bound", "gpu_kernel"].includes(event.kind));
    const cy = y + height / 2 - 0.5;
    return [
      svg(
        "text",
        { y: cy + 4 },
        name,
        svg(
          "tspan",
          { class: "faint" },
          ` ${shorten(size, letters - name.length - 1)}`,
        ),
      ),
      marked.map(({ run }) =>
        svg("circle", { class: "dot mark", cx: this.axis.middle(run), cy, r: 2.5 })
      ),
    ];
  }

  #outline(row, run = null) {
    const line = this.lines.find(({ group }) => group.includes(row));
    const { left, right, band } = this.axis;
    const [x, width] = run === null
      ? [left, right - left]
      : [this.axis.start(run), band];
    return line &&
      svg("rect", { class: "ring", x, width, y: line.y - 0.5, height: line.height });
  }

  /** The kernel and the run under a point. Over a name, it is the latest run. */
  #cellAt(point) {
    const line = this.lines.find(({ y, height }) =>
      y <= point.y && point.y < y + height
    );
    if (!line) return null;
    const run = this.axis.runAt(point.x < this.axis.left ? Infinity : point.x);
    const row = line.isNamed ? line.group[0] : line.shown[run];
    return row === null ? null : { row, run };
  }

  #hover(point) {
    const cell = this.#cellAt(point);
    setChildren(this.pointed, cell && this.#outline(cell.row, cell.run));
    if (cell) this.tooltip.show(point, this.#describe(cell));
    else this.tooltip.hide();
  }

  #describe({ row, run }) {
    const { op, shape } = this.selection.data.nameOf(row);
    const { times, references, efficiencies, bounds, events } = this.histories.of(row);
    const { label, commit } = this.histories.runs[run];
    const lines = [
      shape,
      [label, commit].filter(Boolean).join(" · "),
      times[run] === null
        ? "Not in this run"
        : `${duration(times[run])} per call, at first ${duration(references[run])}`,
      bounds[run] &&
      `${bounds[run]}-bound, ${format("percent", efficiencies[run])} of the roof`,
      ...events.filter((event) => event.run === run).map((event) =>
        shorten(event.text, 200)
      ),
    ];
    return [
      html("b", {}, shorten(op, 120)),
      lines.map((text) => text && html("div", {}, text)),
    ];
  }

  #openAt(point) {
    const cell = this.#cellAt(point);
    this.tooltip.hide();
    if (cell) this.kernels.openRowAt(cell.row, this.histories.runs[cell.run].label);
  }
}
