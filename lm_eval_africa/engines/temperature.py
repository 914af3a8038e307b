"""Llama 4's attention temperature, by a token's depth in the tree.

Its layers without a rotary embedding scale each query by its position. transformers counts that position from the
length of the cache and not from `position_ids`, and in a tree the two differ.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch


def tuned_layers(model: Any) -> list[Any]:
    """The attention modules that scale their queries. Other architectures have none."""
    return [one for one in model.modules() if getattr(one, "attn_temperature_tuning", False) and not one.use_rope]


@contextmanager
def temperature_by_position(layers: Sequence[Any], positions: torch.Tensor) -> Iterator[None]:
    """Nothing in these layers comes between `q_proj` and their own scaling, so a hook there can take its place."""
    with ExitStack() as undo:
        for layer in layers:
            undo.callback(setattr, layer, "attn_temperature_tuning", layer.attn_temperature_tuning)
            layer.attn_temperature_tuning = False
            scales = torch.log1p(torch.floor((positions.float() + 1.0) / layer.floor_scale)) * layer.attn_scale + 1.0
            undo.enter_context(layer.q_proj.register_forward_hook(partial(_scaled, scales)))
        yield


def _scaled(scales: torch.Tensor, _module: Any, _inputs: Any, queries: torch.Tensor) -> torch.Tensor:
    return (queries * scales.to(queries.device)[:, None]).to(queries.dtype)
