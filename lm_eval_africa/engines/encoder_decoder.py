"""Encoder-decoder transformers: a prompt is encoded once, and all labels share its cross-attention keys."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, EncoderDecoderCache

from lm_eval_africa.engines.architectures import cache_argument
from lm_eval_africa.engines.greedy import Greedy
from lm_eval_africa.engines.logits import edge_scores
from lm_eval_africa.engines.tree import Job, LabelTree, Score


class EncoderDecoderTree:
    def __init__(self, model: Any, device: torch.device, batch_size: int) -> None:
        self._model, self._device, self._batch_size = model, device, batch_size
        self._start = model.config.decoder_start_token_id
        self._cache_name = cache_argument(model)

    def score(self, jobs: Sequence[Job], done: int = 0) -> Iterator[list[list[Score]]]:
        """Each batch's label scores, in order and less the first `done` jobs. Like lengths should be neighbours."""
        for start in range(done, len(jobs), self._batch_size):
            batch = jobs[start : start + self._batch_size]
            branching = any(len(tree.paths) > 1 for _, tree in batch)
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache()) if branching else None
            roots, _ = self._first_step([context.ids() for context, _ in batch], cache)
            finished = []
            for row, (context, tree) in enumerate(batch):
                logits = roots.logits[row]
                if len(tree.paths) > 1:
                    encoded = roots.encoder_last_hidden_state[row, : len(context)]
                    logits = torch.cat([logits, self._below_root(tree, cache, row, encoded)])
                finished.append(tree.scores(edge_scores(logits, tree.children)))
            yield finished

    def pass_over(self, prompts: Sequence[list[int]]) -> None:
        """One batch owes nothing to another."""

    def generate(self, prompts: Sequence[list[int]], greedy: Greedy) -> list[list[int]]:
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        roots, mask = self._first_step(prompts, cache)
        encoded = roots.encoder_last_hidden_state

        def step(going: list[int], tokens: list[int]) -> torch.Tensor:
            nonlocal encoded, mask
            if len(going) < len(mask):
                encoded, mask = encoded[going], mask[going]
                cache.batch_select_indices(torch.tensor(going))
            return self._decode([[token] for token in tokens], encoded, cache, attention_mask=mask)[:, 0]

        return greedy.answers(roots.logits[:, 0], step)

    def _first_step(self, prompts: Sequence[list[int]], cache: Any) -> tuple[Any, torch.Tensor]:
        mask = self._padded([[1] * len(prompt) for prompt in prompts])
        output = self._model(
            input_ids=self._padded(prompts),
            attention_mask=mask,
            decoder_input_ids=self._padded([[self._start]] * len(prompts)),
            use_cache=cache is not None,
            **{self._cache_name: cache},
        )
        return output, mask

    def _decode(self, rows: Sequence[Sequence[int]], encoded: torch.Tensor, cache: Any, **more: Any) -> torch.Tensor:
        more |= {"use_cache": True, self._cache_name: cache}
        return self._model(encoder_outputs=(encoded,), decoder_input_ids=self._padded(rows), **more).logits

    def _below_root(self, tree: LabelTree, cache: Any, row: int, encoded: torch.Tensor) -> torch.Tensor:
        """The logits after each path but the first.

        T5 takes positions from a token's index, so the paths run as a batch and not under a tree mask.
        """
        paths = tree.paths[1:]
        longest = [path for path, after in zip(paths, [*paths[1:], ()], strict=True) if after[: len(path)] != path]
        place = {path[:depth]: (n, depth - 1) for n, path in enumerate(longest) for depth in range(1, len(path) + 1)}

        def spread(source: Any) -> Any:
            copy = DynamicCache()
            for number, layer in enumerate(source.layers):
                keys, values = (part[row : row + 1, :, : len(encoded)] for part in (layer.keys, layer.values))
                copy.update(keys, values, number)
                # Views, not copies.
                copy.layers[number].keys = keys.expand(len(longest), -1, -1, -1)
                copy.layers[number].values = values.expand(len(longest), -1, -1, -1)
            return copy

        shared = EncoderDecoderCache(spread(cache.self_attention_cache), spread(cache.cross_attention_cache))
        logits = self._decode(longest, encoded.expand(len(longest), -1, -1), shared)
        rows, steps = zip(*(place[path] for path in paths), strict=True)
        return logits[list(rows), list(steps)]

    def _padded(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(self._device)
