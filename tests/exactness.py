"""Holding the fast path against lm-eval's own."""

import pytest
from support import evaluate, generations, log_probabilities

from lm_eval_africa.harness.patching import patched

NEWS = "masakhanews_sample"
SHORT = {"gen_kwargs": {"max_gen_toks": 6}}


def never(*_, **__):
    raise AssertionError("took lm-eval's path")


def assert_same(lm, ranked=NEWS, written=f"{NEWS}_gen", options=None, shared=True, tolerance=1e-3, **arguments):
    arguments = {"limit": 3, "num_fewshot": 1} | arguments
    watch = {"_model_call": never, "_model_generate": never}
    for task in filter(None, (ranked, written)):
        slow = evaluate(lm, task, {**(options or {}), "fast": False}, **arguments)
        with patched(lm, **(watch if shared else {})):
            fast = evaluate(lm, task, options, **arguments)
        if task == ranked:
            assert log_probabilities(fast) == pytest.approx(log_probabilities(slow), abs=tolerance)
        else:
            assert generations(fast) == generations(slow)
