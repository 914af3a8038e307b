"""Telling a reply's intents, slots and words of the utterance apart, however it spells them."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from lm_eval_africa.catalog.benchmark import Label
from lm_eval_africa.shapes.slots.alignment import fold
from lm_eval_africa.shapes.slots.tokens import OTHER

# What a model puts around a name or a quotation.
WRAPPING = " \t*\"'`“”‘’«»"
PUNCTUATION = string.punctuation + WRAPPING + "•。–—→"
_BIO = re.compile(r"^[BILESU]-")


def name_key(text: str) -> str:
    """Equal for alarm_set, "Alarm set" and **ALARM_SET**."""
    return fold(text).replace("_", "").strip(PUNCTUATION)


class Names:
    """A task's intents and slots."""

    def __init__(self, intents: Sequence[Label], slots: Sequence[Label]) -> None:
        self._intents, self._slots = _by_key(intents), _by_key(slots)
        self._tags = {"other": OTHER, "o": OTHER} | self._slots
        self.intents, self.slots = set(self._intents.values()), set(self._slots.values())
        self.longest_intent = max(len(label.name.replace("_", " ").split()) for label in intents)

    def intent(self, written: str) -> str | None:
        return written if written in self.intents else self._intents.get(name_key(written))

    def tag(self, written: str) -> str | None:
        """A slot or `OTHER`, with or without the prefix of a BIO tag."""
        if written in self.slots or written == OTHER:
            return written
        return self._tags.get(name_key(written)) or self._tags.get(name_key(_BIO.sub("", written.strip(PUNCTUATION))))


def _by_key(labels: Sequence[Label]) -> dict[str, str]:
    return {name_key(spelling): label.name for label in labels for spelling in (*label.spellings, label.name)}


def _word_key(word: str) -> str:
    return fold(word).strip(PUNCTUATION)


class Utterance:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tokens

    @cached_property
    def folded(self) -> str:
        return fold("".join(self.tokens))

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(map(_word_key, self.tokens))

    def holds(self, words: str) -> bool:
        folded = fold(words).strip(PUNCTUATION)
        return bool(folded) and folded in self.folded

    def has_word(self, word: str) -> bool:
        # A model may join the characters of a language that is written without spaces.
        return _word_key(word) in self._words or (not word.isascii() and self.holds(word))

    def accounts_for(self, word: str, written: Sequence[str]) -> bool:
        """Whether it has a word as often as `written` does."""
        times = list(map(_word_key, written)).count(_word_key(word))
        return self.has_word(word) and times <= max(1, self._words[_word_key(word)])

    def is_mostly_in(self, words: Sequence[str]) -> bool:
        return 2 * sum(map(self.has_word, words)) >= len(words)
