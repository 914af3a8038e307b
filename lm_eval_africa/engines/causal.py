"""Causal transformers: all prompts and labels form one tree, and each of its tokens is computed once.

The tree is fed depth first, in chunks. In that order a token's ancestors follow from the depths alone,
and the only keys and values that later tokens need are those on the path to the latest one.

Rounding depends on how tokens are put into chunks. A resumed run therefore forms the chunks of an unbroken one, passes
over those that are done, and runs again only the few that computed the path on which it goes on.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from lm_eval_africa.engines.architectures import BY_LAYER_TYPE, cache_argument, layer_types, without_adapter
from lm_eval_africa.engines.greedy import Greedy
from lm_eval_africa.engines.logits import edge_scores
from lm_eval_africa.engines.temperature import temperature_by_position, tuned_layers
from lm_eval_africa.engines.tree import Job, Score
from lm_eval_africa.prompting.tokenizing import common_length


class Node(NamedTuple):
    token: int
    depth: int
    # The tokens to score after this one. None where no logits are needed.
    children: Sequence[int] | None = None


class _Skipped(NamedTuple):
    """A chunk that was passed over, and would have computed the current path from the depth `lowest` on."""

    lowest: int
    # By their order: the chunk, and all the skipped ones that must run before it can.
    needs: dict[int, list[Node]]


class CausalTree:
    def __init__(self, model: Any, device: torch.device, chunk: int) -> None:
        self._model, self._device, self._chunk = model, device, chunk
        base = without_adapter(model)
        self._config = base.config.get_text_config()
        self._dtype = base.dtype
        self._layer_types = layer_types(self._config)
        self._tuned_layers = tuned_layers(base)
        self._cache_name = cache_argument(model)
        # Built without the config, so that sliding layers keep every entry and the mask does the sliding.
        self._cache = DynamicCache()
        self._context: list[int] = []
        self._skipped: list[_Skipped] = []
        self._skipped_count = 0

    def score(self, jobs: Sequence[Job], done: int = 0) -> Iterator[list[list[Score]]]:
        """After each pass, the label scores of the jobs that it finished, in order and less the first `done`.

        Jobs that share a prefix should be neighbours.
        """

        def nodes(job: Job) -> list[Node]:
            context, tree = job[0].ids(), job[1]
            labels = zip(tree.paths[1:], tree.children[1:], strict=True)
            return self._branch(context, tree.children[0]) + [
                Node(path[-1], len(context) - 1 + len(path), children) for path, children in labels
            ]

        known_edges = sum(tree.edge_count for _, tree in jobs[:done])
        waiting = deque(tree for _, tree in jobs[done:])
        edges: list[Score] = []
        for chunk in self._chunks(map(nodes, jobs)):
            children = [node.children for node in chunk if node.children is not None]
            if known_edges and sum(map(len, children)) <= known_edges:
                known_edges -= sum(map(len, children))
                self._skip(chunk)
                continue
            logits = self._advance(chunk)
            if children:
                edges += edge_scores(logits, children)[known_edges:]
            known_edges = 0
            finished = []
            while waiting and waiting[0].edge_count <= len(edges):
                tree = waiting.popleft()
                finished.append(tree.scores(edges[: tree.edge_count]))
                del edges[: tree.edge_count]
            yield finished

    def generate(self, prompts: Sequence[list[int]], greedy: Greedy) -> list[list[int]]:
        """The rows of the batch are branches of one sequence, so the prefix is held once."""
        cache, depths, visible, logits = self._prefill(prompts)

        def step(going: list[int], tokens: list[int]) -> torch.Tensor:
            nonlocal depths, visible
            if len(going) < len(visible):
                # What only finished rows could see leaves the cache.
                needed = visible[going].any(dim=0).nonzero().squeeze(1)
                depths, visible = depths[needed], visible[going][:, needed]
                _keep(cache, needed)
            depths = torch.cat([depths, visible.sum(dim=1)])
            visible = torch.cat([visible, torch.eye(len(going), dtype=torch.bool, device=self._device)], dim=1)
            return self._forward(tokens, depths, visible, cache, range(len(going)))

        return greedy.answers(logits, step)

    def pass_over(self, prompts: Sequence[list[int]]) -> None:
        """In the place of `generate`, for a batch whose answers are known."""
        for chunk in self._chunks([self._branch(prompt, ()) for prompt in prompts]):
            self._skip(chunk)

    def _skip(self, chunk: list[Node]) -> None:
        self._skipped_count += 1
        needs = self._needed_up_to(chunk[0].depth) | {self._skipped_count: chunk}
        lowest = min(node.depth for node in chunk)
        self._skipped = [one for one in self._skipped if one.lowest < lowest] + [_Skipped(lowest, needs)]

    def _needed_up_to(self, depth: int) -> dict[int, list[Node]]:
        return {number: chunk for one in self._skipped if one.lowest < depth for number, chunk in one.needs.items()}

    def _catch_up(self, depth: int) -> None:
        """Fill the cache up to `depth`, as it would be had nothing been skipped."""
        needed, self._skipped = self._needed_up_to(depth), []
        for number in sorted(needed):
            self._advance(needed[number])

    def _prefill(self, prompts: Sequence[list[int]]) -> tuple[Any, torch.Tensor, torch.Tensor, torch.Tensor]:
        """A cache of all the prompts' tokens, their depths, which of them each prompt has, and its next logits."""
        branches = [self._branch(prompt, ()) for prompt in prompts]
        reused = branches[0][0].depth
        self._catch_up(reused)
        pieces: list[list[tuple[torch.Tensor, torch.Tensor]]] = []
        if reused:
            pieces.append([(layer.keys[:, :, :reused], layer.values[:, :, :reused]) for layer in self._cache.layers])
        logits = torch.cat([self._advance(chunk, pieces) for chunk in self._chunks(branches)])
        cache = DynamicCache()
        for number, layer in enumerate(zip(*pieces, strict=True)):
            keys, values = (torch.cat(part, dim=2) for part in zip(*layer, strict=True))
            cache.update(keys, values, number)
        depths = self._tensor([*range(reused), *(node.depth for branch in branches for node in branch)])
        ends = self._tensor([len(branch) for branch in branches]).cumsum(0) + reused - 1
        return cache, depths, _ancestors(depths, ends), logits

    def _branch(self, context: list[int], children: Sequence[int]) -> list[Node]:
        """The part of a context that the one before it does not have."""
        shared = min(common_length(context, self._context), len(context) - 1)
        self._context = context
        inner = [Node(context[depth], depth) for depth in range(shared, len(context) - 1)]
        return [*inner, Node(context[-1], len(context) - 1, children)]

    def _chunks(self, branches: Iterable[list[Node]]) -> Iterator[list[Node]]:
        """Short branches are packed and long ones split evenly: attention across branches is computed, then masked."""
        chunk: list[Node] = []
        for branch in branches:
            pieces = math.ceil(len(branch) / self._chunk)
            size = math.ceil(len(branch) / pieces)
            for start in range(0, len(branch), size):
                if len(chunk) + len(branch[start : start + size]) > self._chunk:
                    yield chunk
                    chunk = []
                chunk += branch[start : start + size]
        if chunk:
            yield chunk

    def _advance(self, chunk: list[Node], harvest: list[Any] | None = None) -> torch.Tensor:
        """Run a chunk on the cached path. Gives the logits of the nodes that have children."""
        past = chunk[0].depth
        self._catch_up(past)
        _keep(self._cache, slice(past))
        depths = self._tensor([*range(past), *(node.depth for node in chunk)])
        visible = _ancestors(depths, torch.arange(past, len(depths), device=self._device))
        wanted = [place for place, node in enumerate(chunk) if node.children is not None]
        logits = self._forward([node.token for node in chunk], depths, visible, self._cache, wanted or [0])
        if harvest is not None:
            harvest.append(
                [(one.keys[:, :, past:].clone(), one.values[:, :, past:].clone()) for one in self._cache.layers]
            )
        if chunk[-1].depth + 1 < len(depths):
            _keep(self._cache, visible[-1].nonzero().squeeze(1))
        return logits[: len(wanted)]

    def _forward(
        self,
        tokens: list[int],
        depths: torch.Tensor,
        visible: torch.Tensor,
        cache: Any,
        wanted: Iterable[int],
    ) -> torch.Tensor:
        positions = depths[-len(tokens) :]
        with temperature_by_position(self._tuned_layers, positions):
            return self._model(
                input_ids=self._tensor(tokens)[None],
                position_ids=positions[None],
                attention_mask=self._masks(positions, depths, visible),
                use_cache=True,
                # Not a tensor, which accelerate would move to the first GPU while the hidden states are on the last.
                logits_to_keep=list(wanted),
                **{self._cache_name: cache},
            ).logits[0]

    def _masks(
        self, positions: torch.Tensor, depths: torch.Tensor, visible: torch.Tensor
    ) -> torch.Tensor | dict[str, torch.Tensor]:
        """Windows and Llama 4's attention chunks are measured along a token's path, and so in depths."""
        masks = {}
        if "full_attention" in self._layer_types:
            masks["full_attention"] = self._additive(visible)
        if "sliding_attention" in self._layer_types:
            near = positions[:, None] - depths < self._config.sliding_window
            masks["sliding_attention"] = self._additive(visible & near)
        if "chunked_attention" in self._layer_types:
            size = self._config.attention_chunk_size
            together = positions[:, None] // size == depths // size
            masks["chunked_attention"] = self._additive(visible & together)
        if self._config.model_type in BY_LAYER_TYPE:
            return masks
        [mask] = masks.values()
        return mask

    def _additive(self, visible: torch.Tensor) -> torch.Tensor:
        mask = torch.zeros(visible.shape, dtype=self._dtype, device=self._device)
        return mask.masked_fill_(~visible, torch.finfo(self._dtype).min)[None, None]

    def _tensor(self, numbers: list[int]) -> torch.Tensor:
        return torch.tensor(numbers, device=self._device)


def _keep(cache: Any, entries: slice | torch.Tensor) -> None:
    for layer in cache.layers:
        here = entries if isinstance(entries, slice) else entries.to(layer.keys.device)
        layer.keys, layer.values = layer.keys[:, :, here], layer.values[:, :, here]


def _ancestors(depths: torch.Tensor, nodes: torch.Tensor) -> torch.Tensor:
    """For each of `nodes`, the entries on its path: those whose subtree has not ended before it."""
    ends = [len(depths)] * len(depths)
    path: list[int] = []
    for entry, depth in enumerate(depths.tolist()):
        for closed in path[depth:]:
            ends[closed] = entry
        path[depth:] = [entry]
    entries = torch.arange(len(depths), device=depths.device)
    return (entries <= nodes[:, None]) & (nodes[:, None] < torch.tensor(ends, device=depths.device))
