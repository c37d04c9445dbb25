// The kernels of a series over its runs, and what a map says of each in each run.

import { unpack, unpackSteps } from "page/unpack.js";

const REFERENCE_RUNS = 3;
// A change in time of at least so many percent gets the first, second or third shade.
export const SHADES = [3, 10, 25];

function median(values) {
  const ordered = values.toSorted((a, b) => a - b);
  const half = Math.floor(ordered.length / 2);
  return (ordered[half] + ordered.at(-half - 1)) / 2;
}

/**
 * For each run, the time that the kernel is held against: the median of its first runs.
 * Another shape is other work, so each run in `restarts` starts afresh.
 */
export function references(times, restarts) {
  const found = new Array(times.length).fill(null);
  const starts = [0, ...restarts];
  starts.forEach((start, index) => {
    const end = starts[index + 1];
    const known = times.slice(start, end).filter((time) => time !== null);
    // The median of two runs would split a change between them.
    const first = known.slice(0, known.length < REFERENCE_RUNS ? 1 : REFERENCE_RUNS);
    if (first.length) found.fill(median(first), start, end);
  });
  return found;
}

/** The class that colours a time against its reference. */
export function shadeOf(time, reference) {
  if (!reference) return "same";
  const change = 100 * (time / reference - 1);
  const shade = SHADES.filter((least) => Math.abs(change) >= least).length;
  return shade ? `${change > 0 ? "slower" : "faster"}-${shade}` : "same";
}

export class Histories {
  #read = new Map();

  constructor(chart) {
    this.runs = chart.runs;
    this.kernels = chart.kernels;
    const [rows, runs, kinds, labels, texts] = ["row", "run", "kind", "label", "text"]
      .map((name) => unpack(chart.events[name]));
    this.events = this.kernels.map(() => []);
    rows.forEach((row, i) => {
      this.events[row].push({
        run: runs[i],
        kind: kinds[i],
        label: labels[i],
        text: texts[i],
      });
    });
  }

  /** One kernel's values, each a list with an entry for every run. */
  of(row) {
    if (!this.#read.has(row)) this.#read.set(row, this.#unpack(row));
    return this.#read.get(row);
  }

  #unpack(row) {
    const { first, times, efficiencies, calls, bounds } = this.kernels[row];
    const padded = (values) => this.runs.map((_, run) => values[run - first] ?? null);
    const events = this.events[row];
    const reshaped = events.filter((event) => event.kind === "shape").map((event) =>
      event.run
    );
    return {
      times: padded(times),
      references: references(padded(times), reshaped.sort((a, b) => a - b)),
      efficiencies: padded(efficiencies),
      calls: padded(unpackSteps(calls, times.length)),
      bounds: padded(unpackSteps(bounds, times.length)),
      events,
    };
  }
}
