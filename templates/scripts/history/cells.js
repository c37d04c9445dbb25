// What the map of kernels and runs shows in each cell, under its two colourings.

import { shadeOf, SHADES } from "page/history/data.js";
import { boxKey } from "page/legend.js";

function shadeKeys() {
  const keys = (way) =>
    SHADES.map((least, i) => boxKey(`${way}-${i + 1}`, `${least}% ${way}`));
  return [keys("faster").reverse(), boxKey("same", "as at first"), keys("slower")];
}

/**
 * `classOf` colours a kernel in a run. Where many kernels share a line of the map,
 * each run shows the one to which `weightOf` gives the most.
 */
export const COLOURINGS = {
  time: {
    title: "Change in time",
    classOf({ times, references }, run, isShared) {
      const shade = shadeOf(times[run], references[run]);
      // Among many kernels, noise alone moves one by a few percent in every run.
      return isShared && shade.endsWith("-1") ? "same" : shade;
    },
    weightOf({ times, references, calls }, run) {
      return Math.abs(times[run] - references[run]) * calls[run];
    },
    keys: shadeKeys,
  },
  bound: {
    title: "Bound",
    classOf: ({ bounds }, run) => bounds[run] ?? "same",
    weightOf({ times, calls, events }, run) {
      const changed = events.some((event) => event.kind === "bound");
      return changed ? Infinity : times[run] * calls[run];
    },
    keys: () => [
      boxKey("compute", "compute-bound"),
      boxKey("memory", "memory-bound"),
      boxKey("same", "no bound"),
    ],
  },
};

/** For each run, the row of `rows` that a line of the map shows; null if it has none. */
export function shownRows(histories, rows, colouring) {
  const shown = histories.runs.map(() => null);
  const most = histories.runs.map(() => -1);
  for (const row of rows) {
    const history = histories.of(row);
    history.times.forEach((time, run) => {
      const weight = time === null ? -1 : colouring.weightOf(history, run);
      if (weight > most[run]) [shown[run], most[run]] = [row, weight];
    });
  }
  return shown;
}

/** Cuts a list into `most` groups at most, of equal size but for the last. */
export function inGroups(rows, most) {
  const size = Math.ceil(rows.length / most);
  const groups = [];
  for (let start = 0; start < rows.length; start += size) {
    groups.push(rows.slice(start, start + size));
  }
  return groups;
}
