// Charts stacked over one axis of runs. A lane is { title, unit, height, lines }, with
// each line a { name, colour, values }; or it is { title, height, cells }.

import { svg } from "page/dom.js";
import { format } from "page/format.js";
import { AXIS_HEIGHT, Cells } from "page/history/axis.js";
import { clamp, linearScale, linearTicks, rangeAround } from "page/scales.js";

const TITLE_HEIGHT = 34;
const EVENTS_HEIGHT = 16;
const LEAST_DOTTED_BAND = 10; // pixels
const CHARACTER = 6.6;

function drawLine({ colour, values }, axis, y) {
  const points = values.map((value, run) =>
    value !== null && `${axis.middle(run)},${y(value)}`
  );
  const line = points.map((
    point,
    run,
  ) => (point ? `${points[run - 1] ? "L" : "M"}${point}` : ""));
  // A point without neighbours has no line to show it.
  const isDotted = (run) =>
    axis.band >= LEAST_DOTTED_BAND || !(points[run - 1] || points[run + 1]);
  const dots = points.map((
    point,
    run,
  ) => (point && isDotted(run) ? `M${point}h0` : ""));
  return [
    svg("path", { class: `line ${colour}`, d: line.join("") }),
    svg("path", { class: `points ${colour}`, d: dots.join("") }),
  ];
}

function drawLane(lane, axis, top) {
  const title = svg("text", { class: "lane-title", x: 0, y: top - 11 }, lane.title);
  if (lane.cells) {
    return [title, new Cells().addRow(axis, lane.cells, top, lane.height).elements()];
  }
  const leastSpan = lane.unit === "percent" ? 1 : 0; // so that its ticks read apart
  const range = rangeAround(lane.lines.flatMap((line) => line.values), leastSpan);
  const y = linearScale(range, [top + lane.height, top]);
  const ticks = linearTicks(range, Math.max(lane.height / 22, 4));
  const grid = ticks.map((tick) => `M${axis.left},${y(tick)}H${axis.right}`);
  const label = (tick) =>
    svg("text", { x: axis.left - 6, y: y(tick) + 4 }, format(lane.unit, tick));
  return [
    title,
    svg("path", { class: "grid", d: grid.join("") }),
    svg("g", { class: "axes", "text-anchor": "end" }, ticks.map(label)),
    lane.lines.map((line) => drawLine(line, axis, y)),
  ];
}

/** A line where each event begins, and its label if earlier events left it room. */
function drawEvents(events, axis, bottom) {
  const taken = [];
  const marked = new Set();
  return events.map(({ run, kind, label }) => {
    const x = axis.start(run);
    const half = (CHARACTER * label.length) / 2;
    const middle = clamp(x, half, axis.right - half);
    const hasRoom = taken.every((other) =>
      Math.abs(other.middle - middle) > other.half + half + 4
    );
    if (hasRoom) taken.push({ middle, half });
    const isFirst = !marked.has(run);
    marked.add(run);
    return svg(
      "g",
      { class: "event", "data-word": kind },
      isFirst && svg("path", { d: `M${x},${EVENTS_HEIGHT}V${bottom}` }),
      hasRoom && svg("text", { x: middle, y: 11 }, label),
    );
  });
}

/** The shapes of the whole chart, and where its lanes start and end. */
export function drawLanes(lanes, events, axis) {
  const top = events.length ? EVENTS_HEIGHT - 10 : -10; // the first title needs no gap
  let bottom = top;
  const shapes = lanes.map((lane) => {
    const start = bottom + TITLE_HEIGHT;
    bottom = start + lane.height;
    return drawLane(lane, axis, start);
  });
  bottom += 4;
  return {
    shapes: [drawEvents(events, axis, bottom), shapes, axis.labels(bottom)],
    top: top + TITLE_HEIGHT - 4,
    bottom,
    height: bottom + AXIS_HEIGHT,
  };
}
