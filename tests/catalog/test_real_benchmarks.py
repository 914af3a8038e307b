"""InjongoIntent, SIB-200, AfriSenti and NollySenti, on their real rows."""

import csv
import json
import re
from itertools import pairwise

import llguidance
import pandas as pd
import pytest
from support import CATALOG, Scripted, evaluate, plan, read_lines, save, score, signature

from lm_eval_africa.documents import wording
from lm_eval_africa.errors import UserError
from lm_eval_africa.results.runs import read_run
from lm_eval_africa.shapes.choosing import shape_of
from lm_eval_africa.shapes.shape import INVALID

TEST_ROWS = {"injongo": 15 * 640 + 638 + 622, "sib200": 59 * 204, "afrisenti": 34_307, "nollysenti": 5 * 500}
REPLY_TASKS = {"sib200": "sib200_eng_Latn_gen", "afrisenti": "afrisenti_hau_gen"}
SAMPLERS = ["balanced", "random", "nearest"]


def plans(family, **options):
    found = CATALOG.families[family]
    return [plan(found.task(code), **options) for code in found.benchmark.codes]


def test_the_reference_outputs_get_the_reference_scores(reference, command, tmp_path):
    for task, expected in json.loads((reference / "expected/sibling_scores.json").read_text()).items():
        words = [reference / f"expected/{task}.jsonl", "--tasks", task, "--output_path", tmp_path / task]
        assert command("score", *words)[0] == 0
        [result] = read_run(tmp_path / task)
        assert {metric: result.scores[metric].value for metric in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("family", "options"),
    [("injongo", {}), ("injongo", {"format": "brackets"}), *((f"{name}_gen", {}) for name in list(TEST_ROWS)[1:])],
)
def test_every_gold_answer_is_right_and_in_its_grammar(data, family, options):
    served = plans(family, **options)
    assert all(one.is_benchmark for one in served)
    assert sum(len(one.documents) for one in served) == TEST_ROWS[served[0].spec.benchmark.name]
    for one in served:
        shape, rows = one.shape, one.documents if family == "injongo" else one.documents[:20]
        for row in rows:
            values = shape.values(row, shape.read(row, shape.answer(row)))
            assert values.get("exact_match", values.get("acc")) == 1 and not values["invalid"]
        # A grammar takes milliseconds to compile, so of the plain rows only some are tried.
        for row in rows[:20] + [row for row in rows if re.search(r"[\[\]:\n\\]", row.get("utt", ""))]:
            assert is_in_grammar(shape, row) or (options and has_overlap(row))


def is_in_grammar(shape, row):
    tokens = llguidance.LLTokenizer("byte")
    matcher = llguidance.LLMatcher(tokens, llguidance.grammar_from("gbnf", shape.grammar(row)), log_level=0)
    return matcher.consume_tokens(tokens.tokenize_str(shape.answer(row))) and matcher.is_accepting()


def has_overlap(row):
    return any(later[1] < earlier[2] for earlier, later in pairwise(json.loads(row["spans"])))


@pytest.mark.parametrize("code", ["kin", "lin", "sot", "wol"])
def test_brackets_hold_the_rows_that_look_like_a_list_or_like_tags(data, code):
    served = plan(f"injongo_{code}", format="brackets")
    assert len(served.rows(code, "train") + served.rows(code, "validation")) == 2240 + 320


def test_tags_are_refused_in_every_language_of_injongo(data):
    for served in plans("injongo", format="tags"):
        with pytest.raises(UserError, match=r"test\.jsonl, line \d+: the format tags cannot hold"):
            _ = served.documents


def test_tables_are_read_as_pandas_reads_them(data):
    for served in plans("afrisenti") + plans("nollysenti"):
        benchmark, code = served.spec.benchmark, served.spec.language
        for split in benchmark.splits_of(code):
            path = data / benchmark.name / benchmark.file_names(benchmark.short_files, code, split)[0]
            texts = pd.read_csv(path, sep="\t", keep_default_na=False)[benchmark.columns_by_code[code].text]
            assert {row["id"]: row["text"] for row in served.rows(code, split)} == {
                str(number): text for number, text in texts.items() if text
            }


def test_real_replies_are_read_as_they_are_labelled(reference):
    shapes = {name: shape_of(CATALOG.tasks[task]) for name, task in REPLY_TASKS.items()}
    rows = [row for row in read_lines(reference / "cases/real_answers.jsonl") if row["benchmark"] != "masakhanews"]
    for name, shape in shapes.items():
        pairs = [
            (shape.read_label(row["output"]), row["answer"] or INVALID) for row in rows if row["benchmark"] == name
        ]
        wrong = [found for found, labelled in pairs if found != labelled]
        assert len(wrong) <= 0.05 * len(pairs) and len(wrong) - wrong.count(INVALID) <= 0.02 * len(pairs) and pairs


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_no_shot_is_the_row_that_is_scored(data, sampler):
    cases = [("injongo_eng", "test"), ("afrisenti_pcm", "test"), ("afrisenti_twi", "test"), ("afrisenti_orm", "test")]
    for task, split in [*cases, ("afrisenti_orm", "validation"), ("afrisenti_tir", "validation")]:
        served = plan(task, sampler=sampler, split=split)
        shots = served.shots(30, 1)
        for row in served.documents:
            shown = [wording("".join(served.shape.parts(shot))) for shot in shots[row["id"]]]
            assert len(set(shown)) == 30 and wording("".join(served.shape.parts(row))) not in shown


@pytest.mark.parametrize(("scored", "shown"), [("ibo", "eng"), ("twi", "eng"), ("eng", "ibo"), ("eng", "amh")])
def test_no_shot_is_an_english_rows_original_or_its_translation(data, scored, shown):
    served = plan(f"injongo_{scored}", shot_language=shown, sampler="nearest")
    shots = served.shots(5, 1)
    for row in served.documents:
        originals = {shot.get("original", shot["utt"]).strip() for shot in shots[row["id"]]}
        assert row.get("original", row["utt"]).strip() not in originals


def test_english_injongo_is_not_trained_on_its_test_rows(data, command, tmp_path):
    assert command("pairs", "injongo_eng", "-o", tmp_path / "pairs.jsonl")[0] == 0
    assert 1100 < len(read_lines(tmp_path / "pairs.jsonl")) <= 1779 - 622
    with pytest.raises(UserError, match="InjongoIntent has no validation split in eng"):
        _ = plan("injongo_eng", split="validation").documents


@pytest.mark.parametrize(("scored", "shown"), [("eng", "yor"), ("eng", "pcm"), ("yor", "eng"), ("hau", "yor")])
def test_no_shot_is_a_translation_of_the_review(data, scored, shown):
    english = plan("nollysenti_eng")
    tested = {row["text"] for row in english.documents}
    repeats = [int(row["id"]) for row in english.rows("eng", "train") if row["text"] in tested]
    # The Pidgin train file has the first 200 English rows, then 160 from row 450 on.
    ids = {str(number) for number in repeats if shown != "pcm" or number < 200}
    ids |= {str(number - 250) for number in repeats if shown == "pcm" and 450 <= number < 610}
    for sampler, count in ("nearest", 5), ("random", 300):
        shots = plan(f"nollysenti_{scored}", shot_language=shown, sampler=sampler).shots(count, 1)
        assert ids and ids.isdisjoint(shot["id"] for chosen in shots.values() for shot in chosen)


def test_the_signature_says_when_shots_are_validation_rows(data):
    results = evaluate(Scripted(), ["afrisenti_tir", "afrisenti_tso"], limit=1, num_fewshot=2)
    assert "shot_split:validation" in signature(results, "afrisenti_tir")
    assert "shot_split" not in signature(results, "afrisenti_tso")


@pytest.mark.parametrize(
    ("group", "task"), [("sib200_africa", "sib200_fon_Latn"), ("nollysenti_all", "nollysenti_ibo")]
)
def test_translations_do_not_shrink_a_groups_error(data, group, task):
    def rank(request):
        return float(int(request.doc["id"]) % 3 > 0 and request.args[1].strip() == request.doc["category"])

    results = evaluate(Scripted(rank=rank), group, limit=60)["results"]
    assert results[group]["acc_stderr,none"] == pytest.approx(results[task]["acc_stderr,none"]) != 0


def test_a_baseline_never_learns_the_rows_that_it_is_scored_on(data):
    results = evaluate("africa-baseline", ["afrisenti_tir", "injongo_eng_intent"], model_args="name=naive_bayes")
    assert score(results, "afrisenti_tir", "weighted_f1") > 0.3 < score(results, "injongo_eng_intent", "weighted_f1")
    with pytest.raises(UserError, match="tir has no train split"):
        evaluate("africa-baseline", "afrisenti_tir", {"split": "validation"}, model_args="name=naive_bayes")


def test_the_boards_files_have_its_columns_and_its_average(data, command, tmp_path):
    def write(request):
        row = request.doc
        return row["category"] if row["language"][:3] not in ("eng", "por", "taq") else ""

    run = save(tmp_path / "run", Scripted(write), ["sib200_all_gen", "nollysenti_all_gen"])
    status, _, errors = command("export", "afrobench", run, "-o", tmp_path / "board.csv")
    assert status == 2 and "Give -o a folder" in errors
    status, _, errors = command("export", "afrobench", run, "-o", tmp_path / "board")
    assert status == 0 and "sib200.csv, whose cells hold acc" in errors
    [topics], [reviews] = (
        list(csv.DictReader((tmp_path / f"board/{name}.csv").read_text().splitlines()))
        for name in ("sib200", "nollysenti")
    )
    assert list(reviews) == ["model", "prompt", "eng", "hau", "ibo", "pcm", "yor", "avg_score"]
    assert list(topics)[2:5] == ["eng", "fra", "aeb"] and len(topics) == 58 and "taq" not in topics
    assert (topics["swa"], topics["por"], topics["avg_score"], reviews["avg_score"]) == (
        "100.0",
        "0.0",
        "98.1",
        "100.0",
    )
    assert command("report", run, "-o", tmp_path / "report.html")[0] == 0
    assert (tmp_path / "report.html").read_text().count("Another protocol than ours, published in AfroBench") == 2
