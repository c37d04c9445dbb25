// The rows that the address asks for. A table, its count and its chart share one.

import { count, counted, format } from "page/format.js";

export class Selection {
  #state = null;
  #rows = [];

  /** `scope` holds the table's part of the address. */
  constructor(data, scope) {
    this.data = data;
    this.scope = scope;
    this.facets = data.columns.filter((column) => column.facet);
  }

  /** The filters in force, as { column, value }. */
  get filters() {
    return this.facets
      .map((column) => ({ column, value: this.scope.get(column.name) }))
      .filter(({ value }) => value);
  }

  get isFiltered() {
    return Boolean(this.scope.get("q") || this.filters.length);
  }

  /** In order. It is the same array for as long as the selection is the same. */
  get rows() {
    const [search, order] = [this.scope.get("q"), this.scope.get("sort")];
    const chosen = this.facets.map((column) => this.scope.get(column.name));
    const state = JSON.stringify([search, order, chosen]);
    if (state !== this.#state) {
      this.#state = state;
      this.#rows = this.data.sorted(this.data.matching(search, this.filters), order);
    }
    return this.#rows;
  }

  /** Removes the search and every filter. */
  clear() {
    const names = ["q", ...this.facets.map((column) => column.name)];
    this.scope.set(Object.fromEntries(names.map((name) => [name, ""])));
  }

  /** How many rows are left, and what they add up to. */
  summary() {
    const { rows, data } = this;
    const all = counted(data.allRows.length, data.numbered ? "kernel" : "row");
    const parts = [this.isFiltered ? `${count(rows.length)} of ${all}` : all];
    for (const { summed, values, title, unit } of data.columns) {
      const known = summed ? rows.filter((row) => values[row] !== null) : [];
      const sum = known.reduce((total, row) => total + values[row], 0);
      if (known.length) parts.push(`${title} ${format(unit, sum)}`);
    }
    return parts.join(" · ");
  }

  /** The search and the filters in words, for paper. */
  description() {
    const search = this.scope.get("q");
    const parts = this.filters.map(({ column, value }) =>
      `${column.title} is ${value}`
    );
    if (search) parts.unshift(`the text has “${search}”`);
    return parts.length ? `Only where ${parts.join(" and ")}.` : "";
  }
}
