"use strict";
// The page is complete without this script. It adds sorting, filtering, CSV downloads,
// tooltips, and the way from a table row back to its dot.

const SEARCH_FROM_ROWS = 9;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A cell's exact number, or its whole text; null where it is unknown.
function valueOf(cell) {
  if (cell.dataset.v) return Number(cell.dataset.v);
  if (cell.classList.contains("unknown")) return null;
  return (cell.querySelector(".full") ?? cell.querySelector("summary") ?? cell).textContent;
}

function addSorting(table) {
  const order = new Intl.Collator("en", { numeric: true });
  // A cell such as "12.5% → 40.1%" sorts by its last number.
  const key = (cell) => {
    const value = valueOf(cell);
    const last = /^(?:\S+ → )?(-?[\d,.]+(?:e-?\d+)?)%?$/.exec(value);
    return last ? Number(last[1].replaceAll(",", "")) : value;
  };
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const onclick = () => {
      const first = header.classList.contains("n") ? "descending" : "ascending";
      const direction = { ascending: "descending", descending: "ascending" }[header.ariaSort] ?? first;
      const sign = direction === "ascending" ? 1 : -1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", direction);
      const rows = [...table.tBodies[0].rows].map((row) => [key(row.cells[column]), row]);
      rows.sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null);
        return sign * (typeof a === "number" && typeof b === "number" ? a - b : order.compare(a, b));
      });
      rows.forEach(([, row]) => table.tBodies[0].append(row));
    };
    header.replaceChildren(make("button", { type: "button", onclick }, header.textContent));
  });
}

function addFilters(section, table) {
  const rows = [...table.tBodies[0].rows];
  const plain = (text) => text.toLowerCase().replaceAll("×", "x");
  const facet = (row, header) => valueOf(row.cells[header.cellIndex]) ?? "unknown";
  const search = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const count = make("output", {});
  const menus = [...table.querySelectorAll("th[data-facet]")].map((header) => {
    const values = [...new Set(rows.map((row) => facet(row, header)))].sort();
    const options = values.map((value) => new Option(value.slice(0, 40), value));
    const all = new Option(`${header.textContent}: all`, "");
    return [header, make("select", { ariaLabel: header.textContent }, all, ...options)];
  });
  const apply = () => {
    const words = plain(search.value).split(/\s+/);
    for (const row of rows) {
      const text = plain([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden =
        !words.every((word) => text.includes(word)) ||
        menus.some(([header, menu]) => menu.value && menu.value !== facet(row, header));
    }
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  const tools = make("form", { className: "tools", oninput: apply, onsubmit: () => false });
  tools.append(search, ...menus.map(([, menu]) => menu), count);
  section.querySelector("h2").after(tools);
  apply();
}

function addDownload(section, table) {
  const field = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run text that starts like a formula.
    return `"${value.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  };
  const title = section.querySelector("h2").textContent;
  const onclick = () => {
    const names = [...table.tHead.rows[0].cells].map((th) => th.textContent + (th.dataset.unit ?? ""));
    const rows = [...table.tBodies[0].rows].filter((row) => !row.hidden);
    const lines = [names, ...rows.map((row) => [...row.cells].map(valueOf))];
    const csv = "\ufeff" + lines.map((line) => line.map(field).join(",") + "\r\n").join("");
    const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
    make("a", { href, download: `${title.toLowerCase().replace(/\W+/g, "-")}.csv` }).click();
  };
  const ariaLabel = `Download ${title} as CSV`;
  section.prepend(make("button", { type: "button", className: "download", ariaLabel, onclick }, "CSV"));
}

function linkDotsAndRows() {
  const tip = make("div", { className: "tip", role: "tooltip", hidden: true });
  document.body.append(tip);
  const showTip = (dot) => {
    const box = dot.getBoundingClientRect();
    Object.assign(tip, { textContent: dot.ariaLabel, hidden: false });
    tip.style.left = `${Math.max(4, Math.min(box.right + 8, innerWidth - tip.offsetWidth - 20))}px`;
    const below = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.top = `${below ? box.bottom + 8 : box.top - tip.offsetHeight - 8}px`;
  };
  const mark = (elements) => {
    document.querySelectorAll(".found").forEach((element) => element.classList.remove("found"));
    elements.forEach((element) => element.classList.add("found"));
  };
  const dotsOf = new Map();
  for (const dot of document.querySelectorAll(".chart a")) {
    const row = document.getElementById(dot.getAttribute("href").slice(1));
    dotsOf.set(row, [...(dotsOf.get(row) ?? []), dot]);
    const title = dot.querySelector("title"); // the tooltip where there is no script
    dot.ariaLabel = title.textContent;
    title.remove();
    dot.onpointerenter = () => showTip(dot);
    dot.onpointerleave = dot.onblur = () => (tip.hidden = true);
    dot.onclick = () => {
      row.hidden = false; // a filter may have hidden it
      mark([row, ...dotsOf.get(row)]);
      row.scrollIntoView({ block: "center" });
      row.querySelector("button").focus({ preventScroll: true });
      tip.hidden = true;
      return false;
    };
  }
  for (const [row, dots] of dotsOf) {
    const onclick = () => {
      mark([row, ...dots]);
      dots[0].scrollIntoView({ block: "center", inline: "center" });
      dots[0].focus({ preventScroll: true });
      showTip(dots[0]);
    };
    const number = row.cells[0];
    number.replaceChildren(make("button", { type: "button", title: "Find in the chart", onclick }, number.textContent));
  }
  for (const event of ["wheel", "touchmove", "keyup"]) {
    addEventListener(event, ({ key }) => (tip.hidden ||= !["Enter", " "].includes(key)), { passive: true });
  }
}

for (const section of document.querySelectorAll("section.table")) {
  const table = section.querySelector("table");
  const rows = table.tBodies[0].rows;
  if (rows.length >= SEARCH_FROM_ROWS || rows[0].id) addFilters(section, table);
  addSorting(table);
  addDownload(section, table);
}
linkDotsAndRows();
// On a phone, a wide chart opens at its middle, where the dots are.
for (const box of document.querySelectorAll(".chart .scroll")) {
  box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2;
}
