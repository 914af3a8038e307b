"""Each architecture on the fast path against lm-eval's own, with tiny random weights."""

import logging

import pytest
from exactness import SHORT, assert_same
from support import FLAN, SMOL, hflm, tiny_model, tokenizer
from transformers import AutoConfig, AutoModelForSeq2SeqLM, Gemma3Config, Gemma3ForConditionalGeneration

from lm_eval_africa.engines import architectures
from lm_eval_africa.harness import hf

MIXED = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
CHANGES = {
    **dict.fromkeys(["gemma2", "gemma3_text", "cohere2", "olmo3"], MIXED),
    **dict.fromkeys(["qwen2", "qwen3", "smollm3"], MIXED | {"use_sliding_window": True}),
    **{kind: {"sliding_window": 24} for kind in ("mistral", "mixtral", "phi3", "starcoder2")},
    "gpt_oss": MIXED | {"num_local_experts": 4, "num_experts_per_tok": 2},
    "qwen2_moe": EXPERTS | {"shared_expert_intermediate_size": 16},
    "qwen3_moe": EXPERTS | {"use_sliding_window": True, "sliding_window": 24},
}


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    """So that documents and label trees cross the ends of chunks."""
    monkeypatch.setattr(hf, "CPU_CHUNK", 96)


def wrapped(model, **arguments):
    return hflm(model, tokenizer=tokenizer(SMOL), **arguments)


@pytest.mark.parametrize("kind", sorted(architectures.CAUSAL))
def test_each_listed_architecture_is_exact(kind):
    if kind == "gemma3":
        text = tiny_model("gemma3_text", **MIXED).config
        vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        model = Gemma3ForConditionalGeneration(Gemma3Config(text_config=text, vision_config=vision)).eval()
    else:
        model = tiny_model(kind, **CHANGES.get(kind, {}))
    assert_same(wrapped(model), options={"prompt": "question"}, apply_chat_template=True, **SHORT)


@pytest.mark.parametrize("kind", sorted(architectures.ENCODER_DECODER))
def test_each_listed_encoder_decoder_is_exact_with_labels_of_many_tokens(kind):
    config = AutoConfig.for_model(kind, vocab_size=32128, d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2)
    config.decoder_start_token_id = 0
    lm = hflm(AutoModelForSeq2SeqLM.from_config(config), tokenizer=tokenizer(FLAN), batch_size=2)
    assert_same(lm, "massive_sample_intent", "massive_sample_t2t", {"prompt": "bare"}, **SHORT)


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
