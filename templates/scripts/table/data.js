// A table's values, and which of its rows a search, filters and an order leave.
// A row is its position in the embedded data.

import { format, shorten } from "page/format.js";
import { unpack } from "page/unpack.js";

const ALPHABET = new Intl.Collator("en", { numeric: true });

function plain(text) {
  return text.toLowerCase().replaceAll("×", "x");
}

function unpackColumn(column) {
  const lists = ["values", "ranks", "links", "briefs"].filter((name) => column[name]);
  return {
    ...column,
    ...Object.fromEntries(lists.map((name) => [name, unpack(column[name])])),
  };
}

/** What a filter menu calls the value of a cell. */
export function facetValue(column, row) {
  return String(column.values[row] ?? "") || "unknown";
}

/** A cell's whole text. */
export function cellText(column, row) {
  return format(column.unit, column.values[row]);
}

/** A cell's text; for a long name, the shorter spelling that came with it. */
export function briefText(column, row) {
  return column.briefs?.[row] ?? cellText(column, row);
}

/** A name in `width` characters, or in more if it would then read like another. */
export function fittedName(column, row, width) {
  const whole = cellText(column, row);
  if (whole.length <= width) return whole;
  const brief = briefText(column, row);
  const cut = shorten(brief, width);
  return namesByCut(column, width).get(cut) > 1 ? brief : cut;
}

/** How many of a column's names each text stands for, once they are cut to `width`. */
function namesByCut(column, width) {
  column.cuts ??= new Map();
  if (!column.cuts.has(width)) {
    const counts = new Map();
    for (
      const brief of new Set(column.values.map((_, row) => briefText(column, row)))
    ) {
      const cut = shorten(brief, width);
      counts.set(cut, (counts.get(cut) ?? 0) + 1);
    }
    column.cuts.set(width, counts);
  }
  return column.cuts.get(width);
}

/** Whether a column sorts by numbers. */
export function isQuantity(column) {
  return Boolean(column.numeric || column.ranks);
}

export class TableData {
  #searchable = null;

  constructor(table) {
    this.title = table.title;
    this.numbered = table.numbered;
    this.columns = table.columns.map(unpackColumn);
    this.details = table.details.map(unpackColumn);
    this.allRows = Array.from({ length: table.length }, (_, row) => row);
    // For each row, the ids of its kernel: the latest first, then those it had before.
    this.kernelIds = table.kernelIds && unpack(table.kernelIds);
  }

  /** The column that the address calls `name`. */
  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  /** The latest id of a row's kernel, if it has one. */
  idOf(row) {
    return this.kernelIds?.[row].split(" ")[0];
  }

  /** The op, whole and in brief, and the shape of a row's kernel. */
  nameOf(row) {
    const [op, shape] = [this.column("op") ?? this.columns[0], this.column("shape")];
    return {
      op: cellText(op, row),
      brief: briefText(op, row),
      shape: shape?.values[row] ?? "",
    };
  }

  /** The rows that hold every word of `search`, and the values in `filters`. */
  matching(search, filters) {
    const words = plain(search).split(/\s+/).filter(Boolean);
    if (words.length) this.#searchable ??= this.#textOfRows();
    return this.allRows.filter((row) =>
      filters.every(({ column, value }) => facetValue(column, row) === value) &&
      words.every((word) => this.#searchable[row].includes(word))
    );
  }

  /** Sorts by a column's name, downwards after a "-". Unknown values come last. */
  sorted(rows, order) {
    const column = this.column(order.replace(/^-/, ""));
    if (!column) return rows;
    const keys = column.ranks ?? column.values;
    const sign = order.startsWith("-") ? -1 : 1;
    const compare = isQuantity(column) ? (a, b) => a - b : ALPHABET.compare;
    const isKnown = (row) => keys[row] !== null && keys[row] !== "";
    const known = rows.filter(isKnown).sort((a, b) => sign * compare(keys[a], keys[b]));
    return known.concat(rows.filter((row) => !isKnown(row)));
  }

  /** The values of a column, in order, for its filter menu. */
  choices(column) {
    const values = new Set(this.allRows.map((row) => facetValue(column, row)));
    return [...values].sort(ALPHABET.compare);
  }

  #textOfRows() {
    const texts = [...this.columns, ...this.details]
      .filter((column) => !isQuantity(column) && column.unit !== "trend")
      .map((column) => column.values);
    if (this.kernelIds) texts.push(this.kernelIds);
    return this.allRows.map((row) => plain(texts.map((all) => all[row]).join(" ")));
  }
}
