// The totals of a series over its runs. A click on a run leads to its page.

import { whenChanged } from "page/dom.js";
import { Timeline } from "page/history/timeline.js";

const FIRST_LANE_HEIGHT = 130;
const LANE_HEIGHT = 70;

export class Trend {
  #redraw = whenChanged((width) => this.timeline.draw(width));

  constructor({ runs, lanes, events }) {
    // A finger cannot hover, so its tap only shows the values, with the links.
    const onChoose = (run, isTouch) => {
      if (runs[run].href && !isTouch) location.assign(runs[run].href);
    };
    const sized = lanes.map((lane, index) => ({
      ...lane,
      height: index ? LANE_HEIGHT : FIRST_LANE_HEIGHT,
    }));
    this.timeline = new Timeline({ runs, lanes: sized, events, onChoose });
    this.element = this.timeline.element;
  }

  update() {
    this.#redraw(this.element.clientWidth);
  }
}
