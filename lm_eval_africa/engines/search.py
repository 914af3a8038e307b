"""Which nodes of a label tree must be scored. A path's log-probability only falls, so most of a large tree need not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lm_eval_africa.engines.tree import LabelTree, Ranking, Score
from lm_eval_africa.prompting.tokenizing import Tokens

# With fewer labels, too little is saved to give up their scores.
LEAST_LABELS_TO_PRUNE = 16
# A bound this near the best score may be a tie that rounding hides.
_MARGIN = 1e-3
# A round opens one node, and one more for every so many that are done. More would spare rounds and waste nodes.
_DONE_FOR_EACH_MORE = 3

# Takes rankings as they are settled, each with the place of its job.
Report = Callable[[list[tuple[int, Ranking]]], None]


@dataclass(frozen=True, eq=False)
class Needs:
    """All that must be exact: the best label's score, and those of the gold ones."""

    gold: Sequence[int]
    # For `calibrate`: what is taken off each label's score.
    priors: NDArray[np.float64] | float = 0.0

    def open_labels(self, bounds: NDArray[np.float64], is_bound: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Those whose bound is not enough, the gold ones and then the likeliest first."""
        hopes = bounds - self.priors
        best = hopes[~is_bound].max(initial=-np.inf)
        hopes[list(self.gold)] = np.inf
        places = np.flatnonzero(is_bound & (hopes >= best - _MARGIN))
        return places[np.argsort(-hopes[places], kind="stable")]

    def are_met_by(self, ranking: Ranking) -> bool:
        return not len(self.open_labels(ranking.log_probabilities, np.frombuffer(ranking.is_pruned, dtype=bool)))


@dataclass(frozen=True, slots=True)
class Job:
    context: Tokens
    tree: LabelTree
    # None if every label must be scored.
    needs: Needs | None = None

    def certain_nodes(self) -> Sequence[int]:
        """Those that are needed whatever their scores, each after its parent."""
        if self.needs is None:
            return range(len(self.tree.paths))
        return sorted({0, *self.tree.nodes_passed[list(self.needs.gold)].ravel().tolist()} - {-1})


class Search:
    def __init__(self, job: Job) -> None:
        self.job, self._tree = job, job.tree
        # Each has a last place for the padding, which changes no sum and waits for nothing.
        self._edges = np.zeros(self._tree.first_edge[-1] + 1)
        self._greedy = np.zeros(len(self._edges), dtype=bool)
        self._is_done = np.zeros(len(self._tree.paths) + 1, dtype=bool)
        self._greedy[-1] = self._is_done[-1] = True

    def take(self, node: int, scores: Sequence[Score]) -> None:
        """The scores of a node's children."""
        if not self._is_done[node]:
            edges = slice(*self._tree.first_edge[node : node + 2])
            self._edges[edges], self._greedy[edges] = zip(*scores, strict=True)
            self._is_done[node] = True

    def next_nodes(self) -> list[int]:
        """Empty once the ranking is settled."""
        if self.job.needs is None:
            return np.flatnonzero(~self._is_done).tolist()
        is_waiting = ~self._is_done[self._tree.nodes_passed]
        labels = self.job.needs.open_labels(self._bounds(), np.asarray(is_waiting.any(axis=1)))
        frontier = self._tree.nodes_passed[labels, is_waiting[labels].argmax(axis=1)]
        return list(dict.fromkeys(frontier.tolist()))[: 1 + int(self._is_done.sum()) // _DONE_FOR_EACH_MORE]

    def ranking(self) -> Ranking:
        greedy = self._greedy[self._tree.edges_taken].all(axis=1)
        is_pruned = ~self._is_done[self._tree.nodes_passed].all(axis=1)
        return Ranking(self._bounds().tobytes(), greedy.tobytes(), is_pruned.tobytes())

    def _bounds(self) -> NDArray[np.float64]:
        return self._edges[self._tree.edges_taken].sum(axis=1)
