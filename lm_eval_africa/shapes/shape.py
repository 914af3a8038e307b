"""What the rest of the package needs to know of a benchmark's shape, given a task and its options."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, Literal

from lm_eval_africa.catalog.benchmark import Benchmark, by_spelling
from lm_eval_africa.catalog.options import Options
from lm_eval_africa.catalog.tasks import Spec
from lm_eval_africa.data.rows import read_rows
from lm_eval_africa.documents import Document, label_key
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.reading import Record

# The prediction for an answer that names no one label.
INVALID = "[invalid]"

Cause = Literal["empty", "refused", "cut off", "no label", "several labels", "unknown label", "wrong length"]
# A label, or a named tuple with an `intent` and a `fault`.
Prediction = Any
# What F1 counts: a class or a slot type, and what tells two of one type apart.
Items = Counter[tuple[str, object]]


@dataclass(frozen=True)
class Shape(ABC):
    spec: Spec
    options: Options
    capitalize: bool = False

    # The document's key for the gold label, and the keys that the hash of the rows covers.
    gold_key: ClassVar[str]
    hashed_keys: ClassVar[tuple[str, ...]]
    # The template for a system that reads no prompt.
    document_alone: ClassVar[str]

    @property
    def benchmark(self) -> Benchmark:
        return self.spec.benchmark

    def check(self) -> None:  # noqa: B027
        """Refuse labels, or words for them, that this shape cannot score."""

    # Rows

    def documents(self, language: str, split: str) -> list[Document]:
        """In the file's order."""
        columns = self.benchmark.columns_by_code[language]
        documents = []
        for identifier, record in read_rows(self.benchmark, language, split, self.options.data_dir):
            document = {"id": identifier} | self.document(record, language, is_labelled=split != "heldout")
            for name in (columns.label, columns.headline, columns.text):
                if name and name in record.fields:
                    document.setdefault(name, str(record.fields[name]))
            if original := record.fields.get(columns.original):
                document["original"] = str(original)
            documents.append(document)
        if split == "train" and self.benchmark.by_code[language].test_in_train:
            tested = {text for document in self.documents(language, "test") for text in self.texts(document)}
            return [document for document in documents if tested.isdisjoint(self.texts(document))]
        return documents

    @abstractmethod
    def document(self, record: Record, language: str, is_labelled: bool) -> Document:
        """A checked row, under the shape's own keys."""

    def slots_in(self, record: Record, language: str) -> Iterator[str]:
        """The slot types of a row, as they are written."""
        return iter(())

    def labels_of(self, language: str) -> list[str]:
        own = self.benchmark.by_code[language].labels
        return [label.name for label in self.benchmark.labels if not own or label.name in own]

    def label_named(self, written: str) -> str | None:
        return self._label_spellings.get(label_key(written))

    @cached_property
    def _label_spellings(self) -> dict[str, str]:
        return by_spelling(self.benchmark.labels)

    def gold_label(self, record: Record, language: str) -> str:
        column = self.benchmark.columns_by_code[language].label
        written = record.code(column)
        label, own = self.label_named(written), self.benchmark.by_code[language].labels
        if label is None or (own and label not in own):
            raise self.unlisted(record, f"{language} {column}", written, self.labels_of(language))
        return label

    def unlisted(self, record: Record, what: str, written: str, choices: Iterable[str]) -> UserError:
        fix = "" if self.benchmark.is_built_in else f" Correct the row, or list it in {self.benchmark.path}."
        return record.error(unknown(what, written, choices) + fix)

    # Prompts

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
    def stand_in(self, fixed: str, body: str) -> Document:
        """A document with these parts."""

    @abstractmethod
    def identity(self, document: Document) -> set[str]:
        """Its own texts, in the form in which they are compared."""

    def texts(self, document: Document) -> set[str]:
        """Those that a shot must not share with the document: its own, and what it was translated from."""
        original = document.get("original", "").strip()
        return self.identity(document) | (self.identity(self.stand_in(original, original)) if original else set())

    @abstractmethod
    def answer(self, document: Document) -> str:
        """The gold answer as the model should write it."""

    def longest_answer(self, document: Document, length: Callable[[str], int]) -> int:
        """About the most that a well-formed answer can take, without looking at the gold one."""
        return max(map(length, self.words.values()))

    def grammar(self, document: Document) -> str:
        """The well-formed answers, in GBNF."""
        return f'root ::= " "? ({one_of(self.words.values())})'

    def scenario(self, document: Document) -> str:
        """A class of labels over which shots are spread."""
        return document[self.gold_key]

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset()

    def language_name(self, code: str) -> str:
        return self.benchmark.by_code[code].name or _name_in_iso_639(code)

    @cached_property
    def end_mark(self) -> str:
        """A label that continues another could never outrank it, unless each has an end."""
        words = sorted(self.words.values())
        nested = any(map(str.startswith, words[1:], words))
        # Not a newline, which T5's tokenizer drops.
        return "." if nested and self.spec.family.ranks else ""

    # Answers

    @abstractmethod
    def read(self, document: Document, text: str) -> Prediction:
        """What a written answer predicts."""

    @abstractmethod
    def cause(self, document: Document, text: str) -> Cause | None:
        """Why a written answer is invalid, if it is."""

    @abstractmethod
    def read_label(self, text: str) -> str:
        """The one label that a written answer names, or `INVALID`."""

    @abstractmethod
    def opens_with_answer(self, document: Document, text: str) -> bool:
        """Whether a reply starts with a whole answer and nothing else, so that the rest is not needed."""

    @abstractmethod
    def given_answer(self, document: Document, text: str) -> str:
        """The answer that an unfinished reply has plainly given. Empty if it has only mentioned some."""

    @abstractmethod
    def values(self, document: Document, prediction: Prediction) -> dict[str, Any]:
        """What one example contributes to each metric. These values stand in the logged samples."""

    @abstractmethod
    def items(self, document: Document, prediction: Prediction) -> tuple[Items, Items]:
        """Those of the gold answer, and those of the prediction."""

    def label_in(self, prediction: Prediction) -> str:
        """Its class or intent, or `INVALID`."""
        return prediction

    def label_alone(self, document: Document, label: str) -> Prediction:
        """The prediction of this label and nothing else."""
        return label

    def logged(self, prediction: Prediction, is_refused: bool = False) -> Any:
        """In the form that it has in a sample."""
        if isinstance(prediction, str):
            return prediction
        return prediction._asdict() | ({"fault": "refused"} if is_refused else {})

    def restored(self, logged: Any) -> Prediction:
        """From the form that a prediction has in a sample."""
        return logged


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(words: Iterable[str]) -> str:
    return " | ".join(map(literal, words))


@cache
def _name_in_iso_639(code: str) -> str:
    """Of a code such as zu, zul, zu-ZA or zul_Latn. Any other stands for itself."""
    import pycountry

    stem = re.split("[-_]", code)[0]
    found = pycountry.languages.get(alpha_2=stem) or pycountry.languages.get(alpha_3=stem)
    return found.name.partition(" (")[0] if found else code
