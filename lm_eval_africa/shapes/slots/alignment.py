"""Placing spans that a model quotes onto an utterance's tokens."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from lm_eval_africa.shapes.slots.tokens import OTHER, Span

# Turkish and Azerbaijani i do not survive a change of case.
_DOTLESS = str.maketrans({"ı": "i", "\u0307": None})


class Quote(NamedTuple):
    slot: str
    words: str
    # Folded text on either side, which tells repeated words apart.
    before: str = ""
    after: str = ""


def fold(text: str) -> str:
    """Text without what a model may change freely: spacing, letter case and Unicode form."""
    return "".join(unicodedata.normalize("NFD", text).casefold().translate(_DOTLESS).split())


def with_context(pieces: Sequence[str | Quote], reach: int) -> list[Quote]:
    """The quotes among a line's pieces, each with `reach` characters of what stands on either side."""
    folded = [fold(piece if isinstance(piece, str) else piece.words) for piece in pieces]
    starts, whole = [0, *accumulate(map(len, folded))], "".join(folded)
    return [
        piece._replace(before=whole[max(0, start - reach) : start], after=whole[end : end + reach])
        for piece, start, end in zip(pieces, starts, starts[1:], strict=False)
        if isinstance(piece, Quote)
    ]


def align(tokens: Sequence[str], quoted: Iterable[Quote], gold: Collection[Span]) -> tuple[list[str], list[Quote]]:
    """A tag for each token, and the quotes that have no free place in the utterance.

    An answer that does not show which of two equal words it means is taken to mean the gold one.
    """
    folded = [fold(token) for token in tokens]
    whole = "".join(folded)
    starts = [0, *accumulate(map(len, folded))]
    token_at = {offset: place for place, offset in enumerate(starts)}
    tags = [OTHER] * len(tokens)
    strays = []
    previous_end = 0

    def places(words: str) -> list[tuple[int, int]]:
        found = [
            (first, token_at[offset + len(words)])
            for first, offset in enumerate(starts)
            if words and offset + len(words) in token_at and whole.startswith(words, offset)
        ]
        return [(first, end) for first, end in found if set(tags[first:end]) == {OTHER}]

    def fit(quote: Quote, first: int, end: int) -> tuple[int, bool, bool, int]:
        left = commonprefix([quote.before[::-1], whole[: starts[first]][::-1]])
        right = commonprefix([quote.after, whole[starts[end] :]])
        return len(left) + len(right), (quote.slot, first, end) in gold, first >= previous_end, -first

    for quote in quoted:
        words = fold(quote.words)
        if free := places(words) or places(words.strip("\"'`*.,!?")):
            first, previous_end = max(free, key=lambda place: fit(quote, *place))
            tags[first:previous_end] = [quote.slot] * (previous_end - first)
        else:
            strays.append(quote)
    return tags, strays
