"""Slots that are scored as a tag for each token."""

import re
from collections import Counter
from functools import cached_property
from itertools import groupby
from typing import Any

from lm_eval_africa.documents import Document
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.shape import INVALID, Items
from lm_eval_africa.shapes.slots import grammars
from lm_eval_africa.shapes.slots.gold import is_marked_text
from lm_eval_africa.shapes.slots.shape import Slots
from lm_eval_africa.shapes.slots.tag_reader import Annotation, TagReader
from lm_eval_africa.shapes.slots.tokens import OTHER, SPAN, Span, bracketed, marked, runs, tagged


class SlotsByTokens(Slots):
    hashed_keys = ("utt", "annot_utt", "intent")
    prediction_type = Annotation

    def check(self) -> None:
        for name in (*self.words, *self.slots):
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name == OTHER.lower():
                raise UserError(
                    f"{self.benchmark.path}: `scored_by: tokens` needs labels such as alarm_set, and cannot take "
                    f"{name!r}. Remove that line."
                )

    def gold(self, record: Record, document: Document, spans: list[Span]) -> Document:
        if not document["intent"]:
            return {}
        annotated = record.fields[self.benchmark.columns.spans]
        # A marked text stays as it is written, since its spacing decides the tokens of a language without spaces.
        if not is_marked_text(annotated):
            annotated = marked(document["utt"], spans)
        by_character = self.benchmark.by_code[document["locale"]].by_character
        tokens, tags = tagged(annotated, by_character, self.options.gold == "official")
        gap = "" if by_character else " "
        if gap.join(tokens) != gap.join(document["tokens"].split()):
            raise record.error(
                f"a span lies inside a word or overlaps another, and the slots of {self.benchmark.name} are scored "
                "by tokens. Mark whole words."
            )
        tags = [tag if tag == OTHER else self.slot_named(record, tag) for tag in tags]
        return {"annot_utt": annotated, "tokens": " ".join(tokens), "tags": " ".join(tags)}

    def annotated(self, document: Document) -> str:
        if self.format == "tags":
            return f"{document['tags']} {document['intent']}"
        annotated, tags = document["annot_utt"].strip(), document["tags"].split()
        # Under `gold: official` a slot may run on past its bracket.
        if tagged(annotated, self.benchmark.by_code[document["locale"]].by_character)[1] != tags:
            annotated = bracketed(document["tokens"].split(), tags)
        return f"{annotated} {document['intent']}"

    def grammar(self, document: Document) -> str:
        if self.format == "tags" or not self.slots:
            return super().grammar(document)
        gap = '" "?' if self.benchmark.by_code[document["locale"]].by_character else '" "'
        return grammars.of_brackets(document["tokens"].split(), gap, self.words, self.slots)

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset(document["tags"].split()) - {OTHER}

    @cached_property
    def _reader(self) -> TagReader:
        return TagReader(list(self.words), self.slots, self.format)

    def read(self, document: Document, text: str) -> Annotation:
        return self._reader(text, document["tokens"].split())

    def read_label(self, text: str) -> str:
        return self._reader.intent_alone(text) or INVALID

    def opens_with_answer(self, document: Document, text: str) -> bool:
        first, line_break, _ = text.partition("\n")
        return bool(line_break) and self._reader.is_whole_answer(first, document["tokens"].split())

    def given_answer(self, document: Document, text: str) -> str:
        return self._reader.given_answer(text, document["tokens"].split())

    def values(self, document: Document, prediction: Any) -> dict[str, Any]:
        values = super().values(document, prediction)
        if not self.spec.family.ranks:
            gold = document["tags"].split()
            # With one tag a token, micro F1 is the share of right tags.
            values["slot_token_f1"] = (sum(map(str.__eq__, gold, prediction.tags.split())), len(gold))
        return values

    def items(self, document: Document, prediction: Annotation) -> tuple[Items, Items]:
        gold: Items = Counter((span.slot, span) for span in runs(document["tags"].split()))
        predicted: Items = Counter((span.slot, span) for span in runs(prediction.tags.split()))
        predicted.update((slot.strip(), words) for slot, words in SPAN.findall(prediction.strays))
        return gold, predicted

    def pieces(self, document: Document, prediction: Annotation | None) -> list[tuple[str, str]]:
        tags = prediction.tags if prediction else document["tags"]
        stretches = groupby(zip(document["tokens"].split(), tags.split(), strict=True), key=lambda pair: pair[1])
        pieces = [(" ".join(token for token, _ in stretch), tag) for tag, stretch in stretches]
        strays = SPAN.findall(prediction.strays) if prediction else []
        return pieces + [(words.strip(), f"{slot.strip()}, not in the text") for slot, words in strays]
