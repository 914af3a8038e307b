"""Real vLLM, in this process."""

import importlib.util
from types import SimpleNamespace

import pytest
from support import SMOL, evaluate, generations, log_probabilities, score

from lm_eval_africa.harness.contract import verify
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.catalog import families

pytestmark = [
    pytest.mark.vllm,
    pytest.mark.skipif(not importlib.util.find_spec("vllm"), reason="needs vLLM: run `make test-vllm`"),
]
SHORT = {"gen_kwargs": {"max_gen_toks": 6}}


@pytest.fixture(scope="module")
def engine():
    from lm_eval.models import vllm_causallms

    verify(vllm_causallms)
    return vllm_causallms.VLLM(
        SMOL, dtype="float32", max_model_len=1024, enforce_eager=True, block_size=32, batch_size=1
    )


@pytest.mark.parametrize("family", families())
@pytest.mark.parametrize("chat", [False, True])
def test_each_family_agrees_with_transformers_on_real_rows(data, engine, smol, family, chat):
    task = families()[family].task("pcm" if "news" in family else "sw-KE")
    options = {"max_words": 20} if "news" in family else {}
    arguments = {"limit": 1 if "intent" in family else 2, "apply_chat_template": chat, **SHORT}
    ours, theirs = (evaluate(lm, task, options, **arguments) for lm in (engine, smol))
    if families()[family].ranks:
        assert log_probabilities(ours) == pytest.approx(log_probabilities(theirs), abs=1e-3)
    else:
        assert generations(ours) == generations(theirs)


def test_the_fast_path_agrees_with_lm_evals_at_the_edge_of_the_window(data, engine):
    with patched(engine, _max_length=384):
        for task, read in ("masakhanews_amh", log_probabilities), ("masakhanews_amh_gen", generations):
            fast, slow = (evaluate(engine, task, {"fast": on}, limit=1, **SHORT) for on in (True, False))
            assert score(fast, task, "truncated") == 1
            assert read(fast) == (pytest.approx(read(slow), abs=1e-3) if read is log_probabilities else read(slow))


def test_the_engine_gets_all_the_work_at_once_whatever_the_batch_size(engine):
    sizes, own = [], engine.model.generate
    with patched(engine.model, generate=lambda prompts, **rest: sizes.append(len(prompts)) or own(prompts, **rest)):
        evaluate(engine, ["masakhanews_sample", "masakhanews_sample_gen"], limit=5, **SHORT)
    assert len(sizes) == 2 and min(sizes) >= 5


@pytest.mark.parametrize("form", ["tags", "brackets"])
def test_constrain_leaves_no_answer_invalid_and_can_be_cached(data, engine, tmp_path, form):
    tasks = ["massive_am-ET", "massive_ja-JP", "masakhanews_sample_gen"]
    arguments = {"options": {"constrain": True, "format": form, "prompt": "question"}, "limit": 2}
    with patched(engine, cache_hook=engine.cache_hook):
        first = evaluate(engine, tasks, use_cache=str(tmp_path / "cache"), **arguments)
        with patched(engine.model, generate=None):
            again = evaluate(engine, tasks, use_cache=str(tmp_path / "cache"), **arguments)
    assert [score(first, task, "invalid") for task in tasks] == [0, 0, 0]
    assert generations(again) == generations(first)


def test_data_parallel_engines_are_built_once_for_each_kind_of_request(engine, monkeypatch):
    """lm-eval's own Ray code runs, with Ray and the replicas replaced by calls of the one engine."""
    import sys

    from lm_eval.models import vllm_causallms

    replicas = []

    def replica(**_):
        def generate(prompts, **rest):
            replicas.append({tuple(prompt["prompt_token_ids"]) for prompt in prompts})
            return engine.model.generate(prompts, **rest)

        return SimpleNamespace(generate=generate)

    ray = SimpleNamespace(remote=lambda **_: lambda run: SimpleNamespace(remote=run), get=list, shutdown=lambda: None)
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setattr(vllm_causallms, "LLM", replica)
    monkeypatch.setattr("lm_eval_africa.engines.vllm.TOKENS_PER_CALL", 1)
    arguments = {"options": {"prompt": "question"}, "limit": 3, "apply_chat_template": True, **SHORT}
    for task, read in ("masakhanews_sample", log_probabilities), ("masakhanews_sample_gen", generations):
        alone = evaluate(engine, task, **arguments)
        replicas.clear()
        with patched(engine, data_parallel_size=2):
            shared = evaluate(engine, task, **arguments)
        assert read(shared) == (pytest.approx(read(alone), abs=1e-3) if read is log_probabilities else read(alone))
        documents = [{prompt[:45] for prompt in prompts if len(prompt) > 1} for prompts in replicas]
        assert [len(found) for found in documents] == [2, 1]
