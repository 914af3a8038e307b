"""Seconds, memory and tokens of a run. It imports nothing of the plugin, and so serves any version of it."""

import ctypes
import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import lm_eval
import torch
from lm_eval import evaluator


def evaluate(lm: Any, task: Any, options: dict[str, Any], **arguments: Any) -> list[dict[str, Any]]:
    """Gives the samples. Listing the environment, and asking the Hub for a commit, are left out."""
    with patch.object(evaluator, "add_env_info"), patch.object(lm, "get_model_info", dict, create=True):
        results = lm_eval.simple_evaluate(model=lm, tasks=[task], metadata={"africa": options}, **arguments)
    [samples] = results["samples"].values()
    return samples


@contextmanager
def measured(device: str) -> Iterator[dict[str, float]]:
    """Seconds, and the peak of memory above what was held before."""

    def held(name: str) -> float:
        return next(int(line.split()[1]) for line in Path("/proc/self/status").open() if line.startswith(name)) / 1024

    gc.collect()
    found = {"MiB": float("nan")}
    on_gpu, on_linux = device.startswith("cuda"), sys.platform == "linux"
    if on_gpu:
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated() / 2**20
    elif on_linux:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = held("VmRSS")
    start = time.perf_counter()
    yield found
    found["seconds"] = time.perf_counter() - start
    if on_gpu or on_linux:
        found["MiB"] = (torch.cuda.max_memory_allocated() / 2**20 if on_gpu else held("VmHWM")) - before


@contextmanager
def counting(lm: Any, counts: list[int]) -> Iterator[None]:
    """Counts the tokens that the model computes."""
    if hasattr(lm.model, "llm_engine"):
        lm.model.reset_prefix_cache()
        own = lm.model.generate

        def generate(*args: Any, **kwargs: Any) -> Any:
            outputs = own(*args, **kwargs)
            for output in outputs:
                steps = len(output.outputs[0].token_ids) - 1
                counts.append(len(output.prompt_token_ids) - output.num_cached_tokens + steps)
            return outputs

        with patch.object(lm.model, "generate", generate):
            yield
        return

    def count(_: Any, args: Any, kwargs: dict[str, Any]) -> None:
        counts.extend(kwargs[name].numel() for name in ("input_ids", "decoder_input_ids") if name in kwargs)

    with lm.model.register_forward_pre_hook(count, with_kwargs=True):
        yield
