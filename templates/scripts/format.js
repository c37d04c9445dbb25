// Numbers as people read them: the same text as rooflinedb/formatting.py gives.

export const UNKNOWN = "–";

function fixed(value, decimals) {
  // At an exact tie Python rounds to the even digit, where toFixed would round up.
  const size = Math.abs(value);
  const isTie = (size * 2 ** (decimals + 1)) % 2 === 1;
  const scale = 10 ** decimals;
  const rounded = isTie ? (2 * Math.round((size * scale) / 2)) / scale : size;
  const [whole, fraction] = rounded.toFixed(decimals).split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ",");
  return (value < 0 ? "-" : "") + grouped + (fraction ? `.${fraction}` : "");
}

/** At least three significant digits, without an exponent where it can. */
export function number(value) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e9) {
    const [digits, exponent] = value.toExponential(2).split("e");
    return `${Number(digits)}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
  }
  return fixed(value, Math.max(2 - Math.floor(Math.log10(size)), 0));
}

/** Microseconds in the unit that suits them. */
export function duration(exactUs, signed = false) {
  const us = Number(exactUs.toFixed(4)); // differences of equal sums leave dust
  const sign = signed && us > 0 ? "+" : "";
  if (Math.abs(us) >= 1e6) return `${sign}${number(us / 1e6)} s`;
  if (Math.abs(us) >= 1e3) return `${sign}${number(us / 1e3)} ms`;
  return `${sign}${number(us)} µs`;
}

/** A percentage with one decimal. */
export function percent(value, signed = false) {
  if (Math.abs(value) < 0.05) return value > 0 && !signed ? "<0.1%" : "0.0%";
  return `${signed && value > 0 ? "+" : ""}${fixed(value, 1)}%`;
}

/** A count, which may be fractional where it is per rank. */
export function count(value) {
  return Number.isInteger(value) ? fixed(value, 0) : number(value);
}

/** Such as "1 kernel" or "1,200 kernels". */
export function counted(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

const FORMATS = {
  count,
  number,
  time: duration,
  delta: (us) => duration(us, true),
  percent,
  change: (value) => percent(value, true),
  factor: (value) => `${number(value)}×`,
};

/** A value in one of the units of rooflinedb/output/model/units.py. */
export function format(unit, value) {
  if (value === null || value === undefined) return UNKNOWN;
  return (FORMATS[unit] ?? String)(value);
}

/** Cuts the middle out, since generated names tend to differ at their end. */
export function shorten(text, width) {
  if (text.length <= width) return text;
  const end = width - Math.floor(width / 4) - 1;
  const start = text.length - Math.floor(width / 4);
  let [head, tail] = [text.slice(0, end), text.slice(start)];
  // A part of a number would read as another number.
  if (/\d/.test(text[end])) head = head.replace(/\d+$/, "") || head;
  if (/\d/.test(text[start - 1])) tail = tail.replace(/^\d+/, "");
  return `${head}…${tail}`.replace(/…[, ]*…/, "…");
}
