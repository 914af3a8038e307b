"""Which transformers models give exact numbers when many sequences are run as one tree."""

import inspect
from typing import Any

# Each takes its positions from `position_ids` and all of its masking from `attention_mask`.
# The tests hold every entry against lm-eval's own path.
CAUSAL = frozenset(
    {
        "cohere",
        "cohere2",
        "gemma",
        "gemma2",
        "gemma3",
        "gemma3_text",
        "gpt2",
        "gpt_neox",
        "gpt_oss",
        "granite",
    }
    | {"llama", "mistral", "mixtral", "olmo", "olmo2", "olmo3", "phi", "phi3", "qwen2", "qwen2_moe", "qwen3"}
    | {"qwen3_moe", "smollm3", "stablelm", "starcoder2"}
)
ENCODER_DECODER = frozenset({"t5", "mt5", "umt5"})


def without_adapter(model: Any) -> Any:
    return model.get_base_model() if hasattr(model, "get_base_model") else model


def cache_argument(model: Any) -> str:
    """transformers renamed this argument within the versions that we support."""
    return "cache" if "cache" in inspect.signature(without_adapter(model).forward).parameters else "past_key_values"


def obstacle(model: Any, encoder_decoder: bool) -> str | None:
    """Why this model cannot take the fast path, if it cannot."""
    for adapter in getattr(model, "peft_config", {}).values():
        if adapter.is_prompt_learning or getattr(adapter, "alora_invocation_tokens", None):
            return "its adapter depends on where a sequence starts"
        if adapter.peft_type not in ("LORA", "IA3"):
            return f"{adapter.peft_type} adapters have not been checked"
    base = without_adapter(model)
    if not type(base).__module__.startswith("transformers.models."):
        return "its code is not that of transformers"
    if base.config.model_type not in (ENCODER_DECODER if encoder_decoder else CAUSAL):
        return f"the {base.config.model_type} architecture has not been checked to be exact with it"
    if encoder_decoder:
        return None
    config = base.config.get_text_config()
    if config._attn_implementation not in ("sdpa", "eager"):
        return f"{config._attn_implementation} takes no custom mask (attn_implementation=sdpa does)"
    if getattr(config, "use_bidirectional_attention", False) or not getattr(config, "is_causal", True):
        return "its attention is not causal"
    if any(kind in str(getattr(config, "rope_parameters", "")) for kind in ("dynamic", "longrope")):
        return "its rotary embedding changes with the length of the input"
    return None
