"""Tokens, tags and spans, as the paper defines them."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from lm_eval_africa.massive.labels import OTHER

SPAN = re.compile(r"\[([^\[\]:：]{1,64})[:：]([^\[\]]*)\]")


class Span(NamedTuple):
    slot: str
    start: int
    end: int


def split(text: str, by_character: bool) -> list[str]:
    if not by_character:
        return text.split()
    return [token for chunk in text.split() for token in ([chunk] if chunk.isascii() else chunk)]


def tagged(annotated: str, by_character: bool, official: bool = False) -> tuple[list[str], list[str]]:
    """The tokens of an `annot_utt` and a tag for each.

    The official preprocessing of character-split locales leaves a slot open when its last chunk is ASCII.
    `official` repeats that, so that scores stand beside the paper's.
    """
    tokens: list[str] = []
    tags: list[str] = []
    outside = OTHER
    pieces = SPAN.split(annotated)
    for place in range(0, len(pieces), 3):
        tokens += split(pieces[place], by_character)
        tags += [outside] * (len(tokens) - len(tags))
        if place + 1 < len(pieces):
            slot, words = pieces[place + 1].strip().lower(), pieces[place + 2]
            tokens += split(words, by_character)
            tags += [slot] * (len(tokens) - len(tags))
            runs_on = official and by_character and "".join(words.split()[-1:]).isascii()
            outside = slot if runs_on else OTHER
    return tokens, tags


def spans(tags: Sequence[str]) -> list[Span]:
    """The runs of one tag other than `Other`."""
    found = []
    start = 0
    for tag, run in groupby(tags):
        end = start + len(list(run))
        if tag != OTHER:
            found.append(Span(tag, start, end))
        start = end
    return found


def bracketed(tokens: Sequence[str], tags: Sequence[str]) -> str:
    words = list(tokens)
    for slot, start, end in spans(tags):
        words[start] = f"[{slot} : {words[start]}"
        words[end - 1] += "]"
    return " ".join(words)
