"""Real vLLM, in this process."""

import csv
import importlib.util
import json
import pickle
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from exactness import assert_same_scores, quiz
from own import mpesa, own_run
from support import (
    CATALOG,
    REAL_TASKS,
    SMOL,
    TOPICS,
    checkpoint,
    evaluate,
    generations,
    killed,
    log_probabilities,
    process,
    saved,
    score,
    stored_answers,
    tiny_model,
)

from lm_eval_africa.harness.backends.view import view
from lm_eval_africa.harness.patches.contract import verify
from lm_eval_africa.harness.patching import patched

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


@pytest.mark.parametrize(("task", "chat"), REAL_TASKS)
def test_each_family_agrees_with_transformers_on_real_rows(data, engine, smol, task, chat):
    options = {"max_words": 20} if "news" in task else {}
    arguments = {"limit": 1 if "intent" in task else 2, "apply_chat_template": chat, **SHORT}
    ours, theirs = (evaluate(lm, task, options, **arguments) for lm in (engine, smol))
    if CATALOG.tasks[task].family.ranks:
        assert_same_scores(ours, theirs)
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


@pytest.mark.parametrize("form", ["tags", "brackets", "spans"])
def test_constrain_leaves_no_answer_invalid_and_can_be_cached(data, engine, tmp_path, form):
    tasks = ["massive_am-ET", "massive_ja-JP", "masakhanews_sample_gen"]
    arguments = {"options": {"constrain": True, "format": form, "prompt": "question"}, "limit": 2}
    with patched(engine, cache_hook=engine.cache_hook):
        first = evaluate(engine, tasks, use_cache=str(tmp_path / "cache"), **arguments)
        with patched(engine.model, generate=None):
            again = evaluate(engine, tasks, use_cache=str(tmp_path / "cache"), **arguments)
    assert [score(first, task, "invalid") for task in tasks] == [0, 0, 0]
    assert generations(again) == generations(first)


@pytest.mark.parametrize("form", ["spans", "brackets"])
def test_constrain_works_for_spans_inside_words(engine, tmp_path, form):
    results = own_run(mpesa(tmp_path), engine, "mpesa_swa", {"constrain": True, "format": form}, limit=2)
    assert score(results, "mpesa_swa", "invalid") == 0


@pytest.fixture
def replicas(engine, monkeypatch):
    """lm-eval's own Ray code runs, with Ray and the replicas replaced by calls of the one engine.

    Gives the prompts of each replica that was built.
    """
    from lm_eval.models import vllm_causallms

    built = []

    def replica(**_):
        own_engine, asked = SimpleNamespace(step=engine.model.llm_engine.step), set()
        built.append(asked)

        def generate(prompts, **rest):
            asked.update(tuple(prompt["prompt_token_ids"]) for prompt in prompts)
            with patched(engine.model.llm_engine, step=own_engine.step):
                return engine.model.generate(prompts, **rest)

        return SimpleNamespace(generate=generate, llm_engine=own_engine)

    def remote(run):
        """What goes to a worker, and what comes back, is pickled."""
        return SimpleNamespace(remote=lambda *given: sent(run(*sent(given))))

    def sent(value):
        return pickle.loads(pickle.dumps(value))

    ray = SimpleNamespace(remote=lambda **_: remote, get=list, shutdown=lambda: None)
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setattr(vllm_causallms, "LLM", replica)
    return built


def test_data_parallel_engines_are_built_once_for_each_kind_of_request(engine, replicas, monkeypatch):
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


@pytest.mark.parametrize(
    ("task", "fast", "parallel"),
    [
        ("masakhanews_sample", True, 1),
        ("masakhanews_sample", False, 1),
        ("masakhanews_sample_gen", True, 1),
        ("masakhanews_sample", True, 2),
        ("masakhanews_sample_gen", True, 2),
    ],
)
def test_answers_are_kept_while_the_engine_still_works(engine, replicas, tmp_path, task, fast, parallel):
    asked, generate = [], engine.model.generate

    def run(**more):
        options = {"prompt": "question", "input": "headline", "fast": fast}
        arguments = {"limit": 4, "apply_chat_template": True, **SHORT} | more
        with patched(engine, data_parallel_size=parallel, batch_size="auto"):
            return evaluate(engine, task, options, **arguments)

    def stop_before_the_last(prompts, sampling_params, **rest):
        if parallel == 1 or len(replicas) == 2:
            counted(prompts[:-1], sampling_params=sampling_params[:-1], **rest)
            raise KeyboardInterrupt
        return counted(prompts, sampling_params=sampling_params, **rest)

    def counted(prompts, **rest):
        asked.extend(prompts)
        return generate(prompts, **rest)

    whole, cache = run(), str(tmp_path / "cache")
    replicas.clear()
    with patched(engine.model, generate=stop_before_the_last), pytest.raises(KeyboardInterrupt):
        run(use_cache=cache)
    before = len(asked)
    with patched(engine.model, generate=counted):
        resumed = run(use_cache=cache)
    assert 0 < len(asked) - before < before
    if task.endswith("_gen"):
        assert generations(resumed) == generations(whole)
    else:
        assert log_probabilities(resumed) == pytest.approx(log_probabilities(whole), abs=1e-3)


def test_an_engine_that_was_interrupted_serves_the_next_run(engine):
    def interrupt():
        raise KeyboardInterrupt

    whole = evaluate(engine, "masakhanews_sample_gen", limit=2, **SHORT)
    with patched(engine.model.llm_engine, step=interrupt), pytest.raises(KeyboardInterrupt):
        evaluate(engine, "massive_sample", limit=3, **SHORT)
    assert generations(evaluate(engine, "masakhanews_sample_gen", limit=2, **SHORT)) == generations(whole)


def test_a_killed_run_resumes_equals_an_unbroken_one_and_is_exported(data, tmp_path):
    checkpoint(tmp_path / "ckpt", head_dim=32, max_position_embeddings=512)
    model_args = "pretrained=./ckpt,dtype=float32,enforce_eager=True,block_size=32,max_num_seqs=8"
    words = ["lm_eval", "--model", "vllm", "--model_args", model_args, "--tasks", "masakhanews_yor,masakhanews_pcm"]
    words += ["--log_samples", "--output_path"]
    killed([*words, "runs"], lambda: stored_answers(tmp_path / "runs") > 100, cwd=tmp_path)
    kept = stored_answers(tmp_path / "runs")
    resumed, _ = (process(*words, name, cwd=tmp_path) for name in ("runs", "whole"))
    assert kept < 716 and f"Reused {kept} of 716 answers" in resumed.stderr
    (scores, samples), (whole_scores, whole_samples) = saved(tmp_path / "runs"), saved(tmp_path / "whole")
    assert scores == whole_scores
    for name, rows in samples.items():
        for row, whole_row in zip(rows, whole_samples[name], strict=True):
            # The engine forms its own batches, so the last bits may differ.
            found, expected = ([float(one[0]) for one in each.pop("filtered_resps")] for each in (row, whole_row))
            assert found == pytest.approx(expected, abs=1e-3) and row | {"resps": 0} == whole_row | {"resps": 0}
    assert process("lm-eval-africa", "export", "model-card", "runs", "-o", "card.md", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("arguments", [{}, {"chat_template_args": {"enable_thinking": False}}])
def test_a_template_renders_as_it_does_on_transformers(engine, smol, arguments):
    template = "{{ messages[0].content }}{{ '<think>' if enable_thinking is not defined or enable_thinking }}"
    found = []
    for lm in engine, smol:
        with patched(lm.tokenizer, chat_template=template), patched(lm, hf_chat_template=template):
            model = view(lm, True, arguments)
            found.append((model.chat.text([{"role": "user", "content": "Q"}]), model.chat.digest, model.reasons))
    assert found[0] == found[1] and found[0][::2] == (("Q", False) if arguments else ("Q<think>", True))


@pytest.mark.parametrize("block", [32, 544])
def test_large_blocks_never_cost_more_tokens_than_lm_evals_path(engine, block):
    asked, generate = [], engine.model.generate
    cache = engine.model.llm_engine.vllm_config.cache_config

    def counted(prompts, **rest):
        asked.extend(prompts)
        with patched(cache, block_size=32):
            return generate(prompts, **rest)

    words = {topic: f"{topic} and other things" for topic in TOPICS}
    with patched(cache, block_size=block), patched(engine.model, generate=counted):
        evaluate(engine, "masakhanews_sample", {"label_words": words}, limit=1, num_fewshot=2)
        assert len(asked) == (22 if block == 32 else 7)
        asked.clear()
        evaluate(engine, "massive_sample_intent", {"prompt": "question"}, limit=1, num_fewshot=4)
        assert len(asked) < 60


@pytest.mark.parametrize("calibrate", [False, True])
def test_pruning_is_exact_and_happens_on_the_replicas(engine, smol, replicas, calibrate):
    task, options = "massive_sample_intent", {"prompt": "question", "calibrate": calibrate}
    expected = evaluate(smol, task, options, limit=3, num_fewshot=3)
    assert_same_scores(evaluate(engine, task, options, limit=3, num_fewshot=3), expected)
    with patched(engine, data_parallel_size=2):
        shared = evaluate(engine, task, options, limit=3, num_fewshot=3)
    assert_same_scores(shared, expected)
    assert len(replicas) == (4 if calibrate else 2) and any(row["pruned"] for row in shared["samples"][task])


def test_fast_all_ranks_other_tasks_exactly(engine, tmp_path):
    with patched(engine, _max_length=128):
        fast, slow = (quiz(tmp_path, engine, options) for options in ({"fast": "all"}, {}))
    assert log_probabilities(fast) == pytest.approx(log_probabilities(slow), abs=1e-3)
    assert fast["results"] == slow["results"]


def test_mistrals_own_tokenizer_gives_its_templates_ids_and_no_progress_bar_is_needed(tmp_path):
    import mistral_common

    tiny_model("mistral", vocab_size=131072, head_dim=32).save_pretrained(tmp_path / "model")
    shutil.copy(Path(mistral_common.__file__).with_name("data") / "tekken_240911.json", tmp_path / "model/tekken.json")
    words = ["lm_eval", "--tasks", "masakhanews_sample,masakhanews_sample_gen", "--apply_chat_template", "--limit", 2]
    words += ["--gen_kwargs", "max_gen_toks=4", "--log_samples", "--model_args"]
    on_vllm = "pretrained=model,dtype=float32,tokenizer_mode=mistral,enforce_eager=True,block_size=32"
    for more in [on_vllm, "--model", "vllm", "--output_path", "vllm"], ["pretrained=model", "--output_path", "hf"]:
        run = process(*words, *more, cwd=tmp_path, env={"TQDM_DISABLE": "1"})
        assert run.returncode == 0, run.stderr
    ours, theirs = (saved(tmp_path / name)[1] for name in ("vllm", "hf"))
    scores, expected = (
        [float(one[0]) for row in run["samples_masakhanews_sample"] for one in row["filtered_resps"]]
        for run in (ours, theirs)
    )
    assert scores == pytest.approx(expected, abs=1e-3)
    assert ours["samples_masakhanews_sample_gen"] == theirs["samples_masakhanews_sample_gen"]


def test_a_study_gives_each_engine_a_process_and_outlives_one_that_fails(tmp_path):
    shared = {"dtype": "float32", "enforce_eager": True, "block_size": 32}
    folder = checkpoint(tmp_path / "ckpt", head_dim=32, max_position_embeddings=512)
    entries = {"broken": {"pretrained": folder, "max_model_len": 99_999}, "sound": {"pretrained": folder}}
    grid = {"model": "vllm", "model_args": shared, "tasks": "masakhanews_sample", "limit": 2}
    grid["models"] = {name: {"model_args": arguments} for name, arguments in entries.items()}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    run = process("lm-eval-africa", "ablate", "grid.yaml", "--output_path", "out", cwd=tmp_path)
    rows = csv.DictReader((tmp_path / "out/cells.csv").read_text().splitlines())
    assert run.returncode == 1 and {(row["model"], row["status"]) for row in rows} == {
        ("broken", "failed"),
        ("sound", "done"),
    }
    assert run.stdout.startswith("cell") and "max_model_len" in run.stdout
