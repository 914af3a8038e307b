"""Encoder-decoder transformers: a prompt is encoded once, and all labels share its cross-attention keys."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, EncoderDecoderCache

from lm_eval_africa.engines.architectures import cache_argument
from lm_eval_africa.engines.greedy import Writing, choose
from lm_eval_africa.engines.logits import edge_scores
from lm_eval_africa.engines.search import Job, Search
from lm_eval_africa.engines.tree import LabelTree, Ranking


class EncoderDecoderEngine:
    def __init__(self, model: Any, device: torch.device, batch_size: int) -> None:
        self._model, self._device, self._batch_size = model, device, batch_size
        self._start = model.config.decoder_start_token_id
        self._cache_name = cache_argument(model)

    def rank(self, jobs: Sequence[Job]) -> Iterator[list[tuple[int, Ranking]]]:
        """Each batch's rankings, by job. Jobs of like length should be neighbours. No label is pruned."""
        for start in range(0, len(jobs), self._batch_size):
            batch = jobs[start : start + self._batch_size]
            branching = any(len(job.tree.paths) > 1 for job in batch)
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache()) if branching else None
            roots, _ = self._first_step([job.context.ids() for job in batch], cache)
            finished = []
            for row, job in enumerate(batch):
                logits, search = roots.logits[row], Search(job)
                if len(job.tree.paths) > 1:
                    encoded = roots.encoder_last_hidden_state[row, : len(job.context)]
                    logits = torch.cat([logits, self._below_root(job.tree, cache, row, encoded)])
                for node, scores in enumerate(edge_scores(logits, job.tree.children)):
                    search.take(node, scores)
                finished.append((start + row, search.ranking()))
            yield finished

    def write(self, writings: Sequence[Writing], rows: int) -> None:
        """T5 takes positions from a token's index, so a finished row leaves its batch and is not replaced."""
        for start in range(0, len(writings), rows):
            self._write_batch(writings[start : start + rows])

    def _write_batch(self, going: Sequence[Writing]) -> None:
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        roots, mask = self._first_step([writing.prompt for writing in going], cache)
        encoded, logits = roots.encoder_last_hidden_state, roots.logits
        while True:
            for writing, token in zip(going, choose(going, logits[:, 0]), strict=True):
                writing.take(token)
            places = [place for place, writing in enumerate(going) if not writing.is_done]
            if not places:
                return
            if len(places) < len(going):
                going, encoded, mask = [going[place] for place in places], encoded[places], mask[places]
                cache.batch_select_indices(torch.tensor(places))
            logits = self._decode([writing.tokens[-1:] for writing in going], encoded, cache, attention_mask=mask)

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
