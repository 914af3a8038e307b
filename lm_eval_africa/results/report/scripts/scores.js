// The tables of scores: their metric, order and filters, and their form in print.
const PRINTED_COLUMNS = 10;
const headings = (table) => [...table.tHead.rows[0].cells];
const figuresRows = (table) => [...table.rows].filter((row) => row.cells.length > 1);
const rankedOrder = new Map(all("table.scores tbody.block").map((block) => [block, all("tr.system", block)]));

function sortTable(table) {
  const isAscending = chosen("order") === "ascending";
  const place = headings(table).findIndex((heading) => heading.dataset.column === chosen("sort"));
  headings(table).forEach((heading, i) => { heading.ariaSort = i === place ? chosen("order") || "descending" : null; });
  const sign = isAscending ? 1 : -1;
  // An empty cell comes last either way. A number in a name counts by its value, as a checkpoint's step should.
  const value = (row) => (row.cells[place].dataset.value ? sign * row.cells[place].dataset.value : Infinity);
  const byName = (a, b) => sign * a.cells[1].textContent.localeCompare(b.cells[1].textContent, "en", { numeric: true });
  const compare = chosen("sort") === "system" ? byName : (a, b) => value(a) - value(b) || 0;
  for (const block of all("tbody.block", table)) {
    const rows = rankedOrder.get(block);
    block.append(...(place < 0 ? rows : [...rows].sort(compare)));
  }
}

function filterTable(table) {
  const words = (name) => folded(chosen(name)).split(/[\s,]+/).filter(Boolean);
  const matches = (name, test) => !words(name).length || words(name).some(test);
  for (const row of all("tr.system", table)) {
    row.hidden = !matches("systems", (word) => folded(row.cells[1].textContent).includes(word));
  }
  const hidden = headings(table).map(({ dataset }) => "language" in dataset && !matches("languages", (word) => folded(dataset.column).startsWith(word)));
  for (const row of figuresRows(table)) hidden.forEach((isHidden, place) => { row.cells[place].hidden = isHidden; });
}

function shade(table) {
  const cells = all("tbody.block td[data-value]", table);
  const values = cells.map((cell) => Number(cell.dataset.value));
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  cells.forEach((cell, i) => cell.style.setProperty("--share", ((values[i] - low) / (high - low || 1)).toFixed(2)));
}

let paintedScores;
painters.push(() => {
  const choices = ["metric", "sort", "order", "systems", "languages", "intervals"].map(chosen).join("\n");
  if (choices === paintedScores) return;
  paintedScores = choices;
  byId("scores").classList.toggle("with-intervals", Boolean(chosen("intervals")));
  for (const board of all(".board")) {
    const parts = all("[data-metric]", board);
    const shown = parts.find((part) => part.dataset.metric === chosen("metric")) ?? parts[0];
    for (const part of parts) part.hidden = part !== shown;
    sortTable(shown.querySelector("table.scores"));
    filterTable(shown.querySelector("table.scores"));
  }
});

all("table.shaded").forEach(shade);
for (const heading of all("table.scores th[data-column]")) {
  heading.querySelector("button").addEventListener("click", () => {
    const { column } = heading.dataset;
    const isAscending = chosen("sort") === column ? !chosen("order") : column === "system";
    choose({ sort: column, order: isAscending ? "ascending" : "" });
  });
}

// Paper cannot scroll, so a wide table is printed as several narrow ones.
function preparePrint() {
  all(".printed").forEach((panel) => panel.remove());
  for (const table of all("[data-metric]:not([hidden]) table.scores")) {
    const places = headings(table).flatMap((heading, place) => (place > 1 && !heading.hidden ? [place] : []));
    const most = table.textContent.includes("±") || !table.querySelector("[data-language]") ? PRINTED_COLUMNS / 2 : PRINTED_COLUMNS;
    const size = Math.ceil(places.length / Math.ceil(places.length / most));
    for (let first = 0; first < places.length; first += size) {
      const kept = [0, 1, ...places.slice(first, first + size)];
      const panel = Object.assign(table.cloneNode(true), { className: "printed" });
      for (const row of figuresRows(panel)) row.replaceChildren(...kept.map((place) => row.cells[place]));
      table.parentElement.before(panel);
    }
    table.parentElement.classList.add("screen");
  }
}

addEventListener("beforeprint", preparePrint);
matchMedia("print").addEventListener("change", (media) => media.matches && preparePrint());
