// The kernels of a roofline. A dot is a kernel's place in one run, at one memory level;
// a spot is where that dot lies on the screen.

import { svg } from "page/dom.js";
import { shorten } from "page/format.js";
import { placeBeside } from "page/roofline/labels.js";
import { contains } from "page/roofline/zoom.js";
import { unpack } from "page/unpack.js";

const LEAST_RADIUS = 2.6;
const LEAST_MOVE = 7; // pixels; a shorter arrow is all head
const MOST_ARROWS = 150;
// The dots of two memory levels often coincide, so the lower level gets the larger.
const LEVEL_SCALES = { HBM: 1.8, L2: 1.3 };
const NAMED = 6;
const NUMBERED = 14;

/** The chart's dots, the heaviest first. */
export function readDots(chart) {
  const names = Object.keys(chart.dots);
  const columns = names.map((name) => unpack(chart.dots[name]));
  const dots = columns[0].map((_, index) =>
    Object.fromEntries(names.map((name, column) => [name, columns[column][index]]))
  );
  for (const dot of dots) {
    const hollow = chart.sides.length > 1 && dot.side === 0;
    dot.style = `${chart.colours[dot.colour].name}${hollow ? " hollow" : ""}`;
  }
  return dots.sort((a, b) => b.share - a.share);
}

/** The spots in view. With `keepAll`, dots beyond the axes go on their edge. */
export function spotsOn(plane, dots, keepAll) {
  const wholeRadius = Math.min(34, plane.width / 16);
  const shown = keepAll ? dots : dots.filter((dot) => contains(plane.view, dot));
  return shown.map((dot) => ({
    dot,
    x: Math.max(plane.x(dot.x), plane.left),
    y: Math.min(plane.y(dot.y), plane.bottom),
    radius: Math.max(wholeRadius * Math.sqrt(dot.share), LEAST_RADIUS) *
      (LEVEL_SCALES[dot.level] ?? 1),
    isOutside: !contains(plane.view, dot),
  }));
}

function outline({ x, y, radius, isOutside }) {
  const r = radius.toFixed(1);
  if (isOutside) return `M${x - r},${y - r}h${2 * r}l-${r},${2 * r}z`;
  const arc = `a${r},${r} 0 1 0 `;
  return `M${(x - r).toFixed(1)},${y.toFixed(1)}${arc}${2 * r},0${arc}${-2 * r},0`;
}

/** Draws the spots. The many small ones share a few paths, which keeps it quick. */
export function drawSpots(spots, styleOf = (spot) => spot.dot.style) {
  const small = new Map();
  const covered = new Set();
  const large = [];
  for (const spot of spots) {
    const style = styleOf(spot);
    const place = `${style} ${Math.round(spot.x / 2)} ${Math.round(spot.y / 2)}`;
    if (spot.radius > LEAST_RADIUS) {
      large.push(svg("path", { class: `dot ${style}`, d: outline(spot) }));
    } else if (!covered.has(place)) {
      covered.add(place);
      small.set(style, (small.get(style) ?? "") + outline(spot));
    }
  }
  return [
    large,
    [...small].map(([style, d]) => svg("path", { class: `dot ${style}`, d })),
  ];
}

/** Arrows from the baseline's spot to the candidate's, for the heaviest that moved. */
export function drawArrows(spots) {
  const keyOf = ({ dot }) => `${dot.row} ${dot.level}`;
  const starts = new Map(spots.filter((s) => !s.dot.side).map((s) => [keyOf(s), s]));
  const arrows = [];
  for (const end of spots) {
    const start = end.dot.side && starts.get(keyOf(end));
    const length = start ? Math.hypot(end.x - start.x, end.y - start.y) : 0;
    if (length < LEAST_MOVE) continue;
    const [dx, dy] = [(end.x - start.x) / length, (end.y - start.y) / length];
    const barb = (side) =>
      `${end.x - 5 * dx + side * dy},${end.y - 5 * dy - side * dx}`;
    const tip = `${end.x},${end.y}`;
    arrows.push(`M${start.x},${start.y}L${tip}M${barb(2.5)}L${tip}L${barb(-2.5)}`);
    if (arrows.length === MOST_ARROWS) break;
  }
  return svg("path", { class: "arrows", d: arrows.join("") });
}

/** Names the heaviest kernels and numbers the next, where there is room. */
export function drawLabels(spots, plane, data) {
  const heavy = spots.slice(0, 6 * NUMBERED);
  const taken = heavy.map(({ x, y, radius }) => ({
    x,
    y,
    width: 2 * radius,
    height: 2 * radius,
  }));
  taken.push(...plane.flatRoofBoxes());
  // One label for each kernel, on the candidate's spot where there is one.
  const byRow = new Map();
  for (const spot of heavy) {
    if (!byRow.has(spot.dot.row) || spot.dot.side) byRow.set(spot.dot.row, spot);
  }
  const chosen = [...byRow.values()].slice(0, plane.isWide ? NUMBERED : NUMBERED / 2);
  return chosen.map((spot, rank) => {
    const name = shorten(data.nameOf(spot.dot.row).brief.replace(/^aten::/, ""), 20);
    const numbered = `#${spot.dot.row + 1}`;
    for (const text of rank < NAMED ? [`${numbered} ${name}`, numbered] : [numbered]) {
      const place = placeBeside(spot, text, plane, taken);
      if (!place) continue;
      taken.push(place.box);
      return [
        svg("path", {
          class: "leader",
          d: `M${spot.x},${spot.y}L${place.end.x},${place.end.y}`,
        }),
        svg("text", { class: "label", x: place.box.x, y: place.box.y + 4 }, text),
      ];
    }
    return null;
  });
}

/** Rings around the spots of one row. */
export function drawRings(spots, row) {
  return spots
    .filter((spot) => spot.dot.row === row)
    .map(({ x, y, radius }) =>
      svg("circle", { class: "ring", cx: x, cy: y, r: radius + 4 })
    );
}
