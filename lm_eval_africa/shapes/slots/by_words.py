"""Slots that are scored by their words, and so may lie inside a word or overlap."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from lm_eval_africa.documents import Document
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.shape import Items, one_of
from lm_eval_africa.shapes.slots import grammars
from lm_eval_africa.shapes.slots.shape import Slots
from lm_eval_africa.shapes.slots.span_reader import Listing, SpanReader, folded
from lm_eval_africa.shapes.slots.tokens import Span, marked, tags_of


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
        answer = self.answer(document)
        if not self.values(document, self.read(document, answer))["exact_match"]:
            if self.format == "spans":
                fix = "Take unpaired brackets and markup out of its spans and labels."
            else:
                fix = "Use the format spans."
            raise record.error(f"the format {self.format} cannot hold this row's answer ({answer[:200]}). {fix}")

    def _quoted(self, document: Document) -> list[tuple[str, str]]:
        """Each gold slot with its words."""
        spans = json.loads(document["spans"])
        return [(slot, " ".join(document["utt"][start:end].split())) for slot, start, end in spans]

    def annotated(self, document: Document) -> str:
        if self.format == "spans":
            return " ".join([document["intent"], *(f"[{slot} : {words}]" for slot, words in self._quoted(document))])
        return f"{document['tags' if self.format == 'tags' else 'annot_utt']} {document['intent']}"

    def grammar(self, document: Document) -> str:
        text = " ".join(document["utt"].split())
        if self.format == "tags":
            return super().grammar(document)
        if not self.slots:
            return f'root ::= " "? ({one_of(self.words)})'
        if self.format == "brackets":
            return grammars.of_brackets(text, "", self.words, self.slots)
        return grammars.of_spans(text, self._most_spans(document), self.words, self.slots)

    def _most_spans(self, document: Document) -> int:
        return max(len(document["tokens"].split()), len(self._quoted(document)))

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset(slot for slot, _ in self._quoted(document))

    @cached_property
    def _reader(self) -> SpanReader:
        return SpanReader(self.words, self.benchmark.labels, self.benchmark.slots, self.format)

    def read(self, document: Document, text: str) -> Listing:
        return self._reader(text, document["tokens"].split(), document["utt"])

    def read_label(self, text: str) -> str:
        return self._reader.intent_alone(text)

    def opens_with_answer(self, document: Document, text: str) -> bool:
        first, line_break, rest = text.partition("\n")
        # The slots may follow the intent on lines of their own.
        goes_on = "]" not in first and not rest.startswith("\n")
        return bool(line_break) and not goes_on and self._is_whole(document, first)

    def given_answer(self, document: Document, text: str) -> str:
        lines = text.splitlines()
        first = next((place for place, line in enumerate(lines) if self._is_whole(document, line)), None)
        return "" if first is None else "\n".join(lines[first:])

    def _is_whole(self, document: Document, line: str) -> bool:
        return self._reader.is_whole_answer(line, document["tokens"].split(), document["utt"])

    def items(self, document: Document, prediction: Listing) -> tuple[Items, Items]:
        return _counted(self._quoted(document)), _counted(prediction.spans)

    def pieces(self, document: Document, prediction: Listing | None) -> list[tuple[str, str]]:
        return [(words, slot) for slot, words in (prediction.spans if prediction else self._quoted(document))]


def _counted(quoted: Iterable[tuple[str, str]]) -> Items:
    return Counter((slot, folded(words)) for slot, words in quoted)
