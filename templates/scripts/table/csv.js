// A table as a CSV file, with whole names and bare numbers.

import { html } from "page/dom.js";

function field(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run text that starts like a formula.
  return `"${value.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

/** Every column of these rows. */
export function csvText(data, rows) {
  const columns = [...data.columns, ...data.details].filter((c) => c.unit !== "trend");
  const header = columns.map((column) => column.title + (column.suffix ?? ""));
  const lines = rows.map((row) => columns.map((column) => column.values[row]));
  return [header, ...lines].map((line) => line.map(field).join(",") + "\r\n").join("");
}

/** Saves the rows as a file. The byte order mark tells Excel that it is UTF-8. */
export function downloadCsv(data, rows) {
  const file = new Blob(["\ufeff", csvText(data, rows)], { type: "text/csv" });
  const download = `${data.title.toLowerCase().replace(/\W+/g, "-")}.csv`;
  html("a", { href: URL.createObjectURL(file), download }).click();
}
