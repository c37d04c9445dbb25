// One kernel over the runs of a series: its chart, its changes and its values.

import { address } from "page/address.js";
import { html, link } from "page/dom.js";
import { format, shorten, UNKNOWN } from "page/format.js";
import { Timeline } from "page/history/timeline.js";
import { boundChips } from "page/table/cells.js";

function lanesOf({ times, efficiencies, bounds }) {
  const lane = (title, name, unit, height, colour, values) =>
    values.some((value) => value !== null) &&
    { title, unit, height, lines: [{ name, colour, values }] };
  const words = bounds.map((bound) => bound ?? UNKNOWN);
  return [
    lane("Time of a typical call", "Per call", "time", 120, "ink", times),
    lane("Efficiency", "Efficiency", "percent", 70, "colour-0", efficiencies),
    bounds.some(Boolean) && { title: "Bound", height: 12, cells: bounds, words },
  ].filter(Boolean);
}

function changes(events, runs) {
  const told = ({ kind, text }) =>
    html("p", { class: "told", "data-word": kind }, text);
  const item = (run) => {
    const { label, commits, commitsHref } = runs[run];
    const where = html(
      "p",
      { class: "run" },
      html("b", {}, label),
      link(commits, commitsHref),
    );
    return html("li", {}, where, events.filter((event) => event.run === run).map(told));
  };
  const newestFirst = [...new Set(events.map(({ run }) => run))].sort((a, b) => b - a);
  return events.length > 0 &&
    [
      html("h3", {}, "What changed"),
      html("ul", { class: "changes" }, newestFirst.map(item)),
    ];
}

function valuesTable(history, runs, chosen, suffix) {
  const titles = ["Run", "Commit", "Per call", "Calls", "Efficiency", "Bound"];
  const figure = (unit, value) => html("td", { class: "n" }, format(unit, value));
  const rows = runs.map(({ label, href, commit, commitHref }, run) =>
    history.times[run] !== null && html(
      "tr",
      { class: run === chosen && "open" },
      html("td", {}, link(shorten(label, 16), href && href + suffix)),
      html("td", {}, link(commit?.slice(0, 7) ?? UNKNOWN, commitHref)),
      figure("time", history.times[run]),
      figure("count", history.calls[run]),
      figure("percent", history.efficiencies[run]),
      html("td", {}, boundChips(history.bounds[run] ?? UNKNOWN)),
    )
  );
  const heads = titles.map((title, i) =>
    html("th", { class: i >= 2 && i <= 4 && "n" }, title)
  );
  const table = html(
    "table",
    {},
    html("thead", {}, html("tr", {}, heads)),
    html("tbody", {}, rows.reverse()),
  );
  const region = {
    class: "scroll values",
    tabindex: 0,
    role: "region",
    "aria-label": "Values",
  };
  return [html("h3", {}, "Every run, newest first"), html("div", region, table)];
}

/** The history of the kernel with this id, at the run that the address names. */
export function kernelHistory(history, runs, id, width) {
  const named = runs.findIndex((run) => run.label === address.get("run"));
  const chosen = named >= 0
    ? named
    : history.times.findLastIndex((time) => time !== null);
  const suffix = `#kernel=${id}`;
  const onChoose = (run) => address.set({ run: runs[run].label }, { replace: true });
  const lanes = lanesOf(history);
  const timeline = new Timeline({
    runs,
    lanes,
    events: history.events,
    onChoose,
    suffix,
  });
  timeline.draw(width);
  timeline.pointAt(chosen);
  timeline.frame.dataset.focus = "history";
  timeline.element.addEventListener("pointerleave", () => timeline.pointAt(chosen));
  return [
    timeline.element,
    changes(history.events, runs),
    valuesTable(history, runs, chosen, suffix),
  ];
}
