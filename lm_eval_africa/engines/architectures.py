"""Which transformers models give exact numbers when many sequences are run as one tree."""

import inspect
from typing import Any

# Each takes its positions from `position_ids` and all of its masking from `attention_mask`, but for what
# temperature.py puts right. The tests hold every entry against lm-eval's own path.

# One mask for all layers, with no window.
UNWINDOWED = frozenset(
    {
        "apertus",
        "cohere",
        "deepseek_v2",
        "deepseek_v3",
        "ernie4_5",
        "ernie4_5_moe",
        "gemma",
        "glm",
        "glm4",
        "glm4_moe",
        "glm4_moe_lite",
        "gpt2",
        "gpt_neox",
        "granite",
        "granitemoe",
        "hunyuan_v1_dense",
        "hunyuan_v1_moe",
        "llama",
        "minimax_m2",
        "nemotron",
        "olmo",
        "olmo2",
        "olmoe",
        "opt",
        "phi",
        "seed_oss",
        "stablelm",
    }
)
# One mask for all layers, which slides if the config has a `sliding_window`.
WINDOWED = frozenset({"ministral3", "mistral", "mixtral", "phi3", "phimoe", "qwen3_moe", "starcoder2"})
# A mask for each of the config's `layer_types`.
BY_LAYER_TYPE = frozenset(
    {
        "cohere2",
        "exaone4",
        "gemma2",
        "gemma3_text",
        "gemma3n_text",
        "gemma4_text",
        "gemma4_unified_text",
        "gpt_oss",
        "llama4_text",
        "ministral",
        "olmo3",
        "qwen2",
        "qwen2_moe",
        "qwen3",
        "smollm3",
    }
)
# Multimodal models that hand text on to a language model, which must be listed too.
WRAPPERS = frozenset({"gemma3", "gemma3n", "gemma4", "gemma4_unified", "llama4", "mistral3"})
CAUSAL = UNWINDOWED | WINDOWED | BY_LAYER_TYPE | WRAPPERS
ENCODER_DECODER = frozenset({"t5", "mt5", "umt5"})


def without_adapter(model: Any) -> Any:
    return model.get_base_model() if hasattr(model, "get_base_model") else model


def cache_argument(model: Any) -> str:
    """transformers renamed this argument within the versions that we support."""
    return "cache" if "cache" in inspect.signature(without_adapter(model).forward).parameters else "past_key_values"


def layer_types(config: Any) -> set[str]:
    """The kinds of attention in a listed language model."""
    if config.model_type in BY_LAYER_TYPE:
        return set(config.layer_types)
    if config.model_type in WINDOWED and config.sliding_window:
        return {"sliding_attention"}
    return {"full_attention"}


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
    if config.model_type not in CAUSAL:
        return f"the {config.model_type} architecture has not been checked to be exact with it"
    if config._attn_implementation not in ("sdpa", "eager"):
        return f"{config._attn_implementation} takes no custom mask (attn_implementation=sdpa does)"
    # Gemma 4's "vision" lets only the tokens of an image look ahead.
    looks_ahead = getattr(config, "use_bidirectional_attention", None) not in (None, False, "vision")
    if looks_ahead or not getattr(config, "is_causal", True):
        return "its attention is not causal"
    if _rotary_changes_with_length(base, config):
        return "its rotary embedding changes with the length of the input"
    return _mask_obstacle(config)


def _rotary_changes_with_length(model: Any, config: Any) -> bool:
    # Hunyuan's configs say "dynamic" for frequencies that an `alpha` fixes. Newer transformers renames those.
    if any(getattr(module, "rope_type", None) == "ntk_alpha" for module in model.modules()):
        return False
    # PhiMoE switches to `long_mscale` on long inputs, whatever the type of its scaling.
    return any(word in str(getattr(config, "rope_parameters", "")) for word in ("dynamic", "longrope", "long_mscale"))


def _mask_obstacle(config: Any) -> str | None:
    used = layer_types(config)
    buildable = {"full_attention"}
    if getattr(config, "sliding_window", None):
        buildable.add("sliding_attention")
    if getattr(config, "attention_chunk_size", None):
        buildable.add("chunked_attention")
    if not used <= buildable:
        return f"no mask is built for its {min(used - buildable)} layers"
    if config.model_type in BY_LAYER_TYPE:
        return None
    # transformers' cache follows these settings even where the model's mask does not.
    declared = set(getattr(config, "layer_types", None) or buildable - {"full_attention"})
    if not declared <= used:
        return f"its config asks for {min(declared - used)} layers, which its architecture does not mask as such"
    return None
