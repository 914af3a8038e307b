"""Tokens, tags and spans, and the ways from one to another."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

# The tag of a token that is in no slot.
OTHER = "Other"
SPAN = re.compile(r"\[([^\[\]:：]{1,64})[:：]([^\[\]]*)\]")


class Span(NamedTuple):
    """In tokens or in characters, up to just after its last."""

    slot: str
    start: int
    end: int


def split(text: str, by_character: bool) -> list[str]:
    if not by_character:
        return text.split()
    return [token for chunk in text.split() for token in ([chunk] if chunk.isascii() else chunk)]


def tagged(annotated: str, by_character: bool, official: bool = False) -> tuple[list[str], list[str]]:
    """The tokens of a text with `[slot : words]` in it, and a tag for each.

    `official` leaves a slot open when its last chunk is ASCII in a text that is split by character. It repeats a slip
    in a paper's preprocessing, so that scores stand beside that paper's.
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


def runs(tags: Sequence[str]) -> list[Span]:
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
    for slot, start, end in runs(tags):
        words[start] = f"[{slot} : {words[start]}"
        words[end - 1] += "]"
    return " ".join(words)


def token_places(text: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
    """Where each of its tokens starts and ends in a text."""
    places = []
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        places.append((start, end))
    return places


def words_of(text: str, tokens: Sequence[str], tags: Sequence[str]) -> list[tuple[str, str]]:
    """Each run's slot, with its words as the text spaces them."""
    places = token_places(text, tokens)
    return [(slot, " ".join(text[places[start][0] : places[end - 1][1]].split())) for slot, start, end in runs(tags)]


def tags_of(text: str, tokens: Sequence[str], spans: Sequence[Span]) -> list[str]:
    """For each token, the slot of the first span that it has a character in."""
    return [
        next((span.slot for span in spans if span.start < end and start < span.end), OTHER)
        for start, end in token_places(text, tokens)
    ]


def marked(text: str, spans: Sequence[Span]) -> str:
    """A text with each span as `[slot : words]`. One that overlaps an earlier one follows the text."""
    pieces, overlapping = [], []
    done = 0
    for slot, first, last in spans:
        # Spaces at a span's ends stay outside its brackets.
        start, end = last - len(text[first:last].lstrip()), first + len(text[first:last].rstrip())
        span = f"[{slot} : {text[start:end]}]"
        if start < done:
            overlapping.append(span)
        else:
            pieces += [text[done:start], span]
            done = end
    return " ".join(["".join(pieces) + text[done:], *overlapping])
