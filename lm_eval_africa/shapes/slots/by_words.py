"""Slots that are scored by their words, and so may lie inside a word or overlap."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lm_eval_africa.documents import Document, wording
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.shape import Items
from lm_eval_africa.shapes.slots import grammars
from lm_eval_africa.shapes.slots.shape import Found, Slots
from lm_eval_africa.shapes.slots.tokens import Span, marked, tags_of, words_of

_MARKUP = re.compile(r"[\[\]{}<>`\\]")


class Listing(NamedTuple):
    """A parsed answer."""

    intent: str
    # Each slot with its words, as the model wrote them.
    spans: Sequence[tuple[str, str]]
    # Why the answer counts as invalid; empty if it does not.
    fault: str = ""


class SlotsByWords(Slots):
    hashed_keys = ("utt", "spans", "intent")
    prediction_type = Listing

    def gold(self, record: Record, document: Document, spans: list[Span]) -> Document:
        gold = {
            "annot_utt": " ".join(marked(document["utt"], spans).split()),
            "tags": " ".join(tags_of(document["utt"], document["tokens"].split(), spans)),
            "spans": json.dumps(spans, ensure_ascii=False),
        }
        if document["intent"] and not self.spec.family.ranks:
            self._check_answer(record, document | gold)
        return gold

    def _check_answer(self, record: Record, document: Document) -> None:
        """A row on which the right answer would be marked wrong must not be scored."""
        labels = (document["intent"], self.slot_types(document))
        # Reading is slow, and in plain text only a row's labels can keep its spans from being read.
        if self.format == "spans" and labels in self._labels_checked and not _MARKUP.search(document["utt"]):
            return
        self._labels_checked.add(labels)
        answer = self.answer(document)
        if not self.values(document, self.read(document, answer))["exact_match"]:
            if self.format == "spans":
                fix = "Take unpaired brackets and markup out of its spans and labels."
            else:
                fix = "Use the format spans."
            raise record.error(f"the format {self.format} cannot hold this row's answer ({answer[:200]}). {fix}")

    @cached_property
    def _labels_checked(self) -> set[object]:
        return set()

    def identity(self, document: Document) -> set[str]:
        return {wording(document["utt"])}

    def quoted(self, document: Document) -> list[tuple[str, str]]:
        spans = json.loads(document["spans"])
        return [(slot, " ".join(document["utt"][start:end].split())) for slot, start, end in spans]

    def units(self, document: Document) -> tuple[Sequence[str], str]:
        return " ".join(document["utt"].split()), ""

    def spans_grammar(self, document: Document) -> str:
        most = max(len(document["tokens"].split()), len(self.quoted(document)))
        return grammars.of_any_spans(" ".join(document["utt"].split()), most, self.words, self.slots)

    def read(self, document: Document, text: str) -> Listing:
        utterance, tokens = document["utt"], document["tokens"].split()
        statement, fault = self.reader(text, tokens)
        if statement.tags:
            return Listing(statement.intent, words_of(utterance, tokens, statement.tags[: len(tokens)]), fault)
        quoted = [(quote.slot, " ".join(quote.words.split())) for quote in statement.quotes]
        return Listing(statement.intent, quoted, fault)

    def items(self, document: Document, prediction: Listing) -> tuple[Items, Items]:
        gold, predicted = self.found(document, None), self.found(document, prediction)
        return Counter(span.item for span in gold), Counter(span.item for span in predicted)

    def found(self, document: Document, prediction: Listing | None) -> list[Found]:
        """Letter case and Unicode form do not count."""
        quoted = prediction.spans if prediction else self.quoted(document)
        return [Found(slot, words, unicodedata.normalize("NFC", words).casefold()) for slot, words in quoted]

    def label_alone(self, document: Document, label: str) -> Listing | str:
        return label if self.spec.family.ranks else Listing(label, [])
