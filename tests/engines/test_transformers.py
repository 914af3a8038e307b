"""The fast path against lm-eval's own."""

import pytest
from exactness import NEWS, SHORT, assert_same, never
from support import CATALOG, GPT2, REAL_TASKS, evaluate, generations, hflm, score, tiny_model

from lm_eval_africa.engines.causal import CausalTree
from lm_eval_africa.harness.backends import hf
from lm_eval_africa.harness.patching import patched


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    """So that documents and label trees cross the ends of chunks."""
    monkeypatch.setattr(hf, "CPU_CHUNK", 96)


@pytest.mark.parametrize(("task", "chat"), REAL_TASKS)
def test_each_family_runs_on_real_rows(data, smol, task, chat):
    options = {"max_words": 10} if "news" in task else {"prompt": "bare"} if "intent" in task else {}
    ranks = CATALOG.tasks[task].family.ranks
    limit = 1 if "intent" in task else 2
    assert_same(
        smol, ranks and task, not ranks and task, options, limit=limit, num_fewshot=0, apply_chat_template=chat, **SHORT
    )


def test_gpt2_is_exact_at_the_edge_of_its_window(made_up):
    assert_same(hflm(GPT2, batch_size=2), "masakhanews_amh", "masakhanews_amh_gen", limit=2, **SHORT)


def test_flan_t5_is_exact_in_batches(flan):
    assert_same(flan, limit=4)
    # Answers of many lengths, so that rows leave the batch.
    assert_same(flan, None, "massive_sample_t2t", limit=8, num_fewshot=0)


@pytest.mark.parametrize("options", [{"sampler": "nearest"}, {"calibrate": True}, {"prompt": "labels_last"}])
def test_prompts_that_share_less_are_exact(tiny, options):
    assert_same(hflm(tiny, batch_size=3), written=None, options=options, limit=8)


def test_generation_is_exact_over_several_batches(tiny):
    assert_same(hflm(tiny, batch_size=2, max_batch_size=3), None, "massive_sample", {"prompt": "question"}, limit=8)


def test_lora_half_precision_eager_attention_and_auto_batches_keep_working(tiny, tmp_path):
    from peft import LoraConfig, get_peft_model

    get_peft_model(
        tiny_model("llama"), LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    ).save_pretrained(tmp_path)
    assert_same(hflm(tiny, peft=str(tmp_path), attn_implementation="eager"), **SHORT)
    assert_same(hflm(tiny, dtype="bfloat16"), written=None, tolerance=0.5, limit=1)
    auto, one = (evaluate(hflm(tiny, batch_size=size), f"{NEWS}_gen", limit=4, **SHORT) for size in ("auto", 1))
    assert generations(auto) == generations(one)


def test_each_token_of_the_tree_is_computed_once(tiny):
    lm, computed = hflm(tiny), []
    lm.model.get_input_embeddings().register_forward_hook(lambda _, given, __: computed.append(given[0].numel()))
    samples = evaluate(lm, "massive_sample_intent", num_fewshot=3, limit=5)["samples"]["massive_sample_intent"]
    sequences = [
        [*context, *label]
        for row in samples
        for context, label in (lm._encode_pair(*pair) for pair in row["arguments"])
    ]
    assert sum(computed) == len({hash(tuple(tokens[:end])) for tokens in sequences for end in range(1, len(tokens))})


def test_the_index_of_the_logits_stays_off_the_first_device_of_a_split_model(tiny):
    from accelerate.utils import send_to_device

    lm, calls = hflm(tiny), []
    lm.model.register_forward_pre_hook(lambda _, __, named: calls.append(named), with_kwargs=True)
    evaluate(lm, [NEWS, f"{NEWS}_gen"], limit=1, **SHORT)
    assert calls
    for arguments in calls:
        # What accelerate's hook does under parallelize=True, with "meta" for the first GPU.
        moved = send_to_device(arguments, "meta")
        assert moved["input_ids"].is_meta
        assert isinstance(moved["logits_to_keep"], list)
        assert moved["logits_to_keep"] == arguments["logits_to_keep"]


def test_a_checkpoints_own_decoding_settings_do_not_bend_greedy(tiny):
    lm = hflm(tiny)
    plain = evaluate(lm, "massive_sample_t2t", limit=2)
    lm.model.generation_config.update(do_sample=True, repetition_penalty=0.3, num_beams=2)
    assert generations(evaluate(lm, "massive_sample_t2t", {"fast": False}, limit=2)) == generations(plain)


def test_cut_off_is_exact_and_an_encoder_decoders_cap_holds(flan):
    capped = evaluate(flan, "massive_sample_t2t", limit=4, gen_kwargs={"max_gen_toks": 2, "num_beams": 2})
    assert score(capped, "massive_sample_t2t", "cut_off") == 1
    assert all(len(text.split()) <= 2 for text, _ in generations(capped))
    assert score(evaluate(flan, f"{NEWS}_gen", limit=4), f"{NEWS}_gen", "cut_off") == 0


@pytest.mark.parametrize(("task", "method"), [(NEWS, "_advance"), (f"{NEWS}_gen", "generate")])
def test_a_stopped_run_resumes_from_the_cache(tiny, tmp_path, monkeypatch, task, method):
    lm, calls, original = hflm(tiny, max_batch_size=4), [], getattr(CausalTree, method)

    def counted(self, *arguments):
        calls.append(method)
        if len(calls) == stop:
            raise KeyboardInterrupt
        return original(self, *arguments)

    monkeypatch.setattr(CausalTree, method, counted)
    stop = None
    whole = evaluate(lm, task, **SHORT)
    needed, stop = len(calls), 2 * len(calls) - 1
    with pytest.raises(KeyboardInterrupt):
        evaluate(lm, task, use_cache=str(tmp_path / "cache"), **SHORT)
    resumed = evaluate(lm, task, use_cache=str(tmp_path / "cache"), **SHORT)
    assert resumed["results"] == whole["results"] and len(calls) - stop < needed


@pytest.mark.parametrize("form", ["tags", "brackets", "spans"])
@pytest.mark.parametrize("locale", ["am-ET", "ja-JP"])
def test_constrain_leaves_no_answer_invalid_and_can_be_cached(made_up, tiny, tmp_path, locale, form):
    lm, task = hflm(tiny), f"massive_{locale}"
    options = {"constrain": True, "format": form, "prompt": "bare"}
    first = evaluate(lm, task, options, limit=12, use_cache=str(tmp_path / "cache"))
    assert score(first, task, "invalid") == 0 and not any(row["prediction"]["strays"] for row in first["samples"][task])
    with patched(lm.model, forward=never):
        assert generations(evaluate(lm, task, options, limit=12, use_cache=str(tmp_path / "cache"))) == generations(
            first
        )
    assert generations(evaluate(hflm(tiny), task, options | {"fast": False}, limit=12)) == generations(first)


@pytest.mark.parametrize("beams", [1, 2])
def test_constrain_works_on_an_encoder_decoder(flan, beams):
    tasks = [f"{NEWS}_gen", "massive_sample_t2t"]
    results = evaluate(flan, tasks, {"constrain": True}, limit=2, gen_kwargs={"num_beams": beams})
    assert [score(results, task, "invalid") for task in tasks] == [0, 0]


def test_generation_is_exact_when_rows_finish_at_different_steps(tiny):
    lm, arguments = hflm(tiny, batch_size=8), {"limit": 8, "gen_kwargs": {"until": ["p"], "max_gen_toks": 20}}
    assert len({len(text) for text, _ in generations(evaluate(lm, f"{NEWS}_gen", **arguments))}) > 3
    assert_same(lm, None, **arguments)
