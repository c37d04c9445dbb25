// The part of the roofline that is in view: { x: [low, high], y: [low, high] }.

const LEAST_SPAN = 1.005; // as a factor: the embedded positions tell no more apart
const MOST_SPAN = 1e30;

function isUsable([low, high]) {
  return low > 0 && high / low >= LEAST_SPAN && high / low <= MOST_SPAN;
}

/** The view that the address names, or null if it names no usable one. */
export function parseView(text) {
  const numbers = text.split(",").map(Number);
  const view = { x: numbers.slice(0, 2), y: numbers.slice(2) };
  return numbers.length === 4 && isUsable(view.x) && isUsable(view.y) ? view : null;
}

/** A view as the address holds it. */
export function viewText(view) {
  return [...view.x, ...view.y].map((limit) => Number(limit.toPrecision(5))).join(",");
}

/** Magnified by `factor`, with the point `about` staying where it is. */
export function magnified(view, factor, about) {
  const scaled = (range, fixed) =>
    range.map((limit) => fixed * (limit / fixed) ** (1 / factor));
  return { x: scaled(view.x, about.x), y: scaled(view.y, about.y) };
}

/** Moved right and up, by shares of its width and height. */
export function panned(view, right, up) {
  const moved = ([low, high], share) =>
    [low, high].map((limit) => limit * (high / low) ** share);
  return { x: moved(view.x, right), y: moved(view.y, up) };
}

/** With a point in its middle. */
export function centred(view, point) {
  const around = ([low, high], middle) => {
    const reach = Math.sqrt(high / low);
    return [middle / reach, middle * reach];
  };
  return { x: around(view.x, point.x), y: around(view.y, point.y) };
}

/** The middle of a view. */
export function middleOf({ x, y }) {
  return { x: Math.sqrt(x[0] * x[1]), y: Math.sqrt(y[0] * y[1]) };
}

/** Whether a point is in view. */
export function contains({ x, y }, point) {
  return x[0] <= point.x && point.x <= x[1] && y[0] <= point.y && point.y <= y[1];
}
