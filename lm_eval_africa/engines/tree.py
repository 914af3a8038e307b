"""The labels' prefix tree, and the scores that come of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lm_eval_africa.prompting.tokenizing import Labels

# A log-probability, and whether greedy decoding would have written the same.
Score = tuple[float, bool]


@dataclass(frozen=True, slots=True)
class Ranking:
    """A score for each label. A large run holds millions, so they are packed."""

    packed: bytes
    # A byte for each label.
    greedy: bytes
    # The same. Where it is set, the log-probability is only a bound from above.
    is_pruned: bytes

    @classmethod
    def of(cls, scores: Iterable[Score]) -> Self:
        numbers, greedy = zip(*scores, strict=True)
        return cls(np.array(numbers, dtype=float).tobytes(), bytes(map(bool, greedy)), bytes(len(greedy)))

    @property
    def log_probabilities(self) -> NDArray[np.float64]:
        return np.frombuffer(self.packed)

    @property
    def pruned(self) -> list[int]:
        return [place for place, is_pruned in enumerate(self.is_pruned) if is_pruned]

    def scores(self) -> list[Score]:
        return list(zip(self.log_probabilities.tolist(), map(bool, self.greedy), strict=True))

    def completed_by(self, other: "Ranking") -> "Ranking":
        """With the other's score, or its lower bound, wherever this one has a bound."""
        scores, others, is_pruned = self.scores(), other.scores(), bytearray(self.is_pruned)
        for place in self.pruned:
            is_pruned[place] = other.is_pruned[place]
            scores[place] = min(scores[place], others[place]) if is_pruned[place] else others[place]
        merged = Ranking.of(scores)
        return Ranking(merged.packed, merged.greedy, bytes(is_pruned))


@dataclass(frozen=True, eq=False)
class LabelTree:
    # Its nodes: the label prefixes after which a next token must be scored, depth first. The first is empty.
    paths: tuple[tuple[int, ...], ...]
    node_of: dict[tuple[int, ...], int]
    # The tokens that follow each node. Taken in this order, they are the tree's edges.
    children: tuple[tuple[int, ...], ...]
    # For each node, and once more for the end.
    first_edge: tuple[int, ...]
    # A row for each label, with the edges that it takes, and with the nodes that they leave. Both are padded with -1.
    edges_taken: NDArray[np.intp]
    nodes_passed: NDArray[np.intp]


@lru_cache(maxsize=1024)
def label_tree(labels: Labels) -> LabelTree:
    following: dict[tuple[int, ...], set[int]] = {}
    for label in labels:
        for depth, token in enumerate(label):
            following.setdefault(label[:depth], set()).add(token)
    paths = tuple(sorted(following))
    node_of = {path: node for node, path in enumerate(paths)}
    children = tuple(tuple(sorted(following[path])) for path in paths)
    first_edge = tuple(accumulate(map(len, children), initial=0))
    edges_taken, nodes_passed = np.full((2, len(labels), max(map(len, labels))), -1)
    for place, label in enumerate(labels):
        for depth, token in enumerate(label):
            node = nodes_passed[place, depth] = node_of[label[:depth]]
            edges_taken[place, depth] = first_edge[node] + children[node].index(token)
    return LabelTree(paths, node_of, children, first_edge, edges_taken, nodes_passed)
