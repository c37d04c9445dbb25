// The runs of a series as a horizontal axis: each run has a band of equal width.

import { svg } from "page/dom.js";
import { shorten } from "page/format.js";
import { clamp } from "page/scales.js";

const LABEL_WIDTH = 78;
export const AXIS_HEIGHT = 32;

export class RunAxis {
  constructor(runs, left, right) {
    Object.assign(this, { runs, left, right, band: (right - left) / runs.length });
  }

  /** Where a run's band starts. */
  start(run) {
    return this.left + run * this.band;
  }

  /** The middle of a run's band. */
  middle(run) {
    return this.start(run + 0.5);
  }

  /** The run nearest to a pixel. */
  runAt(x) {
    return clamp(Math.floor((x - this.left) / this.band), 0, this.runs.length - 1);
  }

  /** Labels and commits under `y`, for as many runs as fit, always with the latest. */
  labels(y) {
    const stride = Math.ceil((LABEL_WIDTH * 1.3) / this.band);
    const letters = clamp(Math.floor((stride * this.band) / 9), 11, 30);
    const marks = [];
    for (let run = this.runs.length - 1; run >= 0; run -= stride) {
      const { label, commit } = this.runs[run];
      const text = shorten(label, letters);
      const half = 3.4 * Math.max(text.length, 7);
      const x = clamp(this.middle(run), half, this.right - half + 4);
      marks.push(
        svg("path", { class: "edge", d: `M${this.middle(run)},${y}v4` }),
        svg("text", { x, y: y + 16 }, text),
        svg("text", { x, y: y + 29, class: "faint" }, commit?.slice(0, 7)),
      );
    }
    return svg("g", { class: "axes", "text-anchor": "middle" }, marks);
  }
}

/** Filled cells, as one path for each class. Neighbours of one class are merged. */
export class Cells {
  #paths = new Map();

  /** Adds a row of cells, with a class for each run; null leaves a gap. */
  addRow(axis, classes, y, height) {
    let start = 0;
    classes.forEach((name, run) => {
      if (classes[run + 1] === name) return;
      const width = (run + 1 - start) * axis.band;
      const box = `M${axis.start(start)},${y}h${width}v${height}h${-width}z`;
      if (name) this.#paths.set(name, (this.#paths.get(name) ?? "") + box);
      start = run + 1;
    });
    return this;
  }

  elements() {
    return [...this.#paths].map(([name, d]) =>
      svg("path", { class: `cell ${name}`, d })
    );
  }
}
