"""Token sequences that branch off each other in one cache, so that each token is computed once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import torch

from lm_eval_africa.engines.attention import Passes, Pool

# A pass that sees less than this share of the cache gets a copy of just that.
_SHARE_IN_SIGHT = 0.75
# The cache is tidied when less than this share of it is still needed.
_SHARE_IN_USE = 0.875


class Path(NamedTuple):
    """A sequence from its first token on. A run is a stretch of tokens that were added one after the other."""

    # Each run that it goes along, with the depth at which it leaves it.
    runs: tuple[tuple[int, int], ...] = ()

    @property
    def depth(self) -> int:
        return self.runs[-1][1] if self.runs else 0

    def cut(self, depth: int) -> "Path":
        whole = tuple(run for run in self.runs if run[1] < depth)
        return Path((*whole, (self.runs[len(whole)][0], depth)) if depth else ())


class _Piece(NamedTuple):
    # Up to the last of the tokens.
    path: Path
    tokens: Sequence[int]
    # Who wants the logits after them, if anyone does.
    asker: Any


class Forest:
    """`chunk` is the most tokens in a pass under a mask."""

    def __init__(self, model: Any, device: torch.device, chunk: int) -> None:
        self._passes, self._pool, self._device, self._chunk = Passes(model, device), Pool(), device, chunk
        # Of each entry in the cache.
        self._runs = self._depths = self._tensor([])
        # How deep each run goes.
        self._tips: dict[int, int] = {}
        self._new_runs = count()
        self._waiting: list[_Piece] = []
        self.waiting_tokens = 0

    def grow(self, path: Path, tokens: Sequence[int], asker: object = None) -> Path:
        """The tokens are computed by the next `run`, but may be built on at once."""
        if path.runs and self._tips[path.runs[-1][0]] == path.depth:
            before, run = path.runs[:-1], path.runs[-1][0]
        else:
            before, run = path.runs, next(self._new_runs)
        self._tips[run] = path.depth + len(tokens)
        longer = Path((*before, (run, self._tips[run])))
        self._waiting.append(_Piece(longer, tokens, asker))
        self.waiting_tokens += len(tokens)
        return longer

    def run(self) -> Iterator[tuple[list[Any], torch.Tensor]]:
        """For each pass that has askers, these and their logits."""
        pieces, self._waiting, self.waiting_tokens = self._waiting, [], 0
        for chunk in self._chunks(pieces):
            logits = self._advance(chunk)
            if askers := [piece.asker for piece in chunk if piece.asker is not None]:
                yield askers, logits

    def keep(self, paths: Iterable[Path], at_once: bool = False) -> int:
        """Let go of all other tokens, and give the number of those that stay."""
        reach: dict[int, int] = {}
        for path in paths:
            for run, depth in path.runs:
                reach[run] = max(depth, reach.get(run, 0))
        needed = self._seen_by([Path(tuple(reach.items()))])[0].nonzero().squeeze(1)
        if at_once or len(needed) < _SHARE_IN_USE * len(self._runs):
            self._pool.keep(needed)
            self._runs, self._depths, self._tips = self._runs[needed], self._depths[needed], reach
        return len(needed)

    def _chunks(self, pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
        """Short pieces are packed, though the attention across them is computed and then masked."""
        chunk: list[_Piece] = []
        size = 0
        for piece in (part for whole in pieces for part in self._parts(whole)):
            if chunk and size + len(piece.tokens) > self._chunk:
                yield chunk
                chunk, size = [], 0
            chunk.append(piece)
            size += len(piece.tokens)
        if chunk:
            yield chunk

    def _parts(self, piece: _Piece) -> Iterator[_Piece]:
        """A long piece is split evenly, unless it can do without a mask."""
        length = len(piece.tokens)
        start = piece.path.depth - length
        if length <= self._chunk or self._passes.takes_a_chain(start, length):
            yield piece
            return
        size = math.ceil(length / math.ceil(length / self._chunk))
        for first in range(0, length, size):
            last = min(first + size, length)
            yield _Piece(
                piece.path.cut(start + last), piece.tokens[first:last], piece.asker if last == length else None
            )

    def _advance(self, chunk: list[_Piece]) -> torch.Tensor:
        tokens: list[int] = []
        positions: list[int] = []
        owners, runs, wanted = [], [], []
        for number, (path, own, asker) in enumerate(chunk):
            tokens += own
            owners += [number] * len(own)
            runs += [path.runs[-1][0]] * len(own)
            positions += range(path.depth - len(own), path.depth)
            if asker is not None:
                wanted.append(len(tokens) - 1)
        self._runs = torch.cat([self._runs, self._tensor(runs)])
        self._depths = depths = torch.cat([self._depths, self._tensor(positions)])

        seen = self._seen_by([piece.path for piece in chunk])
        columns = seen.any(dim=0).nonzero().squeeze(1)
        is_chain = chunk[-1].path.depth == len(columns) and self._passes.takes_a_chain(positions[0], len(tokens))
        self._pool.columns = None
        if len(columns) < (1 if is_chain else _SHARE_IN_SIGHT) * len(depths):
            self._pool.columns, seen, depths = columns, seen[:, columns], depths[columns]
        visible = None if is_chain else seen[owners] & (depths <= depths[-len(tokens) :, None])
        logits = self._passes.logits(tokens, depths, visible, self._pool, wanted or [0])
        self._pool.size += len(tokens)
        return logits

    def _seen_by(self, paths: Sequence[Path]) -> torch.Tensor:
        """For each path, which entries lie on it."""
        triples = [(row, run, depth) for row, path in enumerate(paths) for run, depth in path.runs]
        rows, runs, depths = self._tensor(triples).reshape(-1, 3).T
        known, places = torch.cat([runs, self._runs]).unique(return_inverse=True)
        reach = torch.zeros(len(paths), len(known), dtype=torch.int32, device=self._device)
        reach[rows, places[: len(runs)]] = depths.int()
        return self._depths.int() < reach[:, places[len(runs) :]]

    def _tensor(self, numbers: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._device)
