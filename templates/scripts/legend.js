// The keys under a chart.

import { html, svg } from "page/dom.js";

function key(shape, text) {
  const attributes = { width: 18, height: 12, "aria-hidden": "true" };
  return html("span", { class: "key" }, svg("svg", attributes, shape), text);
}

/** A dot, with the classes that it has in the chart. */
export function dotKey(classes, text) {
  return key(svg("circle", { class: `dot ${classes}`, cx: 9, cy: 6, r: 4.5 }), text);
}

/** A short line. */
export function lineKey(classes, text) {
  return key(svg("path", { class: classes, d: "M0,6H18" }), text);
}

/** A filled box. */
export function boxKey(classes, text) {
  const box = { class: `cell ${classes}`, x: 3, width: 12, height: 12, rx: 2 };
  return key(svg("rect", box), text);
}
