"""Holding the fast path against lm-eval's own."""

import json

from lm_eval.tasks import TaskManager
from support import evaluate, generations

from lm_eval_africa.harness.patching import patched

NEWS = "masakhanews_sample"
SHORT = {"gen_kwargs": {"max_gen_toks": 6}}


def never(*_, **__):
    raise AssertionError("took lm-eval's path")


def assert_same_scores(found, expected, tolerance=1e-3):
    """Where either has pruned a label, it holds a bound that the other's score does not pass."""
    for task, rows in found["samples"].items():
        for row, other in zip(rows, expected["samples"][task], strict=True):
            pairs = zip(row["filtered_resps"], other["filtered_resps"], strict=True)
            for place, ((number, _), (wanted, _)) in enumerate(pairs):
                assert number >= wanted - tolerance or place in other["pruned"]
                assert number <= wanted + tolerance or place in row["pruned"]
            assert row["prediction"] == other["prediction"] or tolerance > 1e-3


def assert_same(lm, ranked=NEWS, written=f"{NEWS}_gen", options=None, shared=True, tolerance=1e-3, **arguments):
    arguments = {"limit": 3, "num_fewshot": 1} | arguments
    watch = {"_model_call": never, "_model_generate": never}
    for task in filter(None, (ranked, written)):
        slow = evaluate(lm, task, {**(options or {}), "fast": False}, **arguments)
        with patched(lm, **(watch if shared else {})):
            fast = evaluate(lm, task, options, **arguments)
        if task == ranked:
            assert_same_scores(fast, slow, tolerance)
        else:
            assert generations(fast) == generations(slow)


def quiz(folder, lm, options, **arguments):
    """Runs a multiple-choice task that is not one of ours. Its last question is a long one."""
    questions = [f"Which of these is number {number}?" for number in range(5)] + ["Is it long? " * 400]
    choices = ["the first", "the first of all", "two", "a third one, which has many words", "two"]
    rows = [{"question": text, "choices": choices, "gold": place % 4} for place, text in enumerate(questions)]
    (folder / "quiz.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config = {"task": "quiz", "dataset_path": "json", "test_split": "test", "output_type": "multiple_choice"}
    config |= {"doc_to_text": "question", "doc_to_choice": "choices", "doc_to_target": "gold"}
    config["dataset_kwargs"] = {"data_files": {"test": str(folder / "quiz.jsonl")}, "cache_dir": str(folder / "cache")}
    (folder / "quiz.yaml").write_text(json.dumps(config))
    manager = TaskManager(include_path=str(folder), include_defaults=False)
    return evaluate(lm, "quiz", options, task_manager=manager, **arguments)
