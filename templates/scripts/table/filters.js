// The search box, the filter menus and the count above a table.

import { button, html } from "page/dom.js";
import { shorten } from "page/format.js";

export class FilterBar {
  constructor(selection) {
    this.selection = selection;
    const { data, scope } = selection;
    const label = `Search ${data.numbered ? "kernels" : data.title.toLowerCase()}`;
    this.search = html("input", {
      type: "search",
      placeholder: label,
      "aria-label": label,
      // Back undoes a whole search, not its last letter.
      oninput: () =>
        scope.set({ q: this.search.value }, { replace: scope.get("q") !== "" }),
    });
    this.menus = new Map(
      selection.facets.map((column) => [column, this.#menu(column)]),
    );
    this.clear = button("Clear", () => selection.clear());
    this.count = html("output");
    this.onPaper = html("span", { class: "on-paper" });
    const controls = [this.search, ...this.menus.values(), this.clear];
    this.element = html(
      "div",
      { class: "filters" },
      controls,
      this.count,
      this.onPaper,
    );
  }

  update() {
    const { scope } = this.selection;
    if (this.search.value !== scope.get("q")) this.search.value = scope.get("q");
    for (const [column, menu] of this.menus) {
      const value = scope.get(column.name);
      // A link from another day may name a value that this page lacks.
      if (![...menu.options].some((option) => option.value === value)) {
        menu.append(new Option(shorten(value, 32), value));
      }
      menu.value = value;
      menu.hidden = menu.options.length < 3 && !value; // it would offer no choice
      menu.classList.toggle("active", value !== "");
    }
    this.clear.hidden = !this.selection.isFiltered;
    this.count.value = this.selection.summary();
    this.onPaper.textContent = this.selection.description();
  }

  #menu(column) {
    const { data, scope } = this.selection;
    const onchange = (event) => scope.set({ [column.name]: event.target.value });
    return html(
      "select",
      { "aria-label": column.title, onchange },
      new Option(column.title, ""),
      data.choices(column).map((value) => new Option(shorten(value, 32), value)),
    );
  }
}
