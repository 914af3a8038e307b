"""Slots in a notation of the model's own: a slot's name and words of the utterance, with only punctuation between.

This reads `time="six"`, `(six, time)`, `<time>six</time>`, broken JSON, YAML and tables of any layout.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from lm_eval_africa.shapes.slots.alignment import Quote, fold
from lm_eval_africa.shapes.slots.vocabulary import Names, Utterance

# Not the colon of 3:00, nor the apostrophe of it's.
_BETWEEN_CELLS = re.compile(r"</\w+>|\. (?=[A-Z])|[\[\](){}<>,;=|\"`*\\\n“”→]|(?<!\d):|:(?!\d)|(?<!\w)'|'(?!\w)")
_FILLERS = {"the", "a", "an", "is", "as", "and", "slot", "-"}


class _Cell(NamedTuple):
    is_tag: bool
    text: str


def loose_quotes(text: str, names: Names, utterance: Utterance) -> list[Quote]:
    cells = [cell for piece in _BETWEEN_CELLS.split(text) for cell in _cells(piece.strip(" ."), names, utterance)]
    stretches = [list(stretch) for _, stretch in groupby(cells, key=lambda cell: cell.is_tag)]
    if len(stretches) == 2 and len(stretches[0]) == len(stretches[1]):
        # A row of words and a row of tags.
        pairs = list(zip(*stretches, strict=True))
    else:
        tag_first = [(one, other) for one, other in pairwise(cells) if one.is_tag and not other.is_tag]
        tag_last = [(one, other) for one, other in pairwise(cells) if other.is_tag and not one.is_tag]
        # The first of the two wins a tie.
        is_tag_last = bool(cells) and cells[-1].is_tag and not cells[0].is_tag
        pairs = max([tag_last, tag_first] if is_tag_last else [tag_first, tag_last], key=len)
    return [Quote(one.text, other.text) if one.is_tag else Quote(other.text, one.text) for one, other in pairs]


def _cells(piece: str, names: Names, utterance: Utterance) -> Iterator[_Cell]:
    """A tag, words of the utterance, or one of each. Nothing for anything else."""

    def is_quoted(words: list[str]) -> bool:
        joined = " ".join(words)
        is_part = utterance.holds(joined) and (fold(joined) != utterance.folded or len(utterance.tokens) == 1)
        return is_part and (len(words) > 1 or utterance.has_word(joined))

    words = piece.split()
    telling = [word for word in words if word.lower() not in _FILLERS and not names.intent(word)]
    whole = names.tag(piece) or names.tag(" ".join(telling))
    first, last = (names.tag(telling[0]), names.tag(telling[-1])) if telling else (None, None)
    if whole:
        yield _Cell(True, whole)
    elif is_quoted(words):
        yield _Cell(False, piece)
    elif first and is_quoted(telling[1:]):
        yield from (_Cell(True, first), _Cell(False, " ".join(telling[1:])))
    elif last and is_quoted(words[:-1]):
        yield from (_Cell(False, " ".join(words[:-1])), _Cell(True, last))
