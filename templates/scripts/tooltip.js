// The box that follows the pointer over a chart.

import { html, setChildren } from "page/dom.js";
import { clamp } from "page/scales.js";

const GAP = 14;

export class Tooltip {
  /** `frame` is the positioned element that holds the chart. */
  constructor(frame) {
    this.frame = frame;
    this.element = html("div", { class: "tip", role: "tooltip", hidden: true });
    frame.addEventListener("pointerleave", () => this.hide());
  }

  /** Shows the content beside a point, on the side that has more room. */
  show({ x, y }, ...content) {
    setChildren(this.element, content);
    this.element.hidden = false;
    this.frame.append(this.element);
    const { offsetWidth: width, offsetHeight: height } = this.element;
    const room = this.frame.clientWidth;
    const left = x > room / 2 ? x - GAP - width : x + GAP;
    const top = y > this.frame.clientHeight / 2 ? y - GAP - height : y + GAP;
    this.element.style.left = `${clamp(left, 0, Math.max(room - width, 0))}px`;
    this.element.style.top = `${top}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
