// The plane of a roofline: its scales, axes and roofs.

import { svg } from "page/dom.js";
import { number, shorten } from "page/format.js";
import { stacked } from "page/roofline/labels.js";
import { logScale, logTicks, tickLabel } from "page/scales.js";

const WIDE = 700; // from this width, the flat roofs are named in the margin
const ROOF_LABEL_HEIGHT = 29;
const CHARACTER = 6.4;

/** The classes that style a roof's line. */
export function roofClass(line) {
  return `roof ${line.role}-roof ${line.kind} ${line.colour}`;
}

/** A flat roof's rate, and what it is the roof of. */
export function roofWords(line) {
  const kind = line.kind === "measured" ? "achievable" : "theoretical";
  return [
    `${line.device}${number(line.end[1])} ${kind}`,
    `${shorten(line.label, 24)}, ridge ${number(line.ridge)}`,
  ];
}

export class Plane {
  constructor(lines, view, width, height) {
    Object.assign(this, { lines, view, width, height, isWide: width >= WIDE });
    const labels = lines.filter((line) => line.ridge).flatMap(roofWords);
    const margin = 22 + CHARACTER * Math.max(...labels.map((text) => text.length));
    this.left = 54;
    this.right = width - (this.isWide ? margin : 8);
    this.top = 14;
    this.bottom = height - 38;
    this.x = logScale(view.x, [this.left, this.right]);
    this.y = logScale(view.y, [this.bottom, this.top]);
  }

  /** The intensity and rate at a pixel. */
  valueAt({ x, y }) {
    return { x: this.x.invert(x), y: this.y.invert(y) };
  }

  /** The grid, its labels and the titles of the axes. */
  axes() {
    const { left, right, top, bottom } = this;
    const xs = logTicks(this.view.x, Math.floor((right - left) / 48));
    const ys = logTicks(this.view.y, Math.floor((bottom - top) / 32));
    const grid = [
      ...xs.map((tick) => `M${this.x(tick)},${top}V${bottom}`),
      ...ys.map((tick) => `M${left},${this.y(tick)}H${right}`),
    ];
    const text = (x, y, anchor, words) =>
      svg("text", { x, y, "text-anchor": anchor }, words);
    return svg(
      "g",
      { class: "axes" },
      svg("path", { class: "grid", d: grid.join("") }),
      svg("path", { class: "edge", d: `M${left},${top}V${bottom}H${right}` }),
      xs.map((tick) => text(this.x(tick), bottom + 15, "middle", tickLabel(tick))),
      ys.map((tick) => text(left - 6, this.y(tick) + 4, "end", tickLabel(tick))),
      text((left + right) / 2, bottom + 33, "middle", "Intensity (FLOP/byte)"),
      svg(
        "g",
        { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)` },
        text(0, 0, "middle", "Rate (TFLOP/s)"),
      ),
    );
  }

  /** The roofs, cut off at the edges of the plane. */
  roofs() {
    const { lines } = this;
    const box = { x: this.left, y: this.top };
    const size = { width: this.right - this.left, height: this.bottom - this.top };
    const viewBox = `${box.x} ${box.y} ${size.width} ${size.height}`;
    return [
      svg("svg", { ...box, ...size, viewBox }, lines.map((line) => this.#roof(line))),
      this.isWide && this.#roofLabels(lines.filter((line) => line.ridge)),
    ];
  }

  /** The flat roofs as boxes, for labels to keep clear of. */
  flatRoofBoxes() {
    return this.lines.filter((line) => line.ridge).map((line) => {
      const width = Math.max(this.right - this.x(line.start[0]), 0);
      return { x: this.right - width / 2, y: this.y(line.end[1]), width, height: 0 };
    });
  }

  #roof(line) {
    const [x, y] = [this.x(line.end[0]), this.y(line.end[1])];
    if (!line.ridge) {
      const [intensity, bandwidth] = [this.view.x[0], line.end[1] / line.end[0]];
      const d = `M${this.left},${this.y(intensity * bandwidth)}L${x},${y}`;
      return x > this.left && svg("path", { class: roofClass(line), d });
    }
    const start = Math.max(this.x(line.start[0]), this.left);
    return [
      start < this.right &&
      svg("path", { class: roofClass(line), d: `M${start},${y}H${this.right}` }),
      svg("path", {
        class: `ridge ${line.kind} ${line.colour}`,
        d: `M${this.x(line.ridge)},${y - 4}l4,4l-4,4l-4,-4z`,
      }),
    ];
  }

  #roofLabels(flat) {
    const [low, high] = this.view.y;
    const shown = flat
      .filter((line) => low <= line.end[1] && line.end[1] <= high)
      .sort((a, b) => b.end[1] - a.end[1]);
    const heights = shown.map((line) => this.y(line.end[1]));
    // The first label moves up to make room, as the roofs crowd at the top.
    const wanted = heights.map((y, index) => (index ? y : Math.max(y - 14, this.top)));
    return stacked(wanted, ROOF_LABEL_HEIGHT).map((y, index) => {
      const [rate, about] = roofWords(shown[index]);
      const x = this.right + 18;
      return svg(
        "g",
        { class: `roof-label ${shown[index].colour}` },
        svg("path", {
          class: "leader",
          d: `M${this.right},${heights[index]}L${x - 4},${y}`,
        }),
        svg("text", { x, y: y - 1 }, rate),
        svg("text", { x, y: y + 11, class: "faint" }, about),
      );
    });
  }
}
