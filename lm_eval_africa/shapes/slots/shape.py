"""How an utterance is put to a model, whichever way its slots are scored."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from lm_eval_africa.catalog.benchmark import by_spelling
from lm_eval_africa.documents import Document, label_key
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.shape import INVALID, Cause, Prediction, Shape
from lm_eval_africa.shapes.slots import grammars
from lm_eval_africa.shapes.slots.gold import gold_spans
from lm_eval_africa.shapes.slots.reader import NO_INTENT, SEVERAL, UNKNOWN_TAG, SlotReader
from lm_eval_africa.shapes.slots.tokens import OTHER, Span, split

# Without a grammar, an answer with more spans than this is taken to run away.
_USUAL_SPANS = 4
# The longest label in tokens is taken to be among this many that are longest in characters.
_LONGEST_LABELS = 4
_CAUSES: dict[str, Cause | None] = {"": None, UNKNOWN_TAG: "unknown label", SEVERAL: "several labels"}


class Found(NamedTuple):
    slot: str
    words: str
    # Equal for two spans of one slot that count as the same.
    key: object

    @property
    def item(self) -> tuple[str, object]:
        return self.slot, self.key


class Slots(Shape):
    gold_key = "intent"
    document_alone = "{{ text }}"
    prediction_type: ClassVar[Callable[..., Prediction]]

    @abstractmethod
    def gold(self, record: Record, document: Document, spans: list[Span]) -> Document:
        """The keys of a document that hold its slots. `spans` are in characters of its utterance."""

    @abstractmethod
    def quoted(self, document: Document) -> list[tuple[str, str]]:
        """Each gold slot with its words."""

    def bracketed(self, document: Document) -> str:
        return document["annot_utt"]

    @abstractmethod
    def units(self, document: Document) -> tuple[Sequence[str], str]:
        """The pieces of the utterance that a span holds whole, and in GBNF what stands between two."""

    @abstractmethod
    def found(self, document: Document, prediction: Prediction | None) -> list[Found]:
        """The spans of a prediction, or else the gold ones."""

    def document(self, record: Record, language: str, is_labelled: bool) -> Document:
        columns = self.benchmark.columns_by_code[language]
        text = record.text(columns.text)
        if not text.strip():
            raise record.error(f"{columns.text} is empty. Fill or remove the row.")
        tokens = " ".join(split(text, self.benchmark.by_code[language].by_character))
        document = {"locale": language, "utt": text, "annot_utt": "", "intent": "", "tokens": tokens, "tags": ""}
        spans = []
        if is_labelled:
            document["intent"] = self.gold_label(record, language)
            spans = [span._replace(slot=self.slot_named(record, span.slot)) for span in gold_spans(record, columns)]
        return document | self.gold(record, document, spans)

    def slots_in(self, record: Record, language: str) -> Iterator[str]:
        return (span.slot for span in gold_spans(record, self.benchmark.columns_by_code[language]))

    def slot_named(self, record: Record, written: str) -> str:
        if label_key(written) not in self._slot_spellings:
            raise self.unlisted(record, "slot", written, self.slots)
        return self._slot_spellings[label_key(written)]

    @cached_property
    def _slot_spellings(self) -> dict[str, str]:
        return by_spelling(self.benchmark.slots)

    @cached_property
    def slots(self) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.benchmark.slots)

    @cached_property
    def words(self) -> dict[str, str]:
        return {intent: intent for intent in self.labels_of(self.spec.language)}

    @cached_property
    def format(self) -> str:
        return "intent" if self.spec.family.ranks else self.options.format

    def parts(self, document: Document) -> tuple[str, str]:
        return document["tokens" if self.format == "tags" else "utt"].strip(), ""

    def variables(self, document: Document, fixed: str, body: str) -> dict[str, Any]:
        by_character = self.benchmark.by_code[document["locale"]].by_character
        return {
            "text": fixed,
            "tokens": split(fixed, by_character and self.format != "tags"),
            "language": self.language_name(document["locale"]),
            **self._task_variables,
        }

    @cached_property
    def _task_variables(self) -> dict[str, Any]:
        scenarios: dict[str, tuple[str, ...]] = {}
        for intent in self.words:
            scenarios[_scenario(intent)] = (*scenarios.get(_scenario(intent), ()), intent)
        return {
            "format": self.format,
            "labels": tuple(self.words),
            "intents": tuple(self.words),
            "scenarios": scenarios,
            "slots": self.slots,
            "definitions": {
                label.name: label.definition for label in self.benchmark.labels if label.name in self.words
            },
            "slot_definitions": {slot.name: slot.definition for slot in self.benchmark.slots},
        }

    def stand_in(self, fixed: str, body: str) -> Document:
        return {"id": "", "locale": self.spec.language, "utt": fixed, "tokens": fixed}

    def answer(self, document: Document) -> str:
        if not document["intent"]:
            return ""
        if self.format == "intent":
            return document["intent"] + self.end_mark
        if self.format == "spans":
            return " ".join([document["intent"], *(f"[{slot} : {words}]" for slot, words in self.quoted(document))])
        return f"{document['tags'] if self.format == 'tags' else self.bracketed(document)} {document['intent']}"

    def longest_answer(self, document: Document, length: Callable[[str], int]) -> int:
        tokens = document["tokens"].split()
        slot, intent = (max(map(length, labels)) for labels in self._longest_labels)
        if self.format == "tags":
            return len(tokens) * slot + intent
        spans = len(tokens) if self.options.constrain else min(len(tokens), _USUAL_SPANS)
        return sum(map(length, tokens)) + spans * (slot + length("[ : ]")) + intent

    @cached_property
    def _longest_labels(self) -> list[list[str]]:
        return [sorted(labels, key=len)[-_LONGEST_LABELS:] for labels in ([OTHER, *self.slots], self.words)]

    def grammar(self, document: Document) -> str:
        tokens = document["tokens"].split()
        if self.format == "tags":
            return grammars.of_tags(tokens, self.words, self.slots)
        if not self.slots:
            return super().grammar(document)
        if self.format == "brackets":
            return grammars.of_brackets(*self.units(document), self.words, self.slots)
        return self.spans_grammar(document)

    def spans_grammar(self, document: Document) -> str:
        return grammars.of_spans_in_order(*self.units(document), self.words, self.slots)

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset(slot for slot, _ in self.quoted(document))

    def scenario(self, document: Document) -> str:
        return _scenario(document["intent"])

    @cached_property
    def reader(self) -> SlotReader:
        return SlotReader(self.words, self.benchmark.labels, self.benchmark.slots, self.format)

    def cause(self, document: Document, text: str) -> Cause | None:
        statement, fault = self.reader(text, document["tokens"].split())
        if fault == NO_INTENT:
            # In a line of tags with no intent, the last tag takes its place.
            return "no label" if statement.intent in ("", OTHER, *self.slots) else "unknown label"
        return _CAUSES.get(fault, "wrong length")

    def read_label(self, text: str) -> str:
        return self.reader.intent_alone(text)

    def opens_with_answer(self, document: Document, text: str) -> bool:
        return self.reader.opens_with_answer(text, document["tokens"].split())

    def given_answer(self, document: Document, text: str) -> str:
        return self.reader.given_answer(text, document["tokens"].split())

    def values(self, document: Document, prediction: Prediction) -> dict[str, Any]:
        if self.spec.family.ranks:
            return {
                "intent_acc": float(prediction == document["intent"]),
                "weighted_f1": (document["intent"], prediction),
                "invalid": float(prediction == INVALID),
            }
        gold, predicted = self.items(document, prediction)
        right, has_intent = (gold & predicted).total(), prediction.intent == document["intent"]
        return {
            "exact_match": float(has_intent and gold == predicted),
            "intent_acc": float(has_intent),
            "slot_f1": (right, predicted.total() - right, gold.total() - right),
            "invalid": float(bool(prediction.fault)),
        }

    def label_in(self, prediction: Prediction) -> str:
        intent = prediction if isinstance(prediction, str) else prediction.intent
        return intent if intent in self.words else INVALID

    def spelled(self, document: Document, prediction: Prediction | None) -> str:
        """In the format `spans`. With no prediction, the gold answer."""
        spans = [f"[{span.slot} : {span.words}]" for span in self.found(document, prediction)]
        return " ".join([self.label_in(prediction) if prediction else document["intent"], *spans])

    def restored(self, logged: Any) -> Prediction:
        if isinstance(logged, str):
            return logged
        return type(self).prediction_type(**logged) if isinstance(logged, dict) else type(self).prediction_type(*logged)


def _scenario(intent: str) -> str:
    return intent.partition("_")[0]
