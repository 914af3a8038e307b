"""Causal transformers: many documents at a time in one forest, where a finished one makes room for the next.

Rounding depends on which tokens share a pass. Each call therefore starts from the trunk alone, so that a resumed run,
which makes the same calls less those that are done, gets the same numbers.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from lm_eval_africa.engines.forest import Forest, Path
from lm_eval_africa.engines.greedy import Writing, choose
from lm_eval_africa.engines.logits import edge_scores
from lm_eval_africa.engines.search import Job, Search
from lm_eval_africa.engines.tree import Ranking
from lm_eval_africa.prompting.tokenizing import common_length

# A search starts only while those under way hold fewer tokens than this many chunks.
_CHUNKS_HELD = 2
# Prompts of more tokens than this are read apart from the answers under way, whose entries they would only mask.
_FEW_TOKENS = 64


@dataclass(eq=False)
class _Ranked:
    number: int
    search: Search
    # Of each node that has been asked for.
    paths: dict[int, Path] = field(default_factory=dict)


class CausalEngine:
    """`trunk` is a prefix that most prompts share."""

    def __init__(self, model: Any, device: torch.device, chunk: int, trunk: Sequence[int] = ()) -> None:
        self._forest, self.chunk, self.trunk_length = Forest(model, device, chunk), chunk, len(trunk)
        self._trunk = list(trunk), self._forest.grow(Path(), trunk) if trunk else Path()
        # The latest prompt, with which the next may share more.
        self._latest = self._trunk

    def rank(self, jobs: Sequence[Job]) -> Iterator[list[tuple[int, Ranking]]]:
        """After each round, the rankings that it settled, by job. Jobs that share a prefix should be neighbours."""
        if jobs:
            self._start()
        waiting, held = deque(enumerate(jobs)), 0
        going: list[_Ranked] = []
        while waiting or going:
            while waiting and (not going or self._has_room(waiting[0][1], held)):
                going.append(self._begin(*waiting.popleft()))
            for askers, logits in self._forest.run():
                children = [row.search.job.tree.children[node] for row, node in askers]
                for (row, node), scores in zip(askers, edge_scores(logits, children), strict=True):
                    row.search.take(node, scores)
            wanted = {row: row.search.next_nodes() for row in going}
            yield [(row.number, row.search.ranking()) for row in going if not wanted[row]]
            going = [row for row in going if wanted[row]]
            held = self._keep([path for row in going for path in row.paths.values()])
            for row in going:
                self._open(row, wanted[row])

    def write(self, writings: Sequence[Writing], rows: int) -> None:
        """`rows` of them at a time."""
        self._start()
        waiting = deque(writings)
        paths: dict[Writing, Path] = {}
        unread: dict[Writing, list[int]] = {}
        while waiting or paths:
            while waiting and len(paths) < rows:
                writing = waiting.popleft()
                paths[writing] = self._read(writing.prompt, writing)
            if self._forest.waiting_tokens > _FEW_TOKENS:
                unread |= self._step()
            for writing, tokens in unread.items():
                if not writing.is_done:
                    paths[writing] = self._forest.grow(paths[writing], tokens, writing)
            unread = self._step()
            paths = {writing: path for writing, path in paths.items() if not writing.is_done}
            self._keep(list(paths.values()))

    def _step(self) -> dict[Writing, list[int]]:
        """What each row has written now: the likeliest token, and those that its grammar then forces."""
        written = {}
        for writings, logits in self._forest.run():
            for writing, token in zip(writings, choose(writings, logits), strict=True):
                writing.take(token)
                written[writing] = [token, *writing.take_forced()]
        return written

    def _start(self) -> None:
        # The trunk, if it has not been read yet.
        list(self._forest.run())
        self._latest = self._trunk
        self._forest.keep([self._trunk[1]], at_once=True)

    def _keep(self, paths: list[Path]) -> int:
        return self._forest.keep([self._trunk[1], self._latest[1], *paths]) - self._trunk[1].depth

    def _shared(self, prompt: list[int]) -> Path:
        """As much of a prompt as is there already, less its last token."""
        length, path = max((common_length(prompt, ids), path) for ids, path in (self._trunk, self._latest))
        return path.cut(min(length, len(prompt) - 1))

    def _read(self, prompt: list[int], asker: object) -> Path:
        shared = self._shared(prompt)
        self._latest = prompt, self._forest.grow(shared, prompt[shared.depth :], asker)
        return self._latest[1]

    def _has_room(self, job: Job, held: int) -> bool:
        own = len(job.context) - self._shared(job.context.ids()).depth
        tokens = self._forest.waiting_tokens + own + len(job.certain_nodes()) - 1
        return tokens <= self.chunk and (job.needs is None or held + tokens <= _CHUNKS_HELD * self.chunk)

    def _begin(self, number: int, job: Job) -> _Ranked:
        row, prompt = _Ranked(number, Search(job)), job.context.ids()
        if not self._forest.waiting_tokens:
            # No other document is under way. With the last one gone, a long prompt is one chain in the cache.
            shared = self._shared(prompt)
            self._latest = prompt[: shared.depth], shared
            self._forest.keep([self._trunk[1], shared], at_once=True)
        row.paths[0] = self._read(prompt, (row, 0))
        self._open(row, job.certain_nodes()[1:])
        return row

    def _open(self, row: _Ranked, nodes: Sequence[int]) -> None:
        tree = row.search.job.tree
        for node in nodes:
            path = tree.paths[node]
            row.paths[node] = self._forest.grow(row.paths[tree.node_of[path[:-1]]], path[-1:], (row, node))
