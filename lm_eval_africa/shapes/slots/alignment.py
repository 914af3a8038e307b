"""Placing spans that a model quotes onto an utterance's tokens."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from lm_eval_africa.shapes.slots.tokens import OTHER, SPAN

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


def quotes(annotated: str, reach: int) -> list[Quote]:
    """The `[slot : words]` spans of a text, each with `reach` characters of context."""
    pieces = SPAN.split(annotated)
    folded = [fold(piece) if place % 3 != 1 else "" for place, piece in enumerate(pieces)]
    starts = [0, *accumulate(map(len, folded))]
    whole = "".join(folded)
    return [
        Quote(
            "_".join(pieces[place - 1].strip(" *\"'`").lower().split()) or "?",
            pieces[place].strip(),
            whole[max(0, starts[place] - reach) : starts[place]],
            whole[starts[place + 1] : starts[place + 1] + reach],
        )
        for place in range(2, len(pieces), 3)
    ]


def align(tokens: Sequence[str], quoted: Iterable[Quote]) -> tuple[list[str], list[Quote]]:
    """A tag for each token, and the quotes that have no free place in the utterance."""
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

    def fit(quote: Quote, first: int, end: int) -> tuple[int, bool, int]:
        left = commonprefix([quote.before[::-1], whole[: starts[first]][::-1]])
        right = commonprefix([quote.after, whole[starts[end] :]])
        return len(left) + len(right), first >= previous_end, -first

    for quote in quoted:
        if quote.slot == OTHER.lower():
            continue
        words = fold(quote.words)
        if free := places(words) or places(words.strip("\"'`*.,!?")):
            first, previous_end = max(free, key=lambda place: fit(quote, *place))
            tags[first:previous_end] = [quote.slot] * (previous_end - first)
        else:
            strays.append(quote)
    return tags, strays
