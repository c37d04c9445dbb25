import { deepStrictEqual as same, ok } from "node:assert";
import { overlap, placeBeside, stacked } from "page/roofline/labels.js";
import { overlapping, spotsAt } from "page/roofline/picking.js";
import { magnified, panned, parseView, viewText } from "page/roofline/zoom.js";
import { linearTicks, logTicks } from "page/scales.js";

const spot = (row, x, radius) => ({ dot: { row }, x, y: 50, radius });
const SPOTS = [spot(0, 50, 30), spot(1, 51, 3), spot(2, 70, 3), spot(3, 200, 3)];
const rows = (spots) => spots.map(({ dot }) => dot.row);

Deno.test("of dots on one centre, the heavier comes first", () => {
  same(rows(spotsAt(SPOTS, { x: 51, y: 50 })), [0, 1]);
});

Deno.test("a small dot within a large one is reached at its centre", () => {
  same(rows(spotsAt(SPOTS, { x: 70, y: 50 })), [2, 0]);
  same(rows(spotsAt(SPOTS, { x: 120, y: 50 })), []);
});

Deno.test("a kernel knows whom it overlaps", () => {
  same([rows(overlapping(SPOTS, 0)), rows(overlapping(SPOTS, 3))], [[1, 2], []]);
});

Deno.test("zooming and panning work in factors", () => {
  const view = parseView("1,10000,1,100");
  same(viewText(magnified(view, 2, { x: 100, y: 1 })), "10,1000,1,10");
  same(viewText(panned(view, 0.25, -0.5)), "10,100000,0.1,10");
});

Deno.test("a view that cannot be drawn is refused", () => {
  for (const text of ["", "1,2,3", "0,1,1,2", "2,1,1,2", "1,x,1,2", "1,1e99,1,2"]) {
    same(parseView(text), null);
  }
});

Deno.test("an axis has round ticks at every zoom", () => {
  same(logTicks([0.05, 2000], 6), [0.1, 1, 10, 100, 1000]);
  same(logTicks([0.9, 11], 6), [1, 2, 5, 10]);
  same(logTicks([101, 109], 4), [102, 104, 106, 108]);
  same(linearTicks([0, 0.35], 4), [0, 0.1, 0.2, 0.3]);
});

Deno.test("labels keep clear of each other", () => {
  const area = { left: 0, top: 0, right: 300, bottom: 100 };
  const first = placeBeside(SPOTS[3], "#4 name", area, []);
  ok(!overlap(first.box, placeBeside(SPOTS[3], "#5 name", area, [first.box]).box));
  same(stacked([10, 12, 80], 20), [10, 30, 80]);
});
