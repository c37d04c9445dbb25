// Places labels so that none covers another. A box is { x, y, width, height }, by its
// centre.

const CHARACTER = 7; // pixels
const LINE = 14;
const GAPS = [3, 14, 28, 44];
const DIRECTIONS = [[1, 0], [-1, 0], [1, 1], [-1, 1], [0, 1], [1, -1], [-1, -1], [
  0,
  -1,
]];

/** Whether two boxes share any area. */
export function overlap(a, b) {
  return 2 * Math.abs(a.x - b.x) < a.width + b.width &&
    2 * Math.abs(a.y - b.y) < a.height + b.height;
}

function isWithin(box, area) {
  return box.x - box.width / 2 >= area.left && box.x + box.width / 2 <= area.right &&
    box.y - box.height / 2 >= area.top && box.y + box.height / 2 <= area.bottom;
}

/** The nearest free box for a spot's label, and the point where its leader ends. */
export function placeBeside(spot, text, area, taken) {
  const width = CHARACTER * text.length + 4;
  for (const gap of GAPS) {
    for (const [dx, dy] of DIRECTIONS) {
      const reach = (spot.radius + gap) / Math.hypot(dx, dy);
      const end = { x: spot.x + reach * dx, y: spot.y + reach * dy };
      const box = {
        x: end.x + (dx * width) / 2,
        y: end.y + (dy * LINE) / 2,
        width,
        height: LINE,
      };
      if (isWithin(box, area) && !taken.some((other) => overlap(box, other))) {
        return { box, end };
      }
    }
  }
  return null;
}

/** Positions for a column of labels, from the top down, each pushed down to fit. */
export function stacked(wanted, height) {
  let next = -Infinity;
  return wanted.map((y) => {
    const position = Math.max(y, next);
    next = position + height;
    return position;
  });
}
