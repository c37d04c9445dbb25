// From values to pixels, and the round values at which an axis is labelled.

/** Maps the range `from` onto the range `to`; its `invert` maps back. */
export function linearScale([low, high], [start, end]) {
  const slope = (end - start) / (high - low);
  const scale = (value) => start + (value - low) * slope;
  scale.invert = (pixel) => low + (pixel - start) / slope;
  return scale;
}

/** The same, where equal factors take equal room. */
export function logScale(from, to) {
  const linear = linearScale(from.map(Math.log10), to);
  const scale = (value) => linear(Math.log10(value));
  scale.invert = (pixel) => 10 ** linear.invert(pixel);
  return scale;
}

/** Evenly spaced round values in a range: `most` steps at most. */
export function linearTicks([low, high], most) {
  const least = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high; index++) {
    ticks.push(Number((index * step).toPrecision(12)));
  }
  return ticks;
}

/** Powers of ten in a range, and values between them as the range gets narrow. */
export function logTicks([low, high], most) {
  const decades = Math.log10(high / low);
  if (decades < 0.8) return linearTicks([low, high], most);
  const factors = decades * 3 <= most ? [1, 2, 5] : [1];
  const stride = Math.ceil(decades / most);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    if (power % stride) continue;
    ticks.push(...factors.map((factor) => Number(`${factor}e${power}`)));
  }
  return ticks.filter((tick) => low <= tick && tick <= high);
}

/** A tick's value, as short as it can be. */
export function tickLabel(value) {
  if (value < 1e-3 || value >= 1e6) return value.toExponential();
  return value.toLocaleString("en", { maximumSignificantDigits: 8 });
}

/** A range around the values. It spans 10% at least, so that noise looks like noise. */
export function rangeAround(values, leastSpan = 0) {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const half = 0.6 * (Math.max(high - low, high / 10, leastSpan) || 1);
  const middle = (low + high) / 2;
  return [Math.max(middle - half, 0), middle + half];
}

/** The value, or the nearer limit if it lies outside them. */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
