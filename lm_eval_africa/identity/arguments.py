"""Which of a model's arguments decide its answers."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from lm_eval_africa import secrets

# These say where a model runs, how fast and how patiently. Any other argument is taken to change answers.
_PLACEMENT = re.compile(
    r"device(_map|s)?|.*batch_size(s|_per_gpu)?|batch_schedule|logits_cache"
    r"|.*_parallel_size|(tp|dp|pp|ep)_size|tp_plan|parallelize|enable_expert_parallel|distributed_executor_backend"
    r"|rank|world_size|accelerator|cache_hook"
    r"|gpu_memory_utilization|mem_fraction_static|max_.*memory.*|kv_cache_memory_bytes|swap_space|cpu_offload_gb"
    r"|low_cpu_mem_usage|offload_folder|cache_dir|download_dir|local_files_only|force_download|trust_remote_code"
    r"|max_num_seqs|max_num_batched_tokens|block_size|enforce_eager|enable_prefix_caching|enable_chunked_prefill"
    r"|disable_custom_all_reduce|disable_log_stats|use_tqdm_on_load"
    r"|(num_)?concurrent|max_retries|timeout|verify_certificate|ca_cert_path"
)
# The arguments that name weights or a tokenizer.
SOURCES = ("pretrained", "peft", "delta", "lora_local_path", "tokenizer")
# The arguments that say which version of a source is meant.
VERSIONS = ("revision", "tokenizer_revision", "subfolder")


def deciding(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in secrets.public(arguments).items() if not is_placement(name)}


def is_placement(name: str) -> bool:
    return bool(_PLACEMENT.fullmatch(name))


def shown_name(model: str, arguments: Mapping[str, Any]) -> str:
    """What to call a system that the user gave no name."""
    if model == "africa-baseline":
        return "-".join([model, *map(str, deciding(arguments).values())])
    for key in ("peft", "delta", "lora_local_path", "pretrained", "model"):
        # In Python it may be a model that is loaded already.
        if arguments.get(key) and isinstance(arguments[key], str | int | float | PurePath):
            return secrets.public(str(arguments[key]))
    return model
