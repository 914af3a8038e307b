"""The answer store, with models in this process."""

import functools
import json
import logging

import lm_eval.models  # noqa: F401  (lm-eval fills its registry only while it is empty)
import pytest
from lm_eval.api.model import LM, CachingLM
from lm_eval.api.registry import model_registry
from lm_eval.evaluator import evaluate as evaluate_directly
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager
from support import (
    FLAN,
    Scripted,
    checkpoint,
    evaluate,
    generations,
    hflm,
    killed,
    log_probabilities,
    news_folder,
    process,
    saved,
    score,
    stored_answers,
)

from lm_eval_africa.files.store import Store
from lm_eval_africa.harness.patching import patched

NEWS, GEN = "masakhanews_sample", "masakhanews_sample_gen"


def test_a_killed_run_resumes_equals_an_unbroken_one_and_is_exported(made_up, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkpoint("ckpt", max_position_embeddings=512)
    words = ["--model", "hf", "--model_args", "pretrained=./ckpt,dtype=bfloat16", "--log_samples"]
    words += ["--include_path", made_up / "benchmarks", "--tasks", "masakhanews_yor,masakhanews_pcm", "--output_path"]
    killed(["lm_eval", *words, "runs"], lambda: stored_answers("runs") > 100)
    kept = stored_answers("runs")
    resumed = process("lm_eval", *words, "runs")
    assert kept < 355 and f"Reused {kept} of 355 answers" in resumed.stderr
    assert [path.name for path in (tmp_path / "runs").iterdir()] == [".__ckpt"]
    assert command("run", *words, "whole")[0] == 0
    assert saved("runs") == saved("whole")
    assert command("report", "runs", "-o", "table.md")[0] == 0 and "| ckpt " in (tmp_path / "table.md").read_text()
    assert command("export", "model-card", "runs", "-o", "ckpt/README.md")[0] == 0


@pytest.fixture(scope="module")
def half_precision(tiny):
    """Where a token's place in its batch shows in its logits."""
    return {"causal": hflm(tiny, dtype="bfloat16", batch_size=2), "t5": hflm(FLAN, dtype="bfloat16", batch_size=4)}


@pytest.mark.parametrize(
    ("model", "task", "options"),
    [
        ("causal", NEWS, {"calibrate": True}),
        ("causal", NEWS, {"sampler": "nearest"}),
        ("causal", "massive_sample_intent", {}),
        ("causal", GEN, {}),
        ("causal", NEWS, {"fast": False}),
        ("causal", GEN, {"fast": False}),
        ("t5", NEWS, {"prompt": "question", "input": "headline"}),
        ("t5", GEN, {"prompt": "question", "input": "headline"}),
    ],
)
def test_an_interrupted_run_goes_on_to_the_same_last_bit(half_precision, tmp_path, model, task, options):
    lm, calls = half_precision[model], []
    arguments = {"num_fewshot": 2, "limit": 24 if "intent" in task else 16, "gen_kwargs": {"max_gen_toks": 3}}

    def run(stop=None, **more):
        def count(*args, **kwargs):
            calls.append(None)
            if len(calls) == stop:
                raise KeyboardInterrupt
            return forward(*args, **kwargs)

        calls.clear()
        forward = lm.model.forward
        with patched(lm.model, forward=functools.wraps(forward)(count)):
            return evaluate(lm, task, options, **arguments, **more)

    whole, needed = run(), len(calls)
    for stop in needed // 2, needed:
        cache = str(tmp_path / f"cache{stop}")
        with pytest.raises(KeyboardInterrupt):
            run(stop, use_cache=cache)
        resumed = run(use_cache=cache)
        assert resumed["samples"] == whole["samples"] and resumed["results"] == whole["results"]
    assert 0 < len(calls) < needed
    assert run(use_cache=cache)["samples"] == whole["samples"] and not calls


def test_a_cache_serves_the_same_weights_anywhere_and_no_others(tiny, tmp_path, caplog):
    def run(folder, **more):
        caplog.clear()
        arguments = {"model_args": {"pretrained": folder}, "device": "cpu"} | more
        return log_probabilities(evaluate("hf", NEWS, **arguments)), "Reused 28 of 28" in caplog.text

    cached = {"use_cache": str(tmp_path / "cache")}
    with patched(logging.getLogger("lm_eval"), propagate=True):
        first = run(checkpoint(tmp_path / "a"), **cached)
        assert run(tiny, batch_size=3, **cached) == (first[0], True)
        other = run(checkpoint(tmp_path / "a", seed=1), **cached)
    assert other == run(str(tmp_path / "a")) and other[0] != first[0]


def test_a_model_object_that_was_trained_on_is_asked_again(tiny, tmp_path):
    lm, tasks = hflm(tiny), TaskManager(include_defaults=False)

    def run():
        return log_probabilities(evaluate_directly(CachingLM(lm, str(tmp_path / "cache.db")), tasks.load([NEWS])))

    before = run()
    with patched(lm.model, forward=None):
        assert run() == before
    lm.model.lm_head.weight.data *= 2
    assert run() != before


def test_an_object_that_cannot_be_told_from_another_gets_its_own_score(tmp_path):
    right, wrong = Scripted(lambda request: request.doc["category"]), Scripted(lambda _: "no idea")
    found = [score(evaluate(lm, GEN, use_cache=str(tmp_path / "cache")), GEN, "acc") for lm in (right, wrong)]
    assert found == [1, 0]


def test_sampled_answers_are_reused_only_under_their_own_seed_and_settings(tiny, tmp_path):
    def run(seed, cap=4):
        sampling = {"do_sample": True, "temperature": 1.0, "max_gen_toks": cap}
        return generations(evaluate(lm, GEN, torch_random_seed=seed, gen_kwargs=sampling, limit=4, use_cache=cache))

    lm, cache = hflm(tiny), str(tmp_path / "cache")
    first = run(1)
    assert run(2) != first != run(1, cap=5)
    with patched(lm.model, forward=None):
        assert run(1) == first


class Plain(LM):
    """A user's own back end, which knows nothing of caches."""

    asked, fails_after = [], None
    loglikelihood = loglikelihood_rolling = None

    def __init__(self, batch_size=4):
        super().__init__()
        self.batch_size = batch_size

    def generate_until(self, requests):
        for request in requests:
            if len(Plain.asked) == Plain.fails_after:
                raise MemoryError
            Plain.asked.append(request.doc_id)
        return [f"{request.doc.get('category')} \ud83d" for request in requests]


model_registry.register("plain", target=Plain)


@pytest.fixture
def tracked(tmp_path):
    """Runs `Plain` into one output folder, and gives the function that saves the run."""

    def run(tasks=(GEN,), fails_after=None, **arguments):
        Plain.asked, Plain.fails_after = [], fails_after
        tracker = EvaluationTracker(output_path=str(tmp_path))
        results = evaluate("plain", list(tasks), evaluation_tracker=tracker, **arguments)
        samples = results.pop("samples")

        def save(names=tuple(samples)):
            tracker.save_results_aggregated(results, samples)
            for name in names:
                tracker.save_results_samples(name, samples[name])

        return save

    return run


def test_any_back_end_loses_at_most_a_batch(tracked, tmp_path):
    with pytest.raises(MemoryError):
        tracked(fails_after=22)
    assert stored_answers(tmp_path) == 20
    tracked()()
    # Five are asked again, since nothing shows that this is still the same model.
    assert len(Plain.asked) == 8 + 5 and not list(tmp_path.glob(".answers*"))
    assert saved(tmp_path)[1][f"samples_{GEN}"][0]["resps"][0][0].endswith(" \ufffd")


def test_answers_go_only_once_their_own_run_is_saved_whole(tracked, tmp_path):
    with pytest.raises(MemoryError):
        tracked(["massive_sample"], fails_after=8)
    save = tracked()
    save(names=[])
    assert stored_answers(tmp_path) == 8 + 28
    save()
    assert stored_answers(tmp_path) == 8


def test_a_changed_command_still_reuses_what_a_stopped_one_kept(tracked, tmp_path):
    with pytest.raises(MemoryError):
        tracked([GEN, "massive_sample"], fails_after=30)
    tracked(limit=20)
    assert len(Plain.asked) == 5


def test_other_tasks_keep_lm_evals_own_cache(tmp_path):
    import datasets

    rows = datasets.DatasetDict(test=datasets.Dataset.from_list([{"q": "a"}, {"q": "b"}]))
    other = {"task": "other", "custom_dataset": lambda **_: rows, "test_split": "test"}
    other |= {"doc_to_text": "q", "doc_to_target": "q"}
    manager = TaskManager(include_defaults=False)
    for expected in 2, 0:
        lm = Scripted(lambda _: "sports")
        evaluate(lm, [other, GEN], use_cache=str(tmp_path / "cache"), task_manager=manager)
        assert len(lm.seen) == 28 + expected


def test_a_baseline_is_not_served_answers_learnt_from_other_rows(tmp_path):
    def run(**more):
        return log_probabilities(evaluate("africa-baseline", "masakhanews_swa", {"data_dir": tmp_path}, **more))

    train = news_folder(tmp_path) / "swa/train.tsv"
    first = run(use_cache=str(tmp_path / "cache"))
    train.write_text(train.read_text().replace(" the ", " a "))
    assert run(use_cache=str(tmp_path / "cache")) == run() != first


def test_a_damaged_store_is_set_aside(tmp_path):
    (tmp_path / "answers.db").write_bytes(b"not a database" * 100)
    store = Store(tmp_path / "answers.db")
    assert store.find([b"key"]) == {}
    store.add([(b"key", b"answer")])
    assert store.find([b"key", b"other"]) == {b"key": b"answer"}


def test_a_store_that_cannot_be_written_does_not_end_the_run(tmp_path):
    words = ["--model", "africa-baseline", "--tasks", NEWS, "--use_cache", tmp_path / "cache"]
    (tmp_path / "cache_africa.db").mkdir()
    run = process("lm_eval", *words)
    assert run.returncode == 0 and "Cannot keep answers" in run.stderr and "weighted_f1" in run.stdout


def test_a_model_path_that_is_too_long_for_a_folder_is_saved(command, tmp_path):
    path = checkpoint(tmp_path / ("a" * 140) / ("b" * 140))
    words = ["--model_args", f"pretrained={path}", "--tasks", NEWS, "--limit", 2, "--log_samples"]
    assert command("run", *words, "--output_path", tmp_path / "runs")[0] == 0
    [results] = (tmp_path / "runs").rglob("results_*")
    assert json.loads(results.read_text())["model_name"] == path


def test_the_table_is_printed_whatever_the_encoding_of_standard_output():
    words = ["--model", "africa-baseline", "--tasks", NEWS]
    run = process("lm_eval", *words, env={"PYTHONIOENCODING": "cp1252"}, encoding="utf-8", errors="replace")
    assert run.returncode == 0 and "↑" in run.stdout
