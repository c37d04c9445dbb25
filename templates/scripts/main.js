// Fills the page's sections from the embedded data, and keeps them up to date.

import { onAddressChange, Scope } from "page/address.js";
import { Explorer } from "page/explorer.js";
import { Trend } from "page/history/trend.js";
import { Panel } from "page/panel.js";
import { TableData } from "page/table/data.js";
import { FilterBar } from "page/table/filters.js";
import { Selection } from "page/table/selection.js";
import { TableView } from "page/table/view.js";

const SEARCH_FROM_ROWS = 13;
const LEAST_WIDTH = 200;

const sections = JSON.parse(document.getElementById("data").textContent);
const explorers = [];
const panel = new Panel(explorers);
const views = [];
let printing = false;

/** Puts an element where the template left a place of this name. */
function mount(section, slot, element) {
  document.querySelector(`#${section.id} [data-slot="${slot}"]`).replaceWith(element);
}

function selectionOf(section) {
  return new Selection(new TableData(section.table), new Scope(section.prefix));
}

function addExplorer(section) {
  const explorer = new Explorer(selectionOf(section), section, panel);
  mount(section, "filters", explorer.filters.element);
  mount(section, "actions", explorer.table.actions);
  mount(section, "table", explorer.table.element);
  if (explorer.chart) mount(section, "chart", explorer.chart.element);
  explorers.push(explorer);
  views.push(explorer);
}

function addTable(section) {
  const selection = selectionOf(section);
  const table = new TableView(
    selection,
    explorers.find(({ part }) => part === section.part),
  );
  mount(section, "actions", table.actions);
  mount(section, "table", table.element);
  views.push(table);
  const isLong = section.table.length >= SEARCH_FROM_ROWS;
  if (isLong || sections.length === 1 || selection.isFiltered) {
    const filters = new FilterBar(selection);
    mount(section, "filters", filters.element);
    views.push(filters);
  }
}

function addTrend(section) {
  const trend = new Trend(section.chart);
  mount(section, "chart", trend.element);
  views.push(trend);
}

/** Every view redraws only what has changed, so this is cheap to call. */
function update() {
  if (innerWidth < LEAST_WIDTH) return; // as in a hidden frame, until it is resized
  panel.place();
  for (const view of views) view.update({ printing });
  panel.update();
}

function setPrinting(value) {
  printing = value;
  update();
}

// Explorers come first, because the other tables open their kernels.
const ADDERS = { explorer: addExplorer, table: addTable, trend: addTrend };
for (const [type, add] of Object.entries(ADDERS)) {
  sections.filter((section) => section.type === type).forEach(add);
}
update();
update(); // the first one may have brought a scroll bar, which takes from the width
onAddressChange(update);
addEventListener("resize", update);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
