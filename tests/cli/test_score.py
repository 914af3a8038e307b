import json
import zipfile

import pytest
from support import noisy, plan, read_lines, save

from lm_eval_africa.results.runs import read_run

TASK = "masakhanews_sample_gen"
ROWS = [(row["id"], "" if int(row["id"]) < 7 else f"Topic: {row['category']}") for row in plan(TASK).documents]
CSV = "id,output\n" + "".join(f"{name},{output}\n" for name, output in ROWS)
FORMS = {
    "plain.csv": CSV,
    "excel.csv": "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n"),
    "titled.tsv": "My system\n\n" + CSV.replace(",", "\t").replace("id\toutput", "ID\tOutput") + "\t\n",
    "frame.csv": "note,output,id\n" + "".join(f"x,{output},{name}.0\n" for name, output in ROWS),
    "numeric.jsonl": "".join(json.dumps({"id": int(name), "output": output or None}) + "\n\n" for name, output in ROWS),
}


@pytest.fixture
def scored(command, tmp_path):
    def run(name, text, tasks=TASK):
        (tmp_path / name).write_bytes(text.encode())
        return command("score", tmp_path / name, "--tasks", tasks, "--output_path", tmp_path / "run")

    return run


def test_the_reference_files_get_the_reference_scores(reference, command, tmp_path):
    for task, expected in json.loads((reference / "expected/scores.json").read_text()).items():
        path = reference / "expected" / expected.pop("outputs")
        assert command("score", path, "--tasks", task, "--output_path", tmp_path / task)[0] == 0
        [result] = read_run(tmp_path / task)
        assert {metric: result.scores[metric].value for metric in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_gets_the_clean_files_score(scored, tmp_path, name):
    status, table, _ = scored(name, FORMS[name], f"{TASK},masakhanews_sample")
    assert status == 0 and "weighted_f1" in table
    assert [result.scores["acc"].value for result in read_run(tmp_path / "run")] == [0.75, 0.75]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace("\n3,\n", "\n"), "missing ids: 3"),
        (CSV + "3,sports\n", "repeated ids: 3 (line 30)"),
        (CSV + "".join(f"{name},x\n" for name in range(90, 99)), "unknown ids: 90, 91, 92, 93, 94 and 4 more"),
        (CSV.replace("output", "prediction"), "the header has no column 'output'"),
        (CSV + ",sports\n", "line 30: 'id' is missing"),
    ],
)
def test_a_faulty_file_is_refused_and_nothing_is_written(scored, tmp_path, text, message):
    status, _, errors = scored("p.csv", text)
    assert status == 2 and message in errors and not (tmp_path / "run").exists()


def test_several_tasks_need_a_language(made_up, scored, tmp_path):
    rows = [(code, row) for code in ("lin", "lug") for row in plan(f"masakhanews_{code}").documents]
    text = "language,id,output\n" + "".join(f"{code.upper()},{row['id']},{row['category']}\n" for code, row in rows)
    tasks = "masakhanews_lin_gen,masakhanews_lug_gen"
    assert "needs a 'language'" in scored("p.csv", text.replace("language", "note"), tasks)[2]
    assert scored("p.csv", text, tasks)[0] == 0
    assert [result.scores["acc"].value for result in read_run(tmp_path / "run")] == [1, 1]


@pytest.mark.parametrize("task", ["massive_sample_t2t", "massive_sample_intent", "masakhanews_sample"])
def test_pairs_are_the_tasks_own_prompts_and_their_targets_score_one(command, scored, tmp_path, task):
    from support import prompts

    assert command("pairs", task, "--split", "test", "-o", tmp_path / "pairs.jsonl")[0] == 0
    pairs = read_lines(tmp_path / "pairs.jsonl")
    assert {pair["id"]: pair["input"] for pair in pairs} == prompts(task)
    scored("p.jsonl", "\n".join(json.dumps({"id": pair["id"], "output": pair["target"]}) for pair in pairs), task)
    [result] = read_run(tmp_path / "run")
    assert result.scores[result.spec.family.primary].value == 1


@pytest.mark.parametrize("task", ["masakhanews_sample", "massive_sample_intent", TASK, "massive_sample"])
def test_class_numbers_are_refused(scored, tmp_path, task):
    status, _, errors = scored(
        "p.csv", "id,output\n" + "".join(f"{row['id']},3\n" for row in plan(task).documents), task
    )
    assert status == 2 and "not as class numbers" in errors and not (tmp_path / "run").exists()


def test_a_ranking_task_reports_the_outputs_that_it_cannot_read(scored, tmp_path):
    assert "invalid" in scored("p.csv", CSV, "masakhanews_sample")[1]
    assert read_run(tmp_path / "run")[0].scores["invalid"].value == 0.25


def test_every_form_of_a_file_is_the_same_system(scored, tmp_path):
    for name, text in FORMS.items():
        scored(name, text)
    assert len({result.identity for result in read_run(tmp_path / "run")}) == 1


@pytest.mark.parametrize(("name", "cause"), [("p.xlsx", "an Excel workbook"), ("p.csv", "a workbook or a zip archive")])
def test_a_workbook_is_called_one(command, tmp_path, name, cause):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/worksheets/sheet1.xml", CSV)
    status, _, errors = command("score", tmp_path / name, "--tasks", TASK, "--output_path", tmp_path / "run")
    assert status == 2 and f"is {cause}" in errors


def test_half_a_surrogate_pair_is_scored_and_saved_wherever_it_stands(scored, tmp_path):
    outputs = ["Other \ud83d qa_maths", '{"intent": "qa_maths", "tags": "\\ud83d"}', "\\ud83d 😀 qa_maths"]
    rows = [{"id": row["id"], "output": outputs[int(row["id"]) % 3]} for row in plan("massive_sample").documents]
    assert scored("p.jsonl", "\n".join(map(json.dumps, rows)), "massive_sample")[0] == 0
    written = {sample.output for sample in read_run(tmp_path / "run")[0].samples()}
    assert written == {"Other \ufffd qa_maths", *outputs[1:]}


def test_pairs_take_the_split_as_an_option_too(command, tmp_path):
    words = ["pairs", "masakhanews_sample", "-o", tmp_path / "pairs.jsonl", "--set", "split=validation"]
    assert command(*words)[0] == 0 and len(read_lines(tmp_path / "pairs.jsonl")) == 7
    status, _, errors = command(*words, "--split", "test")
    assert status == 2 and "disagree" in errors


def test_a_pilot_pairs_with_a_limited_run(made_up, command, tmp_path):
    tasks = ["masakhanews_lin_gen", "masakhanews_lug_gen"]
    assert command("pairs", *tasks, "--split", "test", "--limit", 9, "-o", tmp_path / "pairs.jsonl")[0] == 0
    rows = [pair | {"output": pair["target"]} for pair in read_lines(tmp_path / "pairs.jsonl")]
    (tmp_path / "results.json").write_text("\n".join(map(json.dumps, rows[::-1])))
    words = ["score", tmp_path / "results.json", "--tasks", "masakhanews_all_gen", "--output_path", tmp_path / "pilot"]
    assert "--partial scores the others" in command(*words)[2]
    status, _, errors = command(*words, "--partial")
    found = [(one.spec.name, one.rows, one.is_partial, one.scores["acc"].value) for one in read_run(tmp_path / "pilot")]
    assert status == 0 and found == [(task, 9, True, 1) for task in tasks] and "only some rows" in errors
    assert command("compare", tmp_path / "pilot", save(tmp_path / "run", noisy(2), tasks, limit=9))[0] == 0
    assert "cannot be exported" in command("export", "model-card", tmp_path / "pilot", "-o", tmp_path / "card.md")[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,output\n1,sports\n999,sports\n", "unknown ids: 999"),
        ("id,output,language\n1,sports,lin\n", "has no row of"),
    ],
)
def test_a_pilot_is_still_checked(command, tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    status, _, errors = command(
        "score", tmp_path / "p.csv", "--tasks", TASK, "--partial", "--output_path", tmp_path / "run"
    )
    assert status == 2 and message in errors


def test_a_file_needs_its_tasks(command, tmp_path):
    (tmp_path / "p.csv").write_text(CSV)
    assert "--tasks" in command("score", tmp_path / "p.csv", "--output_path", tmp_path / "run")[2]
