// Undoes the two ways in which rooflinedb/output/render/page/packing.py keeps lists small.

/** A list, whether it came as it is or with each distinct value stored once. */
export function unpack(packed) {
  if (Array.isArray(packed)) return packed;
  return packed.codes.map((code) => packed.distinct[code]);
}

/** A list of `length` values from [position, value] pairs, each valid until the next. */
export function unpackSteps(steps, length) {
  const values = new Array(length).fill(null);
  steps.forEach(([start, value], index) => {
    values.fill(value, start, steps[index + 1]?.[0]);
  });
  return values;
}
