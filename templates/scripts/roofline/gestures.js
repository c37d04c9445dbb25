// Turns the mouse, fingers and keys into zooming, panning and opening.

import { html, pointerIn } from "page/dom.js";
import { magnified, panned } from "page/roofline/zoom.js";

const LEAST_DRAG = 6; // pixels; anything less is a click
const PANS = {
  ArrowLeft: [-0.2, 0],
  ArrowRight: [0.2, 0],
  ArrowUp: [0, 0.2],
  ArrowDown: [0, -0.2],
};

function boxBetween(a, b) {
  const [left, top] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { left, top, width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) };
}

/** A mouse drags a box to zoom into; with Shift, or with a finger, it drags the chart. */
function listenToPointer(frame, chart) {
  const outline = html("div", { class: "brush", hidden: true });
  frame.append(outline);
  let drag = null;

  frame.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const pans = event.shiftKey || event.pointerType === "touch";
    drag = { start: pointerIn(frame, event), plane: chart.plane, pans, moved: false };
    frame.setPointerCapture(event.pointerId);
  });

  frame.addEventListener("pointermove", (event) => {
    const point = pointerIn(frame, event);
    if (!drag) return chart.hover(point);
    const { start, plane } = drag;
    drag.moved ||= Math.hypot(point.x - start.x, point.y - start.y) > LEAST_DRAG;
    if (!drag.moved) return;
    chart.hover(null);
    if (!drag.pans) {
      outline.hidden = false;
      for (const [side, pixels] of Object.entries(boxBetween(start, point))) {
        outline.style[side] = `${pixels}px`;
      }
    } else if (chart.isZoomed) {
      const right = (start.x - point.x) / (plane.right - plane.left);
      const up = (point.y - start.y) / (plane.bottom - plane.top);
      chart.preview(panned(plane.view, right, up));
    }
  });

  frame.addEventListener("pointerup", (event) => {
    const point = pointerIn(frame, event);
    if (drag && !drag.moved) chart.openAt(point);
    else if (drag?.pans && chart.isZoomed) chart.zoomTo(chart.plane.view);
    else if (drag && !drag.pans) {
      const { left, top, width, height } = boxBetween(drag.start, point);
      const low = drag.plane.valueAt({ x: left, y: top + height });
      const high = drag.plane.valueAt({ x: left + width, y: top });
      chart.zoomTo({ x: [low.x, high.x], y: [low.y, high.y] });
    }
  });

  frame.addEventListener("lostpointercapture", () => {
    drag = null;
    outline.hidden = true;
  });
}

/** Lets the reader steer `chart`, a Roofline, within its `frame`. */
export function listenToGestures(frame, chart) {
  listenToPointer(frame, chart);
  frame.addEventListener("pointerleave", () => chart.hover(null));

  // A pinch on a touchpad arrives as the wheel with Ctrl. The plain wheel scrolls.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const about = chart.plane.valueAt(pointerIn(frame, event));
    const factor = 2 ** -Math.max(-0.5, Math.min(event.deltaY / 100, 0.5));
    chart.zoomTo(magnified(chart.plane.view, factor, about), {
      replace: chart.isZoomed,
    });
  }, { passive: false });

  frame.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "=") chart.zoomBy(2);
    else if (event.key === "-") chart.zoomBy(0.5);
    else if (event.key === "0") chart.resetZoom();
    else if (event.key in PANS && chart.isZoomed) {
      chart.zoomTo(panned(chart.plane.view, ...PANS[event.key]), { replace: true });
    } else return;
    event.preventDefault();
  });
}
