// Which kernels the pointer means. A spot is a dot on the screen: { x, y, radius, dot }.

const ON_CENTRE = 2.5; // pixels
const LEAST_REACH = 8;

function onePerRow(spots) {
  const seen = new Set();
  return spots.filter(({ dot }) => !seen.has(dot.row) && seen.add(dot.row));
}

/**
 * The spots under a point, one for each kernel. Those that it hits in the centre come
 * first, so that a small dot within a large one can be reached. Otherwise the heavier
 * comes first, which is the order that `spots` must have.
 */
export function spotsAt(spots, point) {
  const distance = (spot) => Math.hypot(spot.x - point.x, spot.y - point.y);
  const near = spots.filter((spot) =>
    distance(spot) <= Math.max(spot.radius, LEAST_REACH)
  );
  const centred = near.filter((spot) => distance(spot) <= ON_CENTRE);
  const covering = near.filter((spot) => distance(spot) <= spot.radius);
  return onePerRow([...centred, ...covering, ...near]);
}

/** The other kernels whose dots touch those of this row, the heaviest first. */
export function overlapping(spots, row) {
  const own = spots.filter((spot) => spot.dot.row === row);
  const touch = (a, b) =>
    Math.hypot(a.x - b.x, a.y - b.y) <= Math.max(a.radius + b.radius, LEAST_REACH);
  return onePerRow(
    spots.filter((spot) =>
      spot.dot.row !== row && own.some((mine) => touch(mine, spot))
    ),
  );
}
