"""A user's benchmark gets all that the built-in ones have."""

import json
import re
import shutil
import sys
from collections import Counter

import pytest
from own import DESKS, MPESA, ZULNEWS, mpesa, own_plan, own_run, write_table, zulnews
from support import ROOT, SMOL, Scripted, hflm, process, read_lines, score

from lm_eval_africa.errors import UserError
from lm_eval_africa.results.runs import read_run

ODD_LABELS = ["science/technology", "not relevant", "relevant", "ስፖርት", "ọ̀rọ̀ ajé", "C++"]


def perfect(folder, task, **options):
    shape = own_plan(folder, task, **options).shape
    return Scripted(
        lambda request: shape.answer(request.doc),
        lambda request: float(request.args[1].strip() == shape.answer(request.doc)),
        tokens=SMOL,
    )


@pytest.mark.parametrize("task", ["zulnews_zul", "zulnews_zul_gen"])
@pytest.mark.parametrize("desks", [["positive", "negative", "neutral"], ODD_LABELS])
def test_perfect_answers_score_one_whatever_the_labels(tmp_path, task, desks):
    zulnews(tmp_path, ZULNEWS.replace("labels: [crime, sports, weather]\n", ""), desks)
    results = own_run(tmp_path, perfect(tmp_path, task), task, num_fewshot=3, apply_chat_template=True)
    assert [score(results, task, metric) for metric in ("weighted_f1", "macro_f1", "acc", "invalid")] == [1, 1, 1, 0]


@pytest.mark.parametrize("form", ["spans", "brackets"])
def test_perfect_slots_score_one_inside_words_and_overlapping(tmp_path, form):
    overlapping = "[[0, 11, 'place name'], [4, 11, 'person'], [15, 19, 'SL:TIME']]"
    rows = [["kwa Mama [x] at 3:00", "balance", "[[0, 12, 'place name'], [16, 20, 'time']]"]]
    rows += [["kwa Mama Li at 3:00", "ገንዘብ/ላክ", overlapping], ["balance to me", "send money", ""]]
    rows += [["balance", "balance", "balance"], ["50 50", "send money", "[amount : 50] [amount : 50]"]]
    mpesa(tmp_path, rows=rows)
    results = own_run(tmp_path, perfect(tmp_path, "mpesa_swa", format=form), "mpesa_swa", {"format": form})
    assert [score(results, "mpesa_swa", metric) for metric in ("exact_match", "slot_f1", "invalid")] == [1, 1, 0]


def test_slots_may_be_scored_by_tokens(tmp_path):
    rows = [["tuma 50 leo", "send", "[[5, 7, 'amount']]"], ["salio", "ask", "salio"]]
    (mpesa(tmp_path, MPESA + "scored_by: tokens", rows) / "swa_train.csv").unlink()
    results = own_run(tmp_path, Scripted(lambda _: "Other amount Other send"), "mpesa_swa")
    assert [score(results, "mpesa_swa", metric) for metric in ("exact_match", "slot_token_f1")] == [0.5, 1]


def test_a_limit_is_representative_of_a_sorted_file(tmp_path):
    rows = [[f"story {number}", DESKS[(number >= 600) + (number >= 900)]] for number in range(1000)]
    write_table(zulnews(tmp_path) / "data/zul/test.tsv", [["body", "desk"], *rows])
    samples = own_run(tmp_path, Scripted(), "zulnews_zul", limit=20)["samples"]["zulnews_zul"]
    assert Counter(sample["doc"]["desk"] for sample in samples) == {"crime": 12, "sports": 6, "weather": 2}


def test_a_long_text_is_fitted_and_its_shots_keep_a_word(tmp_path):
    write_table(zulnews(tmp_path) / "data/zul/test.tsv", [["body", "desk"], ["igama " * 900, "crime"]])
    lm = Scripted(tokens=SMOL, window=160)
    results = own_run(tmp_path, lm, "zulnews_zul", num_fewshot=6)
    prompt = lm.seen[0].args[0]
    assert score(results, "zulnews_zul", "truncated") == 1 and 150 < len(lm.tok_encode(prompt)) < 160
    assert len(re.findall(r"Text: \w", prompt)) == 7


def test_translations_are_resampled_together(tmp_path):
    errors = []
    for name, more in ("apart", ""), ("parallel", "parallel: true"):
        lm = Scripted(lambda request: request.doc["category"] if int(request.doc["id"]) % 2 else "")
        results = own_run(zulnews(tmp_path / name, ZULNEWS + more), lm, "zulnews_all_gen")
        errors.append(results["results"]["zulnews_all_gen"]["acc_stderr,none"])
    assert errors[1] / errors[0] == pytest.approx(2**0.5, rel=0.1)


@pytest.mark.parametrize(
    ("task", "options"), [("zulnews_zul_gen", {}), *(("mpesa_swa", {"format": form}) for form in ("spans", "brackets"))]
)
def test_a_grammar_allows_the_gold_answer_and_no_invalid_one(tmp_path, tiny, task, options):
    import llguidance

    from lm_eval_africa.engines.grammar import Vocabulary

    lm = hflm(tiny)
    mpesa(zulnews(tmp_path, ZULNEWS.replace("labels: [crime, sports, weather]\n", ""), ODD_LABELS))
    assert score(own_run(tmp_path, lm, task, options | {"constrain": True}, limit=6), task, "invalid") == 0
    plan, tokens = own_plan(tmp_path, task, **options), Vocabulary(lm.tokenizer).tokens
    for row in plan.documents:
        matcher = llguidance.LLMatcher(tokens, llguidance.grammar_from("gbnf", plan.shape.grammar(row)))
        assert matcher.consume_tokens(tokens.tokenize_str(plan.shape.answer(row))) and matcher.is_accepting()


def test_a_baseline_learns_it_with_no_dev_split(tmp_path):
    results = own_run(mpesa(tmp_path), "africa-baseline", "mpesa_swa_intent", model_args="name=naive_bayes")
    assert score(results, "mpesa_swa_intent", "invalid") == 0 and "3 rows" in str(results["config"]["train_data"])


@pytest.mark.parametrize(("task", "group"), [("zulnews_zul_gen", "zulnews_zul_gen"), ("mpesa_swa", "mpesa_all")])
def test_every_command_takes_it_and_its_runs_outlive_its_files(command, tmp_path, task, group):
    mine = mpesa(zulnews(tmp_path / "mine"))
    found = ["--include_path", mine]
    assert "--- gold answer" in command("preview", task, "--num_fewshot", 2, *found)[1]
    assert command("pairs", task, "--split", "test", "-o", tmp_path / "pairs.jsonl", *found)[0] == 0
    pairs = read_lines(tmp_path / "pairs.jsonl")
    for name, wrong in ("a", 0), ("b", 2):
        outputs = [[pair["id"], "" if place < wrong else pair["target"]] for place, pair in enumerate(pairs)]
        write_table(tmp_path / f"{name}.csv", [["id", "output"], *outputs])
        assert (
            command("score", tmp_path / f"{name}.csv", "--tasks", task, "--output_path", tmp_path / name, *found)[0]
            == 0
        )
    shutil.rmtree(mine)
    [result] = read_run(tmp_path / "a")
    assert result.scores[result.spec.family.primary].value == 1 and str(mine) not in result.path.read_text()
    compared = json.loads(command("compare", tmp_path / "a", tmp_path / "b", "--json", "--metric", "invalid")[1])
    assert compared["tasks"][0]["difference"] == pytest.approx(2 / len(pairs))
    for name in "r.html", "r.md":
        assert command("report", tmp_path / "a", tmp_path / "b", "-o", tmp_path / name)[0] == 0
    assert "100.0" in (tmp_path / "r.md").read_text() and "other data" not in (tmp_path / "r.md").read_text()
    assert command("export", "model-card", tmp_path / "a", "--tasks", group, "-o", tmp_path / "README.md")[0] == 0


def test_a_report_marks_runs_between_which_the_rows_were_edited(command, tmp_path):
    for name, desk in ("a", "crime"), ("b", "sports"):
        write_table(zulnews(tmp_path) / "data/zul/test.tsv", [["body", "desk"], ["story", desk]])
        write_table(tmp_path / f"{name}.csv", [["id", "output"], [0, desk]])
        words = ["--tasks", "zulnews_zul", "--include_path", tmp_path, "--output_path", tmp_path / "runs"]
        assert command("score", tmp_path / f"{name}.csv", *words)[0] == 0
    assert command("report", tmp_path / "runs", "-o", tmp_path / "r.md")[0] == 0
    assert len(set(re.findall(r"data #\w+", (tmp_path / "r.md").read_text()))) == 2


def test_a_grid_finds_it_beside_its_file(command, tiny, tmp_path):
    zulnews(tmp_path / "mine")
    grid = {"model_args": {"pretrained": tiny}, "include_path": "mine", "tasks": ["zulnews_all"], "limit": 3}
    grid |= {"grid": {"prompt": ["default", "labels_last"], "num_fewshot": [0, 1]}, "select_on": "validation"}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    assert "5 cells, 5 runs" in command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "out")[1]
    shutil.rmtree(tmp_path / "mine")
    assert command("report", tmp_path / "out", "-o", tmp_path / "r.html")[0] == 0


def test_the_manuals_example_runs_from_a_wheel_and_is_reported_without_its_files(tmp_path):
    installed = process(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", ROOT)
    assert installed.returncode == 0, installed.stderr
    mine = shutil.copytree(ROOT / "examples/own_data", tmp_path / "examples/own_data")
    page = (ROOT / "docs/own-data.md").read_text()
    for name in "helpdesk.yaml", "wallet.yaml":
        assert (mine / name).read_text().partition("\n")[2] in page
    *with_files, report = re.search(r"```bash\n(.*?)\n```", page, re.DOTALL)[1].replace("\\\n", "").split("\n")
    here = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    assert (
        str(tmp_path) in process(sys.executable, "-c", "import lm_eval_africa as a; print(a.__file__)", **here).stdout
    )
    for line in with_files:
        run = process(*line.split(), **here)
        assert run.returncode == 0, run.stderr
    shutil.rmtree(mine)
    assert process(*report.split(), **here).returncode == 0
    assert "lost/stolen phone" in (tmp_path / "report.html").read_text()


WIDE = """benchmark: wide
shape: classification
files: "{split}.csv"
languages: {zul: {in_files: zu}, xho: {in_files: xh}}
columns: {text: "text_{language}"}
parallel: true
skip_empty: true
"""


@pytest.mark.parametrize("sampler", ["balanced", "random", "nearest"])
def test_a_table_with_a_column_for_each_language_never_shows_a_rows_translation(tmp_path, sampler):
    header = ["text_zu", "text_xh", "label"]
    write_table(tmp_path / "test.csv", [header, ["", "xh 0", "yes"], ["zu 1", "xh 1", "yes"], ["zu 2", "xh 2", "no"]])
    repeats = [["zu 1, anew", "XH 1!", "yes"], ["zu 1", "xh 1, anew", "yes"]]
    write_table(tmp_path / "train.csv", [header, *repeats, ["zu 3", "xh 3", "yes"], ["zu 4", "xh 4", "no"]])
    (tmp_path / "wide.yaml").write_text(WIDE)
    served = own_plan(tmp_path, "wide_zul", shot_language="xho", sampler=sampler)
    assert {row["id"]: row["text"] for row in served.documents} == {"1": "zu 1", "2": "zu 2"}
    assert {shot["text"] for shot in served.shots(2, 1)["1"]} == {"xh 3", "xh 4"}


def test_loose_quoting_takes_one_row_a_line(tmp_path):
    zulnews(tmp_path, ZULNEWS + "quoting: loose")
    (tmp_path / "data/zul/test.tsv").write_text('body\tdesk\n"Goal" he said\tsports\n')
    assert own_plan(tmp_path, "zulnews_zul").documents[0]["text"] == "Goal he said"
    (tmp_path / "data/zul/test.tsv").write_text('body\tdesk\n"Goal\tsports\n\nA "theft"\tcrime\n')
    with pytest.raises(UserError, match="line 2: a quote is not closed"):
        _ = own_plan(tmp_path, "zulnews_zul").documents
