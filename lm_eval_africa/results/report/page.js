"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const COLOURS = ["#0b6e75", "#d9730d", "#6b4fbb", "#c4443a", "#2c8a5b", "#3b78c3", "#a8508f", "#7a6a1f"];
const SHADES = [[0, "#f3f9f9"], [1, "#5cb8bf"]];
const PAGE = 10;

// Plotly reads markup in labels.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const mean = (numbers) => numbers.reduce((sum, number) => sum + number) / numbers.length;
const column = (rows, place) => rows.map((row) => row[place]);
const whiskers = (values, lows, highs, color) => ({
  array: highs.map((high, i) => high - values[i]), arrayminus: lows.map((low, i) => values[i] - low), thickness: 1.2, width: 0, color,
});

function draw(id, traces, { x = {}, y = {}, height = 300, ...layout } = {}) {
  const chart = byId(id);
  (chart.closest("figure") ?? chart).hidden = !traces.length;
  if (!traces.length) return;
  const axis = { automargin: true, gridcolor: "#e9edf0", zerolinecolor: "#8a959f", hoverformat: ".1f", ticklabelstandoff: 4 };
  chart.style.height = `${height}px`;
  Plotly.newPlot(chart, traces, {
    margin: { l: 10, r: 10, t: 10, b: 10 }, font: { family: "system-ui, sans-serif", size: 12 }, colorway: COLOURS,
    legend: { orientation: "h", y: 1.02, yanchor: "bottom" }, xaxis: { ...axis, ...x }, yaxis: { ...axis, ...y }, ...layout,
  }, { displayModeBar: false, responsive: true });
}

function heatMap(id, x, y, z, format, height) {
  const trace = { type: "heatmap", x: x.map(plain), y: y.map(plain), z, colorscale: SHADES, showscale: false, texttemplate: format, textfont: { color: "#1d2630" }, xgap: 2, ygap: 2, hoverinfo: "x+y+z" };
  const axis = { type: "category", showgrid: false };
  draw(id, z.length ? [trace] : [], { x: axis, y: { ...axis, autorange: "reversed" }, height });
}

data.scores.forEach(({ metric, systems, curves }, number) => {
  // The table says it better for one point, or for more systems than colours.
  const drawn = systems.length <= COLOURS.length && systems.flatMap((system) => system.points).length > 1;
  draw(`scores-${number}`, (drawn ? systems : []).map(({ name, points }, i) => ({
    name: plain(name), mode: "markers", x: column(points, 0), y: column(points, 1), marker: { size: 8 },
    error_y: whiskers(column(points, 1), column(points, 2), column(points, 3), COLOURS[i]),
  })), { x: { type: "category", dtick: 1 }, y: { title: { text: metric }, rangemode: "tozero" }, scattermode: "group", scattergap: 0.6, showlegend: true, height: 320 });
  draw(`steps-${number}`, curves.map(({ name, points }, i) => ({
    name: plain(name), mode: "lines+markers", x: column(points, 0), y: column(points, 1),
    error_y: whiskers(column(points, 1), column(points, 2), column(points, 3), COLOURS[i % COLOURS.length]),
  })), { x: { title: { text: "step" }, zeroline: false, hoverformat: "d" }, y: { title: { text: metric } }, showlegend: true });
});

data.grids.forEach(({ curves, heat, effects, metric }, number) => {
  draw(`shots-${number}`, curves.flatMap(({ name, points }, i) => {
    const color = COLOURS[i % COLOURS.length];
    return [
      { name: plain(name), legendgroup: i, mode: "lines+markers", x: column(points, 0), y: column(points, 1).map(mean), line: { color }, marker: { size: 8 } },
      { name: "seed", legendgroup: i, showlegend: false, mode: "markers", marker: { color, size: 5, opacity: 0.45 },
        x: points.flatMap(([shots, seeds]) => seeds.map(() => shots)), y: column(points, 1).flat() },
    ];
  }), { x: { title: { text: "shots" }, zeroline: false, hoverformat: "~g", tickvals: [...new Set(curves.flatMap((curve) => column(curve.points, 0)))] }, y: { title: { text: metric } } });
  heatMap(`heat-${number}`, heat.tasks.map((task) => task.replace(/^[a-z]+_/, "")), heat.prompts, heat.scores, "%{z:.1f}", Math.max(300, 30 * heat.prompts.length));
  draw(`effects-${number}`, effects.map(({ factor, level, against, value, low, high }) => {
    const color = low > 0 || high < 0 ? COLOURS[0] : "#8a959f";
    return { mode: "markers", x: [100 * value], y: [plain(`${factor}: ${level} against ${against}`)], marker: { color, size: 9 }, hoverinfo: "x+y",
      error_x: whiskers([100 * value], [100 * low], [100 * high], color) };
  }), { x: { rangemode: "tozero" }, y: { type: "category", autorange: "reversed" }, showlegend: false, height: 60 + 34 * effects.length });
});

// Text from data and models only ever becomes text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function fill(id, values) {
  const kept = byId(id).value;
  byId(id).replaceChildren(...[...new Set(values)].map((value) => new Option(value, value, false, value === kept)));
}

function spans(pieces = []) {
  const words = pieces.flatMap(([text, tag]) => [tag === "Other" ? text : element("mark", {}, text, element("bdi", {}, tag)), " "]);
  return element("span", { className: "spans", dir: "auto" }, ...words);
}

function card(row) {
  const field = (name, ...content) => [element("dt", {}, name), element("dd", {}, ...content)];
  return element("article", { className: `card ${row.verdict}` },
    element("small", {}, `${row.language} · id ${row.id} · ${row.verdict}`),
    element("h3", { dir: "auto" }, row.text),
    element("dl", {},
      ...field("gold", element("bdi", {}, row.gold), spans(row.goldSpans)),
      ...field("parse", element("bdi", {}, row.said), spans(row.saidSpans), element("small", {}, " ", row.note ?? "")),
      ...field("output", element("pre", {}, row.output || " ")),
      ...field("prompt", element("details", {}, element("summary", {}, "show"), element("pre", {}, row.prefix + row.prompt)))));
}

const ofSystem = () => data.details.filter((entry) => entry.system === byId("system").value);
const chosen = () => ofSystem().find((entry) => entry.language === byId("language").value);
const sources = () => (chosen().examples ? [chosen()] : ofSystem().filter((entry) => entry.examples));
const examples = () => sources()
  .flatMap(({ language, examples: { prefix, rows } }) => rows.map((row, place) => ({ ...row, language, prefix, place })))
  .sort((a, b) => a.place - b.place);

function showExamples(limit = PAGE) {
  const [verdict, gold, search] = ["verdict", "gold", "search"].map((id) => byId(id).value);
  const all = examples();
  const rows = all.filter((row) => ["any", row.verdict].includes(verdict) && ["any", row.gold].includes(gold)
    && [row.id, row.text, row.output, row.prompt].join("\n").toLowerCase().includes(search.toLowerCase()));
  const scored = sources().reduce((sum, entry) => sum + entry.examples.of, 0);
  byId("count").textContent = `${rows.length} match among the first ${all.length} of ${scored.toLocaleString("en")} rows, for the run and language chosen above.`;
  byId("cards").replaceChildren(...rows.slice(0, limit).map(card));
  Object.assign(byId("more"), { hidden: rows.length <= limit, onclick: () => showExamples(limit + 3 * PAGE) });
}

function showLanguage() {
  const { confusion = { gold: [], said: [], counts: [] }, classes = [], confused = [], slots = [] } = chosen();
  const f1 = (rows) => (rows.length ? [{ type: "bar", x: column(rows, 0), y: column(rows, 1), customdata: column(rows, 2), hovertemplate: "%{x}: %{y} (%{customdata} in gold)<extra></extra>" }] : []);
  const percent = { x: { type: "category", dtick: 1 }, y: { range: [0, 100] } };
  // Hide or show both halves first: a chart takes the width that it finds.
  byId("confusion").closest("figure").hidden = !confusion.gold.length;
  byId("classes").closest("figure").hidden = !classes.length;
  heatMap("confusion", confusion.said, confusion.gold, confusion.counts, "%{z}", 300);
  draw("classes", f1(classes), percent);
  draw("confused", confused.length ? [{ type: "bar", orientation: "h", y: column(confused, 0).map(plain), x: column(confused, 1) }] : [],
    { x: { title: { text: "rows" }, hoverformat: "d" }, y: { type: "category", dtick: 1, autorange: "reversed" }, height: 70 + 22 * confused.length });
  draw("slots", f1(slots), { ...percent, height: 340 });
  fill("gold", ["any", ...examples().map((row) => row.gold).sort()]);
  showExamples();
}

function showSystem() {
  fill("language", ofSystem().map((entry) => entry.language));
  showLanguage();
}

if (data.details.length) {
  fill("system", data.details.map((entry) => entry.system));
  byId("system").onchange = showSystem;
  byId("language").onchange = showLanguage;
  for (const id of ["verdict", "gold", "search"]) byId(id).oninput = () => showExamples();
  showSystem();
}
