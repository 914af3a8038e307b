"""What prompting needs to know of a benchmark, given a task and its options."""

import json
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from lm_eval_africa.documents import Document
from lm_eval_africa.prompting.catalog import Spec
from lm_eval_africa.prompting.options import Options

# What `calibrate` puts in the document's place.
CONTENT_FREE = "N/A"


@dataclass(frozen=True)
class Formulation(ABC):
    spec: Spec
    options: Options
    capitalize: bool = False

    label_column: ClassVar[str]
    all_labels: ClassVar[tuple[str, ...]]
    # The source columns: what the hash of the rows covers.
    columns: ClassVar[tuple[str, ...]]

    @abstractmethod
    def read(self, language: str, split: str) -> list[Document]: ...

    @property
    @abstractmethod
    def words(self) -> dict[str, str]:
        """The labels on offer, each with the word that the model sees for it."""

    @abstractmethod
    def parts(self, document: Document) -> tuple[str, str]:
        """The document's text that is never cut, and its body, which may be."""

    @abstractmethod
    def variables(self, document: Document, fixed: str, body: str) -> dict[str, Any]:
        """What a template receives."""

    @abstractmethod
    def stand_in(self, first: str, rest: str) -> Document:
        """A document made of these words."""

    @abstractmethod
    def identity(self, document: Document) -> set[str]:
        """Texts that a shot must not share with the document."""

    @abstractmethod
    def answer(self, document: Document) -> str:
        """The gold answer as the model should write it."""

    @abstractmethod
    def opens_with_answer(self, document: Document, text: str) -> bool:
        """Whether a reply starts with a whole answer and nothing else, so that the rest is not needed."""

    @abstractmethod
    def given_answer(self, document: Document, text: str) -> str:
        """The answer that an unfinished reply has plainly given. Empty if it has only mentioned some."""

    def longest_answer(self, document: Document, length: Callable[[str], int]) -> int:
        """About the most that a well-formed answer can take, without looking at the gold one."""
        return max(map(length, self.words.values()))

    def grammar(self, document: Document) -> str:
        """The well-formed answers, in GBNF."""
        return f'root ::= " "? ({one_of(self.words.values())})'

    def scenario(self, document: Document) -> str:
        """A class of labels over which shots are spread."""
        return document[self.label_column]

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset()

    @cached_property
    def end_mark(self) -> str:
        """A label that continues another could never outrank it, unless each has an end."""
        words = sorted(self.words.values())
        nested = any(map(str.startswith, words[1:], words))
        # Not a newline, which T5's tokenizer drops.
        return "." if nested and self.spec.family.ranks else ""


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(words: Iterable[str]) -> str:
    return " | ".join(map(literal, words))


def first_words(text: str, count: int | None) -> str:
    if count is None or count >= len(text):
        return text
    # What stays unsplit is the rest of the text.
    rest = text.split(maxsplit=count)[count:]
    return text[: len(text) - len("".join(rest))].rstrip()


def comparable(text: str) -> str:
    return re.sub(r"\s+", "", unicodedata.normalize("NFC", text)).casefold()
