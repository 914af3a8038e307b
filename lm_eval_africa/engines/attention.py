"""One pass of a causal model over tokens of many sequences: its masks, its cache and its attention kernel."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from transformers import DynamicCache
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from lm_eval_africa.engines.architectures import BY_LAYER_TYPE, cache_argument, layer_types, without_adapter
from lm_eval_africa.engines.temperature import temperature_by_position, tuned_layers

_GROWTH = 1.25


class Pool(DynamicCache):
    """Keys and values in buffers with room to spare, so that a pass copies only its own. Masks do any sliding."""

    def __init__(self) -> None:
        super().__init__()
        self._buffers: dict[tuple[int, str], torch.Tensor] = {}
        self.size = 0
        # The entries that the next pass may look at, if not all.
        self.columns: torch.Tensor | None = None

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: Any, **__: Any) -> Any:
        return self._with((layer, "keys"), keys), self._with((layer, "values"), values)

    def _with(self, name: tuple[int, str], new: torch.Tensor) -> torch.Tensor:
        end = self.size + new.shape[2]
        buffer = self._buffers.get(name, new[:, :, :0])
        if end > buffer.shape[2]:
            larger = self._buffers[name] = new.new_empty(*new.shape[:2], int(end * _GROWTH), new.shape[3])
            larger[:, :, : self.size] = buffer[:, :, : self.size]
            buffer = larger
        buffer[:, :, self.size : end] = new
        return buffer[:, :, :end] if self.columns is None else buffer[:, :, self.columns.to(buffer.device)]

    def keep(self, entries: torch.Tensor) -> None:
        """`entries` are in rising order."""
        in_place = int((entries == torch.arange(len(entries), device=entries.device)).sum())
        self.size = len(entries)
        for buffer in self._buffers.values() if in_place < self.size else ():
            buffer[:, :, in_place : self.size] = buffer[:, :, entries[in_place:].to(buffer.device)]


class Passes:
    def __init__(self, model: Any, device: torch.device) -> None:
        self._model, self._device = model, device
        base = without_adapter(model)
        self._config, self._dtype = base.config.get_text_config(), base.dtype
        self._layer_types = layer_types(self._config)
        self._tuned_layers = tuned_layers(base)
        self._cache_name = cache_argument(model)

    def takes_a_chain(self, past: int, count: int) -> bool:
        """Whether so many tokens of one sequence, after `past` others, had better go without a mask."""
        reach = {"sliding_attention": "sliding_window", "chunked_attention": "attention_chunk_size"}
        fits = all(past + count <= getattr(self._config, reach[kind]) for kind in self._layer_types & reach.keys())
        return self._config._attn_implementation == "sdpa" and fits and (count == 1 or past <= count)

    def logits(
        self, tokens: list[int], depths: torch.Tensor, visible: torch.Tensor | None, pool: Pool, wanted: Sequence[int]
    ) -> torch.Tensor:
        """`depths` are those of all entries in sight, the tokens' own last. `visible` is None for a chain."""
        positions = depths[-len(tokens) :]
        masks = {kind: self._mask(kind, positions, depths, visible) for kind in self._layer_types}
        with temperature_by_position(self._tuned_layers, positions), _own_kernel():
            return self._model(
                input_ids=torch.tensor([tokens], device=self._device),
                position_ids=positions[None],
                attention_mask=masks if self._config.model_type in BY_LAYER_TYPE else masks.popitem()[1],
                use_cache=True,
                # Not a tensor, which accelerate would move to the first GPU while the hidden states are on the last.
                logits_to_keep=list(wanted),
                **{self._cache_name: pool},
            ).logits[0]

    def _mask(
        self, kind: str, positions: torch.Tensor, depths: torch.Tensor, visible: torch.Tensor | None
    ) -> torch.Tensor:
        """Windows and Llama 4's attention chunks are measured along a token's path, and so in depths."""
        if visible is None:
            # With no mask at all, transformers would build one. `_attend` takes an empty one for a chain's.
            return torch.zeros(1, 1, 0, 0, dtype=self._dtype, device=self._device)
        if kind == "sliding_attention":
            visible = visible & (positions[:, None] - depths < self._config.sliding_window)
        elif kind == "chunked_attention":
            size = self._config.attention_chunk_size
            visible = visible & (positions[:, None] // size == depths // size)
        mask = torch.zeros(visible.shape, dtype=self._dtype, device=self._device)
        return mask.masked_fill_(~visible, torch.finfo(self._dtype).min)[None, None]


@contextmanager
def _own_kernel() -> Iterator[None]:
    usual = ALL_ATTENTION_FUNCTIONS["sdpa"]
    ALL_ATTENTION_FUNCTIONS["sdpa"] = partial(_attend, usual)
    try:
        yield
    finally:
        ALL_ATTENTION_FUNCTIONS["sdpa"] = usual


def _attend(
    usual: Callable[..., Any],
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    **settings: Any,
) -> tuple[torch.Tensor, None]:
    _, heads, count, width = query.shape
    if not attention_mask.numel():
        # The causal kernel wants a query for each key, so blank ones stand in for the past.
        blanks = key.shape[2] - count if count > 1 else 0
        padded = torch.nn.functional.pad(query, (0, 0, blanks, 0))
        output, _ = usual(module, padded, key, value, None, **settings)
        return output[:, blanks:].contiguous(), None
    # Under a mask transformers would copy the keys for each head that shares them. As a batch, views will do.
    groups = key.shape[1]
    query = query.reshape(groups, heads // groups, count, width)
    key, value = (part.transpose(0, 1).expand(-1, heads // groups, -1, -1) for part in (key, value))
    output, _ = usual(None, query, key, value, attention_mask, **settings)
    return output.transpose(0, 1).reshape(1, count, heads, -1), None
