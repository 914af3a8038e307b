// The examples of the run and language that are chosen, alone or beside another run's.
const PAGE = 10;
const SPAN_SIGNS = { right: "✓ ", wrong: "✗ ", missed: "missed: " };

// What a task's system said of the document at this place in its pool, if it was asked.
function answerOf(task, place) {
  if (!task || task.answers[place] < 0) return undefined;
  const [prediction, cause, wrongSlots] = data.answers[task.answers[place]];
  const isRight = prediction === data.pools[task.pool][place].gold && !wrongSlots.length;
  return { prediction, cause, wrongSlots, verdict: cause ? "invalid" : isRight ? "right" : "wrong", ...task.details[place] };
}

const currentTasks = () => (currentTask() ? [currentTask()] : currentRun().tasks);
const onSameRows = (run, task) => run?.tasks.find(({ pool }) => pool === task.pool);
const comparableRuns = () => data.runs.filter((run) => run !== currentRun() && currentTasks().some((task) => onSameRows(run, task)));
const otherRun = () => comparableRuns().find(({ name }) => name === chosen("beside"));
const slotsOf = ({ row, answer }) => [...(row.spans ?? []).map(([slot]) => slot), ...answer.wrongSlots];
const promptOf = (answer) => (answer.prompt ?? []).map((place) => data.texts[place]).join("");

function keptExamples() {
  const beside = otherRun();
  return currentTasks().flatMap((task) => data.pools[task.pool].map((row, place) => (
    { row, place, language: task.language, hasBody: task.has_body, answer: answerOf(task, place), other: answerOf(onSameRows(beside, task), place) }
  ))).filter(({ answer }) => answer);
}

function matching(examples) {
  const search = folded(chosen("search")).trim();
  const is = (name, value) => ["", value].includes(chosen(name));
  const said = ({ prediction, wrongSlots }) => [prediction, ...wrongSlots].join();
  const searched = ({ row, hasBody, answer }) => [row.id, row.text, hasBody ? row.lead : "", answer.output ?? "", data.texts[answer.prompt?.[1]] ?? ""].join("\n");
  // First the mistakes in the slot that is asked for, and then those with their output.
  const order = ({ answer, other }) => 4 * !answer.wrongSlots.includes(chosen("slot")) + 2 * !answer.prompt + !other?.prompt;
  return examples.filter((one) => is("verdict", one.answer.verdict) && is("gold", one.row.gold)
    && is("prediction", one.answer.prediction) && is("cause", one.answer.cause)
    && (!chosen("slot") || slotsOf(one).includes(chosen("slot")))
    && (!chosen("differ") || !otherRun() || (one.other && said(one.other) !== said(one.answer)))
    && (!search || folded(searched(one)).includes(search)))
    .sort((a, b) => order(a) - order(b) || a.place - b.place);
}

function spans(found = []) {
  const marks = found.map(([slot, words, state = ""]) => (
    element("mark", { className: state }, SPAN_SIGNS[state] ?? "", element("bdi", {}, words), " ", element("small", {}, element("bdi", {}, slot)))));
  return element("span", { className: "spans" }, ...marks);
}

const field = (name, ...content) => [element("dt", {}, name), element("dd", { className: name }, ...content)];

function answerView(answer, title) {
  const heading = title ? [element("h4", {}, title)] : [];
  if (!answer) return element("div", { className: "answer" }, ...heading, element("p", { className: "hint" }, "It was not run on this row."));
  const slots = !answer.spans && answer.wrongSlots.length ? `mistakes in ${answer.wrongSlots.join(", ")}` : "";
  const note = unique([answer.verdict, answer.cause, answer.fault, slots]).filter(Boolean).join(" · ");
  const details = !answer.prompt ? [] : [
    ...field("output", element("pre", { tabIndex: 0 }, answer.output || " ")),
    ...field("prompt", element("details", {}, element("summary", {}, "show"), element("pre", {}, promptOf(answer)))),
  ];
  const prediction = field("prediction", element("bdi", {}, answer.prediction), spans(answer.spans), element("small", {}, note));
  return element("div", { className: `answer ${answer.verdict}` }, ...heading, element("dl", {}, ...prediction, ...details));
}

function card({ row, language, hasBody, answer, other }, beside) {
  const answers = beside ? [answerView(answer, currentRun().name), answerView(other, beside.name)] : [answerView(answer)];
  return element("article", { className: `card ${answer.verdict}` },
    element("small", {}, `${language} · id ${row.id}`),
    element("h3", { dir: "auto" }, row.text),
    ...(row.lead && hasBody ? [element("p", { className: "lead", dir: "auto" }, row.lead)] : []),
    element("dl", {}, ...field("gold", element("bdi", {}, row.gold), spans(row.spans))),
    element("div", { className: "answers" }, ...answers));
}

function saveExamples(examples) {
  const beside = otherRun();
  const said = (answer) => (answer ? [answer.prediction, answer.verdict, answer.cause, answer.wrongSlots.join(" "), answer.output ?? ""] : []);
  const names = ["prediction", "verdict", "cause", "wrong_slots", "output"];
  const header = ["language", "id", "text", "gold", ...names, ...(beside ? names.map((name) => `beside_${name}`) : [])];
  const rows = examples.map(({ row, language, answer, other }) => [language, row.id, row.text, row.gold, ...said(answer), ...said(other)]);
  saveCsv(`examples, ${currentRun().name}`, [header, ...rows]);
}

function paintExamples() {
  const kept = keptExamples();
  const offer = (id, values) => fill(id, "any", [...values, chosen(id)].filter(Boolean).sort());
  fill("verdict", "any", ["right", "wrong", "invalid"]);
  offer("gold", kept.map(({ row }) => row.gold));
  offer("prediction", kept.map(({ answer }) => answer.prediction));
  offer("slot", kept.flatMap(slotsOf));
  offer("cause", kept.map(({ answer }) => answer.cause));
  fill("beside", "no other run", comparableRuns().map(({ name }) => name));
  for (const id of ["slot", "cause", "beside"]) byId(id).parentElement.hidden = byId(id).length === 1;
  const beside = otherRun();
  byId("differ").parentElement.hidden = !beside;

  const found = matching(kept);
  const scored = currentTasks().reduce((sum, { rows }) => sum + rows, 0);
  const [matches, held, whole] = [found.length, kept.length, scored].map((count) => count.toLocaleString("en"));
  const among = kept.length < scored ? `the ${held} of ${whole} rows that this page keeps, which were chosen to cover the errors` : `all ${whole} rows`;
  byId("count").textContent = `${matches} match among ${among}. ${currentRun().name}, ${currentTask()?.language ?? "all languages"}.`;
  const cards = byId("cards");
  const showMore = (count) => {
    cards.append(...found.slice(cards.childElementCount, cards.childElementCount + count).map((one) => card(one, beside)));
    byId("more").hidden = cards.childElementCount >= found.length;
  };
  cards.replaceChildren();
  showMore(PAGE);
  byId("more").onclick = () => showMore(3 * PAGE);
  byId("save-examples").onclick = () => saveExamples(found);
}

if (data.pools) {
  painters.push(paintExamples);
  byId("clear").onclick = () => choose(NO_FILTERS);
}
