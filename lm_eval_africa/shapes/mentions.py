"""Where a text names labels, and what stands around each place."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lm_eval_africa.catalog.benchmark import Label

# How many characters are looked at on each side of a mention, which keeps reading linear.
REACH = 100
_JOINS = re.compile(
    r"(?:[^\w\n.;:!?✓✔✅✗✘❌]|_){0,8}(?:(?:or|and|and/or|nor)(?: maybe| perhaps| possibly)?[\W_]{1,6})?", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Mention:
    """One label, or several that are joined as in "health or sports"."""

    labels: frozenset[str]
    # Whether it has a label's own word, and not only another form of it.
    is_own_word: bool
    start: int
    end: int
    # Back to the mention before it at most.
    before: str
    after: str
    # Whether `before` goes back to the start of the text.
    is_first: bool
    # Among all mentions of the text.
    place: int


class MentionFinder:
    """`words` gives the word that the prompt offered for each label. If `is_loose`, "not hate" names not_hate."""

    def __init__(self, words: Mapping[str, str], labels: Sequence[Label], is_loose: bool) -> None:
        # A label that was not offered still makes an answer one of several.
        own = {label.name: label.name for label in labels if label.name not in words}
        own |= {word: name for name, word in words.items()}
        forms = {
            spelling: label.name
            for label in labels
            for spelling in label.spellings
            if words.get(label.name, label.name).casefold() == label.name.casefold()
        }
        longest_first = sorted(forms | own, key=len, reverse=True)
        self._meanings = [((forms | own)[word], word in own) for word in longest_first]
        choices = "|".join(f"({_pattern(word, is_loose)})" for word in longest_first)
        # Not inside a word, nor inside a name that is joined by underscores.
        self._word = re.compile(rf"(?<![^\W_])(?<![^\W_]_)(?:{choices})(?!_?[^\W_]|[\u0300-\u036f])")

    def __call__(self, text: str) -> list[Mention]:
        """`text` is in NFC."""
        joined: list[list[re.Match[str]]] = []
        for found in self._word.finditer(text):
            is_joined = joined and _JOINS.fullmatch(text, joined[-1][-1].end(), found.start())
            # "Of health and sports, health fits best" is a list and then a choice.
            if is_joined and all(word.lastindex != found.lastindex for word in joined[-1]):
                joined[-1].append(found)
            else:
                joined.append([found])
        mentions: list[Mention] = []
        previous_end = 0
        for words in joined:
            start, end = words[0].start(), words[-1].end()
            labels, are_own = zip(*(self._meanings[(word.lastindex or 1) - 1] for word in words), strict=True)
            since = max(previous_end, start - REACH)
            before, after = text[since:start], text[end : end + REACH]
            mentions.append(
                Mention(frozenset(labels), any(are_own), start, end, before, after, since == 0, len(mentions))
            )
            previous_end = end
        return mentions


def _pattern(word: str, is_loose: bool) -> str:
    word = unicodedata.normalize("NFC", word)
    if re.fullmatch(r"[-+]?\d+", word):
        # Not a part of another number, such as 4.5, 1,000 or -1.
        return rf"(?<![-−+])(?<!\d[.,/]){word.replace('-', '[-−]').replace('+', '[+]?')}(?:\.0)?(?![.,]\d)"
    pattern = re.escape(word)
    if is_loose:
        pattern = "[ _-]{1,2}".join(map(re.escape, re.split(r"(?<=\w)[ _-](?=\w)", word)))
        pattern = pattern.replace("/", "(?: ?[/&_-] ?| and )")
    # A one-letter label keeps its case, or every "a" would be an answer.
    return f"(?i:{pattern})" if len(word) > 1 else pattern
