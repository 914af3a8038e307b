"""How a text is put to a model, and how its label is scored."""

from collections import Counter
from functools import cached_property
from typing import Any

from lm_eval_africa.documents import Document, wording
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.shape import INVALID, Cause, Items, Shape


class Classification(Shape):
    gold_key = "category"
    hashed_keys = ("category", "headline", "text")
    document_alone = "{{ headline }} {{ text }}"

    def document(self, record: Record, language: str, is_labelled: bool) -> Document:
        columns = self.benchmark.columns_by_code[language]
        label = self.gold_label(record, language) if is_labelled else ""
        headline = record.text(columns.headline) if columns.headline else ""
        text = record.text(columns.text)
        if not (headline.strip() or text.strip()):
            lacking = " and no ".join(filter(None, [columns.headline, columns.text]))
            raise record.error(f"the row has no {lacking}. Fill or remove it.")
        return {"language": language, "category": label, "headline": headline, "text": text}

    def check(self) -> None:
        names = [label.name for label in self.benchmark.labels]
        chosen = self.options.label_words or {}
        for name in chosen:
            if name not in names:
                raise UserError(f"label_words: {unknown(f'{self.benchmark.name} label', name, names)}")
        for word, count in Counter(chosen.get(name, name).casefold() for name in names).items():
            if count > 1:
                raise UserError(f"label_words: '{word}' would stand for two labels. Give each its own word.")
        for label, word in self.words.items():
            if not self.spec.family.ranks and self.read_label(word) != label:
                raise UserError(f"{self.spec.name}: {word!r} cannot be read in an answer. Rename it with label_words.")

    @cached_property
    def words(self) -> dict[str, str]:
        if self.options.labels == "all":
            labels = [label.name for label in self.benchmark.labels]
        else:
            labels = self.labels_of(self.spec.language)
        chosen = self.options.label_words or {}
        return {label: chosen.get(label, label.capitalize() if self.capitalize else label) for label in labels}

    def parts(self, document: Document) -> tuple[str, str]:
        return (
            document["headline"].strip() if self.options.input != "text" else "",
            document["text"].strip() if self.options.input != "headline" else "",
        )

    def variables(self, document: Document, fixed: str, body: str) -> dict[str, Any]:
        return {
            "article": f"{fixed}\n{body}".strip(),
            "headline": fixed,
            "text": body,
            "labels": list(self.words.values()),
            "definitions": self._definitions,
            "language": self.language_name(document["language"]),
        }

    @cached_property
    def _definitions(self) -> dict[str, str]:
        return {self.words[label.name]: label.definition for label in self.benchmark.labels if label.name in self.words}

    def stand_in(self, fixed: str, body: str) -> Document:
        return {"id": "", "language": self.spec.language, "headline": fixed, "text": body}

    def identity(self, document: Document) -> set[str]:
        return {wording(document["headline"]), wording(document["text"])} - {""}

    def answer(self, document: Document) -> str:
        return self.words[document["category"]] + self.end_mark if document["category"] else ""

    @cached_property
    def _reader(self) -> LabelReader:
        return LabelReader(self.words, self.benchmark.labels)

    def read(self, document: Document, text: str) -> str:
        return self._reader(text)

    def cause(self, document: Document, text: str) -> Cause | None:
        return self._reader.read(text)[1]

    def read_label(self, text: str) -> str:
        return self._reader(text)

    def opens_with_answer(self, document: Document, text: str) -> bool:
        return bool(self._reader.opening_answer(text))

    def given_answer(self, document: Document, text: str) -> str:
        return self._reader.given_answer(text)

    def values(self, document: Document, prediction: str) -> dict[str, Any]:
        pair = (document["category"], prediction)
        return {
            "weighted_f1": pair,
            "macro_f1": pair,
            "acc": float(prediction == document["category"]),
            "invalid": float(prediction == INVALID),
        }

    def items(self, document: Document, prediction: str) -> tuple[Items, Items]:
        return Counter([(document["category"], None)]), Counter([(prediction, None)])
