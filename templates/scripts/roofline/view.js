// The roofline on the page. It follows the table's selection and the address's zoom.

import { button, html, setChildren, svg, whenChanged } from "page/dom.js";
import { count, counted } from "page/format.js";
import * as dots from "page/roofline/dots.js";
import { listenToGestures } from "page/roofline/gestures.js";
import { overlapping, spotsAt } from "page/roofline/picking.js";
import { Plane } from "page/roofline/plane.js";
import { kernelLine, legendKeys, spotsTip } from "page/roofline/words.js";
import * as zoom from "page/roofline/zoom.js";
import { clamp } from "page/scales.js";
import { Tooltip } from "page/tooltip.js";

const CLOSE_UP = 8; // how far "Zoom to it" magnifies
const MOST_OVERLAPS = 500;

function faded() {
  return "ghost";
}

export class Roofline {
  #redraw = whenChanged((text) => this.preview(zoom.parseView(text) ?? this.home));

  constructor(chart, selection, kernels) {
    Object.assign(this, { chart, selection, kernels, scope: selection.scope });
    this.home = { x: chart.xRange, y: chart.yRange };
    this.dots = dots.readDots(chart);
    this.canvas = svg("svg", { "aria-hidden": "true" });
    this.openRings = svg("g");
    this.hoverRings = svg("g");
    const about =
      "Chart. + and - zoom, and the arrow keys move. The table opens its kernels.";
    const attributes = {
      class: "frame roofline",
      tabindex: 0,
      role: "group",
      "aria-label": about,
    };
    this.frame = html("div", attributes, this.canvas);
    this.tooltip = new Tooltip(this.frame);
    this.legend = html("div", { class: "legend" });
    this.tally = html("span", { class: "tally" });
    this.reset = button("Reset zoom", () => this.resetZoom());
    const controls = html(
      "div",
      { class: "actions" },
      html("span", { class: "hint" }, "Drag a box to zoom"),
      this.reset,
      button("+", () => this.zoomBy(2), { "aria-label": "Zoom in" }),
      button("−", () => this.zoomBy(0.5), { "aria-label": "Zoom out" }),
    );
    const bar = html("div", { class: "bar" }, this.tally, controls);
    this.element = html("div", {}, bar, this.frame, this.legend);
    listenToGestures(this.frame, this);
  }

  get isZoomed() {
    return zoom.parseView(this.scope.get("zoom")) !== null;
  }

  update() {
    this.#redraw(this.scope.get("zoom"), this.selection.rows, this.frame.clientWidth);
    setChildren(this.openRings, dots.drawRings(this.spots, this.kernels.openRow));
  }

  /** Draws a view without putting it in the address, as while it is dragged. */
  preview(view) {
    const width = this.frame.clientWidth;
    this.plane = new Plane(this.chart.lines, view, width, clamp(0.5 * width, 330, 470));
    const selected = new Set(this.selection.rows);
    const all = dots.spotsOn(this.plane, this.dots, view === this.home);
    this.spots = all.filter((spot) => selected.has(spot.dot.row));
    this.canvas.setAttribute("viewBox", `0 0 ${width} ${this.plane.height}`);
    setChildren(
      this.canvas,
      this.plane.axes(),
      this.plane.roofs(),
      dots.drawSpots(all.filter((spot) => !selected.has(spot.dot.row)), faded),
      dots.drawSpots(this.spots),
      dots.drawArrows(this.spots),
      dots.drawLabels(this.spots, this.plane, this.selection.data),
      this.openRings,
      this.hoverRings,
    );
    setChildren(this.legend, legendKeys(this.chart, this.plane.isWide));
    setChildren(this.openRings);
    this.hover(null);
    const drawn = new Set(this.spots.map((spot) => spot.dot.row)).size;
    this.tally.textContent = `${count(drawn)} of ${
      counted(selected.size, "kernel")
    } in view`;
    this.reset.hidden = !this.isZoomed;
    this.frame.classList.toggle("zoomed", this.isZoomed);
  }

  zoomTo(view, options) {
    const text = zoom.viewText(view);
    if (zoom.parseView(text)) this.scope.set({ zoom: text }, options);
  }

  /** Zooms in on the open kernel or else the heaviest in view, and out from the middle. */
  zoomBy(factor) {
    const { view } = this.plane;
    const open = this.spots.find((spot) => spot.dot.row === this.kernels.openRow);
    const target = factor > 1 && (open ?? this.spots[0]);
    const scaled = zoom.magnified(view, factor, zoom.middleOf(view));
    this.zoomTo(target ? zoom.centred(scaled, target.dot) : scaled);
  }

  resetZoom() {
    this.scope.set({ zoom: "" });
  }

  /** Describes what is under a point; null means that the pointer has left. */
  hover(point) {
    const found = point ? spotsAt(this.spots, point) : [];
    this.highlight(found[0]?.dot.row);
    this.frame.classList.toggle("pointing", found.length > 0);
    if (found.length) {
      this.tooltip.show(point, spotsTip(this.chart, this.selection.data, found));
    } else this.tooltip.hide();
  }

  /** Rings the dots of the row that the pointer is on. */
  highlight(row) {
    setChildren(this.hoverRings, dots.drawRings(this.spots, row));
  }

  openAt(point) {
    const [spot] = spotsAt(this.spots, point);
    this.hover(null);
    if (spot) this.kernels.openRowAt(spot.dot.row);
  }

  /** For the panel of an open kernel: where it lies, and what else lies there. */
  closeUp(row, width) {
    const own = this.dots.filter((dot) => dot.row === row);
    if (!own.length) {
      const why = "It has no dot on the roofline, which takes both FLOPs and bytes.";
      return html("p", { class: "note" }, why);
    }
    const plane = new Plane(this.chart.lines, this.home, width, 230);
    const spots = dots.spotsOn(plane, this.dots, true);
    const mine = spots.filter((spot) => spot.dot.row === row);
    const picture = svg(
      "svg",
      {
        viewBox: `0 0 ${width} ${plane.height}`,
        role: "img",
        "aria-label": "Its place",
      },
      plane.axes(),
      plane.roofs(),
      dots.drawSpots(spots, faded),
      dots.drawSpots(mine),
      dots.drawArrows(mine),
      dots.drawRings(mine, row),
    );
    const zoomToIt = () => {
      const near = zoom.magnified(this.home, CLOSE_UP, zoom.middleOf(this.home));
      this.zoomTo(zoom.centred(near, own.find((dot) => dot.side) ?? own[0]));
      this.kernels.reveal(this.frame);
    };
    return [
      html("div", { class: "frame" }, picture),
      html("p", {}, button("Zoom to it in the roofline", zoomToIt)),
      this.#overlaps(row),
    ];
  }

  #overlaps(row) {
    const others = overlapping(this.spots, row);
    if (!others.length) return null;
    const item = ({ dot }) => {
      const open = () => this.kernels.openRowAt(dot.row);
      const name = kernelLine(this.selection.data, dot.row);
      return html("li", {}, button(name, open, { class: "opens" }));
    };
    return [
      html("h3", {}, `Its dot overlaps ${counted(others.length, "other kernel")}`),
      html("ul", { class: "overlaps" }, others.slice(0, MOST_OVERLAPS).map(item)),
      others.length > MOST_OVERLAPS &&
      html(
        "p",
        { class: "note" },
        `These are the heaviest ${MOST_OVERLAPS}. Zoom in for others.`,
      ),
    ];
  }
}
