// The errors of the run and language that are chosen. Each count leads to its examples.
const NO_FILTERS = { verdict: "", gold: "", prediction: "", slot: "", cause: "", search: "", differ: "" };
const currentRun = () => data.runs.find(({ name }) => name === chosen("run")) ?? data.runs[0];
const currentTask = () => currentRun().tasks.find(({ language }) => language === chosen("language"));

function leadingTo(filters, text, description = text) {
  if (!data.pools) return String(text);
  const onclick = () => choose({ ...NO_FILTERS, ...filters, at: "examples" }, { isNewPlace: true });
  return element("button", { type: "button", ariaLabel: `Examples of ${description}`, onclick }, String(text));
}

function cell(content, share, className = "") {
  const node = element("td", { className }, content);
  if (share !== undefined) node.style.setProperty("--share", share.toFixed(2));
  return node;
}

function tally(id, title, note, header, rows) {
  if (!rows.length) return [];
  const head = element("tr", {}, ...header.map((name) => element("th", { scope: "col" }, element("bdi", {}, name))));
  const body = rows.map(([name, ...cells]) => element("tr", {}, element("th", { scope: "row" }, name), ...cells));
  const table = element("table", { id, className: "tally" }, element("thead", {}, head), element("tbody", {}, ...body));
  table.dataset.name = `${title}, ${currentRun().name}, ${chosen("language") || "all languages"}`;
  const caption = element("figcaption", {}, title, " ", element("small", {}, note));
  return [element("figure", {}, caption, element("div", { className: "scroll tall", tabIndex: 0 }, table), tableSaver(table))];
}

function matrixRows({ answers, counts }) {
  return counts.map((row, place) => {
    const gold = answers[place];
    const total = row.reduce((sum, count) => sum + count);
    const cells = row.map((count, i) => cell(
      count ? leadingTo({ gold, prediction: answers[i] }, count, `${gold} taken for ${answers[i]}`) : "0",
      Math.sqrt(count / total), i === place ? "" : "off"));
    return [gold, ...cells];
  });
}

const f1Rows = (rows, filter) => rows.map(([name, f1, count]) => [leadingTo({ [filter]: name }, name), cell(f1.toFixed(1), f1 / 100, "bar"), cell(String(count))]);

let paintedErrors;
if (data.runs.length) painters.push(() => {
  const run = currentRun();
  fill("run", "", data.runs.map(({ name }) => name));
  fill("language", "all languages", run.tasks.map(({ language }) => language));
  const { errors } = currentTask() ?? run;
  if (errors === paintedErrors) return;
  paintedErrors = errors;
  const { matrix = { answers: [], counts: [] }, classes = [], confused, slots, causes } = errors;
  const confusedRows = confused.map(([gold, prediction, count]) => [leadingTo({ gold, prediction }, `${gold} → ${prediction}`), cell(String(count))]);
  byId("tallies").replaceChildren(
    ...tally("confusion", "Confusion matrix", "Gold labels down, predictions across.", ["gold", ...matrix.answers], matrixRows(matrix)),
    ...tally("classes", "F1 by label", "The worst first.", ["label", "F1", "rows"], f1Rows(classes, "gold")),
    ...tally("confused", "Most confused", "", ["gold → prediction", "rows"], matrix.counts.length ? [] : confusedRows),
    ...tally("slots", "F1 by slot", "The worst first.", ["slot", "F1", "spans"], f1Rows(slots, "slot")),
    ...tally("causes", "Invalid answers", "", ["cause", "rows"], causes.map(([cause, count]) => [leadingTo({ cause }, cause), cell(String(count))])),
  );
});
