// The tables of scores: their metric, order and filters, and their form in print.
const PRINTED_COLUMNS = 10;
const headings = (table) => [...table.tHead.rows[0].cells];
const figuresRows = (table) => [...table.rows].filter((row) => row.cells.length > 1);
const rankedOrder = new Map(all("table.scores tbody.block").map((block) => [block, all("tr[data-order]", block)]));

function sortTable(table) {
  const isAscending = chosen("order") === "ascending";
  const place = headings(table).findIndex((heading) => heading.dataset.column === chosen("sort"));
  headings(table).forEach((heading, i) => { heading.ariaSort = i === place ? chosen("order") || "descending" : null; });
  // Systems stand as they were given, and checkpoints by their step. An empty cell comes last either way.
  const key = (row) => (chosen("sort") === "system" ? -row.dataset.order : Number(row.cells[place].dataset.value));
  const value = (row) => (Number.isNaN(key(row)) ? Infinity : (isAscending ? 1 : -1) * key(row));
  for (const block of all("tbody.block", table)) {
    const rows = rankedOrder.get(block);
    block.append(...(place < 0 ? rows : [...rows].sort((a, b) => value(a) - value(b) || 0)));
  }
}

function filterTable(table) {
  const words = (name) => folded(chosen(name)).split(/[\s,]+/).filter(Boolean);
  const matches = (name, test) => !words(name).length || words(name).some(test);
  for (const row of all("tr[data-order]", table)) {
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
    sortTable(shown.querySelector("table"));
    filterTable(shown.querySelector("table"));
  }
});

all("table.shaded").forEach(shade);
for (const heading of all("table.scores th[data-column]")) {
  heading.querySelector("button").addEventListener("click", () => {
    const isAgain = chosen("sort") === heading.dataset.column && !chosen("order");
    choose({ sort: heading.dataset.column, order: isAgain ? "ascending" : "" });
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
