"""The labels' prefix tree, which every engine scores in the same order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from lm_eval_africa.prompting.tokenizing import Labels, Tokens

# A log-probability, and whether greedy decoding would have written the same.
Score = tuple[float, bool]


@dataclass(frozen=True, eq=False)
class LabelTree:
    # The label prefixes after which a next token must be scored, depth first. The first is empty.
    paths: tuple[tuple[int, ...], ...]
    # The tokens that follow each path. Taken in this order, they are the tree's edges.
    children: tuple[tuple[int, ...], ...]
    # For each label, its edges.
    routes: tuple[tuple[int, ...], ...]
    edge_count: int

    def scores(self, edges: Sequence[Score]) -> list[Score]:
        """Each label's score from those of the edges."""
        log_probabilities, greedy = zip(*edges, strict=True)
        return [
            (sum(map(log_probabilities.__getitem__, route)), all(map(greedy.__getitem__, route)))
            for route in self.routes
        ]


Job = tuple[Tokens, LabelTree]


@cache
def label_tree(labels: Labels) -> LabelTree:
    following: dict[tuple[int, ...], set[int]] = {}
    for label in labels:
        for depth, token in enumerate(label):
            following.setdefault(label[:depth], set()).add(token)
    paths = tuple(sorted(following))
    children = tuple(tuple(sorted(following[path])) for path in paths)
    ends = [(*path, token) for path, tokens in zip(paths, children, strict=True) for token in tokens]
    edge = {end: number for number, end in enumerate(ends)}
    routes = tuple(tuple(edge[label[: depth + 1]] for depth in range(len(label))) for label in labels)
    return LabelTree(paths, children, routes, len(ends))
