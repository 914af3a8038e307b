"""The fast path against lm-eval's own."""

import pytest
from exactness import NEWS, SHORT, assert_same, assert_same_scores, never, quiz
from support import CATALOG, GPT2, REAL_TASKS, evaluate, generations, hflm, log_probabilities, score, tiny_model

from lm_eval_africa.harness.backends import hf
from lm_eval_africa.harness.patching import patched

INTENTS = "massive_sample_intent"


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


def counted_tokens(lm):
    computed = []
    lm.model.get_input_embeddings().register_forward_hook(lambda _, given, __: computed.append(given[0].numel()))
    return computed


def test_each_token_of_the_tree_is_computed_once(tiny):
    lm, options = hflm(tiny), {"label_words": {"sports": "games of chance", "health": "games of skill"}}
    computed = counted_tokens(lm)
    samples = evaluate(lm, NEWS, options, num_fewshot=3, limit=5)["samples"][NEWS]
    sequences = [
        [*context, *label]
        for row in samples
        for context, label in (lm._encode_pair(*pair) for pair in row["arguments"])
    ]
    least = len({hash(tuple(tokens[:end])) for tokens in sequences for end in range(1, len(tokens))})
    # Neighbours in two stretches do not share their first word.
    assert least <= sum(computed) <= least + 2 and not any(row["pruned"] for row in samples)


@pytest.mark.parametrize("calibrate", [False, True])
def test_pruning_keeps_the_prediction_and_the_gold_score(tiny, calibrate):
    lm, options = hflm(tiny, batch_size=8), {"prompt": "question", "calibrate": calibrate}
    slow = evaluate(lm, INTENTS, options | {"fast": False}, limit=6)
    computed = counted_tokens(lm)
    fast = evaluate(lm, INTENTS, options, limit=6)
    assert_same_scores(fast, slow)
    for row in fast["samples"][INTENTS]:
        labels = [label.strip(" .") for _, label in row["arguments"]]
        assert {labels.index(row["doc"]["intent"]), labels.index(row["prediction"])}.isdisjoint(row["pruned"])
    assert calibrate or (sum(computed) < 6 * 134 and all(row["pruned"] for row in fast["samples"][INTENTS]))


def test_a_stored_bound_is_expanded_for_a_run_that_needs_it(smol, tmp_path):
    arguments = {"limit": 3, "num_fewshot": 4, "use_cache": str(tmp_path / "cache")}
    plain, calibrated = {"prompt": "question"}, {"prompt": "question", "calibrate": True}
    first = evaluate(smol, INTENTS, plain, **arguments)
    second = evaluate(smol, INTENTS, calibrated, **arguments)
    assert_same_scores(second, evaluate(smol, INTENTS, calibrated, limit=3, num_fewshot=4))
    pairs = zip(first["samples"][INTENTS], second["samples"][INTENTS], strict=True)
    assert any(set(later["pruned"]) < set(earlier["pruned"]) for earlier, later in pairs)
    with patched(smol.model, forward=never):
        assert_same_scores(evaluate(smol, INTENTS, plain, **arguments), first)
        assert evaluate(smol, INTENTS, calibrated, **arguments)["samples"] == second["samples"]


def test_rows_with_different_grammars_share_their_steps_and_forced_tokens_take_none(tiny):
    lm, options = hflm(tiny, batch_size=8), {"constrain": True, "format": "brackets", "prompt": "bare"}
    computed = counted_tokens(lm)
    written = generations(evaluate(lm, "massive_sample", options, limit=8))
    assert len(computed) < max(len(lm.tok_encode(text)) for text, _ in written)


def test_a_long_article_needs_no_mask(made_up, tiny):
    lm, masks = hflm(tiny), []
    lm.model.register_forward_pre_hook(lambda _, __, named: masks.append(named["attention_mask"]), with_kwargs=True)
    evaluate(lm, "masakhanews_yor", limit=4)
    assert len(masks) == 5 and not any(mask.numel() for mask in masks)


def test_fast_all_ranks_other_tasks_exactly_and_leaves_them_alone_otherwise(tiny, tmp_path):
    lm = hflm(tiny, max_length=128)
    slow = quiz(tmp_path, lm, {})
    asked, own = [], lm._model_call
    with patched(lm, _model_call=lambda tokens: asked.append(tokens.shape[1]) or own(tokens)):
        fast = quiz(tmp_path, lm, {"fast": "all"})
    # Only the row that passes the window goes lm-eval's way.
    assert set(asked) == {128} and fast["results"] == slow["results"]
    assert log_probabilities(fast) == pytest.approx(log_probabilities(slow), abs=1e-3)
    with pytest.raises(ValueError, match="Use true, false or all"):
        quiz(tmp_path, lm, {"fast": "al"})
    with patched(lm, _model_call=never), pytest.raises(AssertionError, match="took lm-eval's path"):
        quiz(tmp_path, lm, {"fast": True}, limit=1)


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
