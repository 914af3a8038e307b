"""The tidy table and the DataFrames, with lm-eval's other tasks."""

import json

import pandas as pd
import pytest
from support import erring, noisy, save

import lm_eval_africa
from lm_eval_africa.errors import UserError
from lm_eval_africa.results import parallel
from lm_eval_africa.results.finding import results_files

GROUP = "masakhanews_all_gen"


def stored(run):
    return json.loads(results_files(run)[-1].read_text())["results"]


def test_every_form_has_the_results_files_numbers(made_up, command, tmp_path):
    runs = {name: save(tmp_path / name, erring(0.6, name), [GROUP], {"name": name}, limit=12) for name in "ab"}
    frame = lm_eval_africa.scores(str(runs["a"]), runs["b"], means=True)
    for row in frame.itertuples():
        numbers = stored(runs[row.system])[row.task.replace("mean", "all")]
        assert (row.value, row.stderr) == (numbers[f"{row.metric},none"], numbers[f"{row.metric}_stderr,none"])
        assert row.ci_low <= row.value <= row.ci_high and row.partial and (row.split, row.shots) == ("test", 0)
    tasks = lm_eval_africa.scores(runs.values())
    assert (len(frame), len(tasks), set(tasks.rows)) == (2 * 19 * 4, 2 * 16 * 4, {12})
    for name in "t.csv", "t.json":
        assert command("report", *runs.values(), "-o", tmp_path / name)[0] == 0
    from_csv = pd.read_csv(tmp_path / "t.csv")
    for found in from_csv, pd.DataFrame(json.loads((tmp_path / "t.json").read_text())):
        pd.testing.assert_frame_equal(found.iloc[:, :14], tasks.iloc[:, :14])


def test_a_system_is_its_name_unless_that_is_ambiguous(tmp_path):
    for name, shots in ("a", 0), ("b", 0), ("b", 2):
        save(tmp_path, noisy(3), ["massive_sample"], {"name": name}, shots)
    frame = lm_eval_africa.scores(tmp_path).query("primary")
    assert list(zip(frame.system, frame.model, strict=True)) == [("a", "a"), ("b (0-shot)", "b"), ("b (2-shot)", "b")]


def test_the_examples_add_up_to_the_scores(tmp_path):
    tasks = {"masakhanews_sample": "acc", "masakhanews_sample_gen": "acc", "massive_sample": "exact_match"}
    run = save(tmp_path, erring(0.5), list(tasks))
    frame = lm_eval_africa.examples(run)
    for task, rows in frame.groupby("task"):
        assert rows.right.mean() == (rows.gold == rows.prediction).mean() == stored(run)[task][f"{tasks[task]},none"]
        assert (rows.cause != "").mean() == stored(run)[task]["invalid,none"] and rows.id.is_unique
    assert "Hm." in set(frame.output) and len(frame.label_scores.dropna().iloc[0]) == 7


def test_compare_gives_the_commands_figures(command, tmp_path):
    runs = [save(tmp_path / str(every), noisy(every), ["massive_sample"]) for every in (2, 3, 9)]
    frame = lm_eval_africa.compare(*runs, metric="slot_f1")
    pairs = json.loads(command("compare", *runs, "--json", "--metric", "slot_f1")[1])["pairs"]
    assert list(frame[~frame.overall].p_holm) == [pair["tasks"][0]["p_holm"] for pair in pairs]
    assert list(frame.run_b.unique()) == list(map(str, runs[1:]))


@pytest.mark.parametrize("runs", [[], [{"results": {}}], ["/no/run"]])
def test_what_is_no_run_is_refused(runs):
    with pytest.raises(UserError, match="--output_path"):
        lm_eval_africa.scores(*runs)


def test_several_processes_give_the_same_page(made_up, command, tmp_path, monkeypatch):
    run = save(tmp_path / "run", erring(0.5), ["massive_africa", "masakhanews_lin_gen"], limit=20)
    command("report", run, "-o", tmp_path / "one.html")
    monkeypatch.setattr(parallel, "_WORTH_PROCESSES_BYTES", 0)
    command("report", run, "-o", tmp_path / "several.html")
    assert (tmp_path / "one.html").read_text() == (tmp_path / "several.html").read_text()
    max(run.rglob("samples_*")).write_text("{")
    assert "line 1: not a whole sample" in command("report", run, "-o", tmp_path / "several.html")[2]


def test_a_users_group_and_a_comparison_keep_the_marks_of_their_tasks(made_up, command, tmp_path):
    group = {"group": "mine", "task": ["masakhanews_lin_gen"], "aggregate_metric_list": [{"metric": "acc"}]}
    (tmp_path / "mine.yaml").write_text(json.dumps(group))
    run = save(tmp_path / "run", noisy(3), ["mine"], {"split": "validation"}, include_path=str(tmp_path))
    assert list(lm_eval_africa.scores(run, means=True).query("task == 'mine'").marks) == ["validation"]
    assert "mine (acc %, 0-shot, validation)" in command("report", run)[1]
    assert f"B: {run} [validation]" in command("compare", run, run)[1]
    assert command("score", run, "--output_path", tmp_path / "again")[0] == 0 and "mine" not in stored(
        tmp_path / "again"
    )


def test_a_file_of_an_early_lm_eval_is_passed_over(tmp_path):
    early = {"results": {"old": {"acc,none": 0.5}}, "configs": {"old": {"metadata": None}}}
    (save(tmp_path, noisy(3), ["massive_sample"]) / "results.json").write_text(json.dumps(early))
    assert set(lm_eval_africa.scores(tmp_path).task) == {"massive_sample"}


@pytest.fixture
def with_others(command, tiny, tmp_path, monkeypatch):
    """Runs of a choice task, whose accuracy is a mean, and of one whose perplexity is neither a mean nor a share."""
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    rows = [{"q": f"{number} and one is", "a": number % 2, "word": " two"} for number in range(12)]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    source = {"data_files": {"test": str(tmp_path / "rows.json")}, "cache_dir": str(tmp_path / "cache")}
    shared = {"dataset_path": "json", "dataset_kwargs": source, "test_split": "test", "doc_to_text": "q"}
    tasks = {
        "parity": {"output_type": "multiple_choice", "doc_to_choice": ["odd", "even"], "doc_to_target": "a"},
        "surprise": {
            "output_type": "loglikelihood",
            "doc_to_target": "word",
            "metric_list": [{"metric": "perplexity"}],
        },
    }
    for name, config in tasks.items():
        (tmp_path / f"{name}.yaml").write_text(json.dumps({"task": name} | shared | config))

    def run(folder, names, *more):
        words = ["--model_args", f"pretrained={tiny}", "--device", "cpu", "--tasks", names, "--include_path", tmp_path]
        assert command("run", *words, "--log_samples", "--output_path", tmp_path / folder, *more)[0] == 0
        return tmp_path / folder

    return run


def test_other_tasks_are_shown_and_compared(with_others, command, tmp_path):
    a = with_others("a", "masakhanews_sample,parity,surprise")
    b = with_others("b", "parity,surprise", "--num_fewshot", 1)
    accuracy, perplexity = stored(a)["parity"]["acc,none"], stored(a)["surprise"]["perplexity,none"]
    frame = lm_eval_africa.scores(a).set_index(["task", "metric"])
    assert (frame.value["parity", "acc"], frame.value["surprise", "perplexity"]) == (accuracy, perplexity)
    assert frame.system.nunique() == 1
    for name in "r.md", "r.tex", "r.html":
        assert command("report", a, b, "-o", tmp_path / name)[0] == 0
        assert all(
            part in (tmp_path / name).read_text() for part in ("1-shot", f"{100 * accuracy:.1f}", f"{perplexity:.3f}")
        )
    assert "parity (acc %, 1-shot)" in command("report", b)[1]
    found = json.loads(command("compare", a, b, "--json")[1])
    assert [(row["task"], row["a"], row["b"]) for row in found["tasks"]] == [
        ("parity", accuracy, stored(b)["parity"]["acc,none"])
    ]
    assert (
        found["left_out"] == ["masakhanews_sample", "surprise"] and "shots of parity" in found["settings_that_differ"]
    )
    assert command("score", a, "--output_path", tmp_path / "again", "--name", "mine")[0] == 0
    assert set(lm_eval_africa.scores(a, tmp_path / "again").system) == {"mine"}
    assert "results_" not in command("report", a, b)[1]
    assert command("compare", tmp_path / "again", b)[0] == 0
