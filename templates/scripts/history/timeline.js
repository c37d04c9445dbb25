// Lanes with a cursor on one run, whose values and links are written out under them.

import { html, link, pointerIn, setChildren, svg } from "page/dom.js";
import { format, shorten } from "page/format.js";
import { RunAxis } from "page/history/axis.js";
import { drawLanes } from "page/history/lanes.js";
import { lineKey } from "page/legend.js";
import { clamp } from "page/scales.js";

const AXIS_WIDTH = 58;
const MOVES = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

export class Timeline {
  /**
   * `onChoose(run, isTouch)` is called for a click or Enter. `suffix` is appended to
   * the links to other pages.
   */
  constructor({ runs, lanes, events, onChoose, suffix = "" }) {
    Object.assign(this, { runs, lanes, events, suffix, run: runs.length - 1 });
    this.canvas = svg("svg", { "aria-hidden": "true" });
    this.cursor = svg("rect", { class: "cursor" });
    this.readout = html("div", { class: "readout", "aria-live": "polite" });
    const runUnder = (event) => this.axis.runAt(pointerIn(this.frame, event).x);
    this.frame = html("div", {
      class: "frame pointing",
      tabindex: 0,
      role: "group",
      "aria-label": "Chart. The arrow keys move between runs, and Enter chooses one.",
      onpointermove: (event) => this.pointAt(runUnder(event)),
      onclick: (event) => {
        this.pointAt(runUnder(event));
        onChoose(this.run, event.pointerType === "touch");
      },
      onkeydown: (event) => {
        if (event.key === "Enter") onChoose(this.run, false);
        if (!(event.key in MOVES) || event.altKey) return;
        event.preventDefault();
        this.pointAt(clamp(this.run + MOVES[event.key], 0, runs.length - 1));
      },
    }, this.canvas);
    this.element = html("div", {}, this.frame, this.readout);
  }

  draw(width) {
    this.axis = new RunAxis(this.runs, AXIS_WIDTH, width - 6);
    const { shapes, top, bottom, height } = drawLanes(
      this.lanes,
      this.events,
      this.axis,
    );
    this.canvas.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.cursor.setAttribute("y", top);
    this.cursor.setAttribute("height", bottom - top);
    setChildren(this.canvas, this.cursor, shapes);
    this.pointAt(this.run);
  }

  /** Moves the cursor to a run. */
  pointAt(run) {
    this.run = run;
    const width = clamp(this.axis.band, 3, 40);
    this.cursor.setAttribute("x", this.axis.middle(run) - width / 2);
    this.cursor.setAttribute("width", width);
    const events = this.events.filter((event) => event.run === run);
    setChildren(
      this.readout,
      this.#aboutRun(this.runs[run]),
      html("p", { class: "legend" }, this.lanes.map((lane) => this.#values(lane, run))),
      events.map(({ kind, text }) =>
        html("p", { class: "told", "data-word": kind }, text)
      ),
    );
  }

  #aboutRun({ label, href, commit, commitHref, date, comparisonHref }) {
    return html(
      "p",
      { class: "run" },
      html("b", {}, link(shorten(label, 60), href && href + this.suffix)),
      commit && html("span", {}, link(commit, commitHref)),
      html("span", {}, date),
      comparisonHref && link("Against the run before", comparisonHref + this.suffix),
    );
  }

  #values(lane, run) {
    if (lane.cells) {
      return html("span", {}, `${lane.title} `, html("b", {}, lane.words[run]));
    }
    return lane.lines.map(({ name, colour, values }) =>
      lineKey(`line ${colour}`, [
        `${name} `,
        html("b", {}, format(lane.unit, values[run])),
      ])
    );
  }
}
