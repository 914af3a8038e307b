"""Each architecture on the fast path against lm-eval's own, with tiny random weights."""

import logging
from collections import defaultdict
from copy import deepcopy

import pytest
import torch
from exactness import SHORT, assert_same
from support import FLAN, SMOL, hflm, tiny_model, tokenizer
from transformers import AutoConfig, AutoModel, AutoModelForImageTextToText, AutoModelForSeq2SeqLM

from lm_eval_africa.engines import architectures, attention, causal
from lm_eval_africa.engines.greedy import Writing, choose
from lm_eval_africa.harness.backends import hf
from lm_eval_africa.harness.patching import patched

WINDOW = {"sliding_window": 24}
MIXED = WINDOW | {"layer_types": ["sliding_attention", "full_attention"]}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
LOCAL_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
GROUPED_EXPERTS = {
    "n_routed_experts": 8,
    "n_shared_experts": 1,
    "n_group": 2,
    "topk_group": 1,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 16,
    "first_k_dense_replace": 1,
}
LATENT_ATTENTION = {
    "num_key_value_heads": 4,
    "kv_lora_rank": 12,
    "q_lora_rank": 16,
    "qk_rope_head_dim": 8,
    "qk_nope_head_dim": 8,
    "v_head_dim": 6,
}
YARN = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 128.0, "original_max_position_embeddings": 16}
SCALED_QUERIES = YARN | {"llama_4_scaling_beta": 0.5}
# The last two layers read the keys and values of the first two.
SHARED_KV = WINDOW | {"num_hidden_layers": 4, "num_kv_shared_layers": 2, "layer_types": MIXED["layer_types"] * 2}
PER_LAYER_EMBEDDINGS = {"vocab_size_per_layer_input": 49152, "hidden_size_per_layer_input": 4}
GEMMA4 = SHARED_KV | {
    "use_bidirectional_attention": "vision",
    "attention_k_eq_v": True,
    "global_head_dim": 16,
    "num_global_key_value_heads": 1,
    "use_double_wide_mlp": True,
    "final_logit_softcapping": 30.0,
}
GEMMA4_EXPERTS = {"enable_moe_block": True, "num_experts": 4, "top_k_experts": 2, "moe_intermediate_size": 16}
# What switches on each architecture's own features within a short prompt.
CHANGES = {
    **dict.fromkeys(["gemma2", "gemma3_text", "cohere2", "olmo3", "ministral", "exaone4"], MIXED),
    **dict.fromkeys(["qwen2", "qwen3", "smollm3"], MIXED | {"use_sliding_window": True}),
    **dict.fromkeys(["mistral", "mixtral", "phi3", "starcoder2"], WINDOW),
    **dict.fromkeys(["granitemoe", "minimax_m2"], LOCAL_EXPERTS),
    "deepseek_v2": LATENT_ATTENTION
    | GROUPED_EXPERTS
    | {"topk_method": "group_limited_greedy", "rope_parameters": YARN},
    "deepseek_v3": LATENT_ATTENTION | GROUPED_EXPERTS | {"rope_parameters": YARN},
    "ernie4_5_moe": {"moe_num_experts": 4, "moe_k": 2, "moe_intermediate_size": 16, "moe_layer_start_index": 1},
    "gemma3n_text": SHARED_KV
    | PER_LAYER_EMBEDDINGS
    | {"laurel_rank": 4, "activation_sparsity_pattern": [0.95, 0.0] * 2},
    "gemma4_text": GEMMA4 | PER_LAYER_EMBEDDINGS | GEMMA4_EXPERTS,
    "gemma4_unified_text": GEMMA4,
    "glm4_moe": GROUPED_EXPERTS | {"use_qk_norm": True},
    "glm4_moe_lite": LATENT_ATTENTION | GROUPED_EXPERTS,
    "gpt_oss": MIXED | LOCAL_EXPERTS,
    "hunyuan_v1_moe": {"num_experts": 4, "moe_topk": 2},
    "llama4_text": {
        "no_rope_layers": [1, 0],
        "attention_chunk_size": 24,
        "floor_scale": 5,
        "attn_scale": 0.5,
        "num_local_experts": 4,
        "interleave_moe_layer_step": 2,
        "intermediate_size_mlp": 48,
    },
    "ministral3": WINDOW | {"rope_parameters": SCALED_QUERIES},
    "olmoe": EXPERTS | {"clip_qkv": 2.0},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 16, "init_std": 0.3},
    "phimoe": WINDOW | LOCAL_EXPERTS,
    "qwen2_moe": MIXED | EXPERTS | {"use_sliding_window": True, "shared_expert_intermediate_size": 16},
    "qwen3_moe": WINDOW | EXPERTS | {"use_sliding_window": True},
}
TOWER = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
# Each wrapper's language model, and its other parts.
WRAPPERS = {
    "gemma3": ("gemma3_text", {"vision_config": TOWER}),
    "gemma3n": ("gemma3n_text", {}),
    "gemma4": ("gemma4_text", {}),
    "gemma4_unified": ("gemma4_unified_text", {}),
    "llama4": (
        "llama4_text",
        {"vision_config": TOWER | {"vision_output_dim": 8, "projector_input_dim": 8, "projector_output_dim": 8}},
    ),
    "mistral3": ("ministral3", {"vision_config": TOWER | {"model_type": "pixtral"}}),
}


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    """So that documents and label trees cross the ends of chunks."""
    monkeypatch.setattr(hf, "CPU_CHUNK", 96)


def featured(kind, **changes):
    """A tiny model with its features switched on."""
    if kind in WRAPPERS:
        model = multimodal(kind, featured(WRAPPERS[kind][0], **changes).config)
    else:
        # Configs write into the dictionaries that they are given.
        model = tiny_model(kind, **deepcopy(CHANGES.get(kind, {}) | changes))
    # Some routers and gates start at zero, which would hide what lies behind them.
    for weight in model.parameters():
        if not weight.any():
            torch.nn.init.normal_(weight, std=0.3)
    return model


def multimodal(kind, text_config):
    whole = AutoConfig.for_model(kind, text_config=text_config, **deepcopy(WRAPPERS[kind][1]))
    build = AutoModel.from_config

    def without_towers(config):
        return build(config) if config.model_type == text_config.model_type else torch.nn.Identity()

    with pytest.MonkeyPatch.context() as patch:
        if kind == "gemma3n":
            # Its vision tower needs timm, and text passes through neither tower.
            patch.setattr(AutoModel, "from_config", without_towers)
        return AutoModelForImageTextToText.from_config(whole).eval()


def wrapped(model, **arguments):
    return hflm(model, tokenizer=tokenizer(SMOL), **arguments)


@torch.no_grad()
def generation_error(model):
    """The largest error in a log-probability at any step, since a wrong mask can leave the likeliest token as it is."""
    tokens = torch.randint(3, 1000, (100,), generator=torch.Generator().manual_seed(0)).tolist()
    # The answers cross the end of an attention chunk, at 48 and 72.
    prompts = [tokens[:45], tokens[:30] + tokens[60:], tokens[:30] + tokens[50:55]]
    steps = defaultdict(list)

    def record(writings, logits):
        for writing, row in zip(writings, logits, strict=True):
            steps[writing].append(row.log_softmax(-1))
        return choose(writings, logits)

    writings = [Writing(prompt, cap, lambda _: False) for prompt, cap in zip(prompts, (6, 4, 6), strict=True)]
    with patched(causal, choose=record):
        # Two at a time, so that the third takes the place of the second.
        causal.CausalEngine(model, model.device, 32, tokens[:10]).write(writings, 2)
    alone = [model(torch.tensor([one.prompt + one.tokens[:-1]])).logits[0, -one.cap :] for one in writings]
    found = torch.stack([row for writing in writings for row in steps[writing]])
    return (found - torch.cat(alone).log_softmax(-1)).abs().max().item()


def assert_exact(lm):
    assert_same(lm, options={"prompt": "question"}, apply_chat_template=True, **SHORT)
    assert generation_error(lm.model) < 1e-3


@pytest.mark.parametrize("kind", sorted(architectures.CAUSAL))
def test_each_listed_architecture_is_exact(kind):
    model = featured(kind)
    assert model.config.model_type == kind
    assert_exact(wrapped(model))


@pytest.mark.parametrize("kind", sorted(architectures.ENCODER_DECODER))
def test_each_listed_encoder_decoder_is_exact_with_labels_of_many_tokens(kind):
    config = AutoConfig.for_model(kind, vocab_size=32128, d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2)
    config.decoder_start_token_id = 0
    lm = hflm(AutoModelForSeq2SeqLM.from_config(config), tokenizer=tokenizer(FLAN), batch_size=2)
    assert_same(lm, "massive_sample_intent", "massive_sample_t2t", {"prompt": "bare"}, **SHORT)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("exaone4", {"sliding_window": None, "layer_types": ["full_attention"] * 2}),
        ("gemma4", {"num_kv_shared_layers": 0, "hidden_size_per_layer_input": 0, "attention_k_eq_v": False}),
        ("llama4_text", {"attn_temperature_tuning": False}),
        ("ministral3", {"sliding_window": None}),
    ],
)
def test_an_architecture_is_exact_with_a_feature_switched_off(kind, changes):
    assert_exact(wrapped(featured(kind, **changes)))


@pytest.mark.parametrize("kind", ["gemma4", "llama4", "mistral3"])
def test_a_multimodal_checkpoint_is_exact_as_lm_eval_loads_it(kind, tmp_path):
    featured(kind).save_pretrained(tmp_path)
    tokenizer(SMOL).save_pretrained(tmp_path)
    if kind == "mistral3":
        from lm_eval.models.mistral3 import Mistral3LM

        lm = Mistral3LM(pretrained=str(tmp_path), device="cpu", dtype="float32")
        lm.get_model_info = dict
        assert_same(lm, **SHORT)
    else:
        assert_exact(hflm(str(tmp_path), attn_implementation="eager"))


def test_llama_4_is_exact_with_an_adapter_on_its_queries():
    from peft import LoraConfig, get_peft_model

    adapter = LoraConfig(target_modules=["q_proj"], init_lora_weights=False)
    assert generation_error(get_peft_model(featured("llama4_text"), adapter).eval()) < 1e-3


def test_llama_4_would_be_wrong_with_its_own_temperature(monkeypatch):
    monkeypatch.setattr(attention, "tuned_layers", lambda _: [])
    assert generation_error(featured("llama4_text")) > 0.1


def test_llama_4_is_left_as_it_was_after_an_interrupted_pass():
    def interrupt(*_):
        raise KeyboardInterrupt

    model, tokens = featured("llama4_text"), torch.arange(3, 43)[None]
    before = model(tokens).logits
    with model.lm_head.register_forward_hook(interrupt), pytest.raises(KeyboardInterrupt):
        generation_error(model)
    assert model(tokens).logits.equal(before)


@pytest.mark.parametrize("kind", sorted(architectures.WINDOWED | architectures.BY_LAYER_TYPE))
def test_each_window_is_small_enough_to_show_a_wrong_mask(kind, monkeypatch):
    model = featured(kind)
    masks = attention.Passes._mask
    # With every depth at zero, nothing is out of reach.
    monkeypatch.setattr(
        attention.Passes, "_mask", lambda one, kind, at, depths, visible: masks(one, kind, at * 0, depths * 0, visible)
    )
    assert generation_error(model) > 0.01


def test_hunyuans_fixed_alpha_is_exact_or_falls_back():
    rope = {"rope_type": "dynamic", "alpha": 1000.0, "factor": 1.0, "rope_theta": 1e4}
    model = featured("hunyuan_v1_dense", rope_parameters=rope, max_position_embeddings=40)
    if model.model.rotary_emb.rope_type == "dynamic":
        assert "rotary" in architectures.obstacle(model, False)
    else:
        assert architectures.obstacle(model, False) is None
        assert generation_error(model) < 1e-3


@pytest.mark.parametrize(
    ("kind", "changes", "reason"),
    [
        ("gemma3_text", {"use_bidirectional_attention": True}, "not causal"),
        ("gemma4", {"use_bidirectional_attention": "all"}, "not causal"),
        ("phimoe", {"rope_parameters": YARN | {"short_mscale": 1.0, "long_mscale": 1.2}}, "rotary"),
        ("qwen3", {"layer_types": ["linear_attention", "full_attention"]}, "no mask is built for its linear_attention"),
        (
            "qwen3",
            {"layer_types": ["chunked_attention", "full_attention"]},
            "no mask is built for its chunked_attention",
        ),
        ("llama", WINDOW, "asks for sliding_attention"),
        ("llama", {"attention_chunk_size": 24}, "asks for chunked_attention"),
        ("mixtral", MIXED, "asks for full_attention"),
    ],
)
def test_a_listed_architecture_falls_back_on_settings_that_are_not_exact(kind, changes, reason):
    assert reason in architectures.obstacle(featured(kind, **changes), False)


def test_a_wrapper_falls_back_when_its_language_model_is_not_listed():
    model = multimodal("mistral3", tiny_model("helium").config)
    assert "the helium architecture" in architectures.obstacle(model, False)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
        ("bloom", {}),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}}),
    ],
    ids=["hybrid", "alibi", "dynamic rope"],
)
def test_other_models_take_the_slower_path_and_say_so_once(kind, changes, caplog):
    logging.getLogger("lm_eval.africa").addHandler(caplog.handler)
    try:
        assert_same(wrapped(tiny_model(kind, **changes)), shared=False, tolerance=0, **SHORT)
    finally:
        logging.getLogger("lm_eval.africa").removeHandler(caplog.handler)
    assert len({id(record) for record in caplog.records if "slower, exact" in record.getMessage()}) == 1
