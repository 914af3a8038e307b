"""How a MASSIVE utterance is put to a model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from lm_eval_africa.documents import Document
from lm_eval_africa.massive import reader
from lm_eval_africa.massive.answers import given_annotation, is_whole_answer
from lm_eval_africa.massive.labels import INTENTS, OTHER, SCENARIOS, SLOTS, TAGS
from lm_eval_africa.massive.locales import WITH_SAMPLE
from lm_eval_africa.massive.tokens import bracketed, split, tagged
from lm_eval_africa.prompting.formulation import Formulation, comparable, literal, one_of

_LONGEST_SLOTS = sorted(SLOTS, key=len)[-4:]
_LONGEST_INTENTS = sorted(INTENTS, key=len)[-4:]


class Utterances(Formulation):
    label_column = "intent"
    all_labels = INTENTS
    columns = reader.COLUMNS

    def read(self, language: str, split: str) -> list[Document]:
        return reader.read(language, split, self.options.data_dir, self.options.gold == "official")

    @cached_property
    def words(self) -> dict[str, str]:
        return {intent: intent for intent in INTENTS}

    @cached_property
    def format(self) -> str:
        return "intent" if self.spec.family.ranks else self.options.format

    def parts(self, document: Document) -> tuple[str, str]:
        return document["tokens" if self.format == "tags" else "utt"].strip(), ""

    def variables(self, document: Document, fixed: str, body: str) -> dict[str, Any]:
        locale = WITH_SAMPLE[document["locale"]]
        return {
            "text": fixed,
            "tokens": split(fixed, locale.by_character and self.format != "tags"),
            "format": self.format,
            "labels": INTENTS,
            "intents": INTENTS,
            "scenarios": SCENARIOS,
            "slots": SLOTS,
            "language": locale.name,
        }

    def stand_in(self, first: str, rest: str) -> Document:
        return {"id": "", "locale": self.spec.language, "utt": first, "tokens": first}

    def identity(self, document: Document) -> set[str]:
        return {comparable(document["utt"])}

    def answer(self, document: Document) -> str:
        if self.format == "intent" or not document["intent"]:
            return document["intent"] and document["intent"] + self.end_mark
        if self.format == "tags":
            return f"{document['tags']} {document['intent']}"
        annotated, tags = document["annot_utt"].strip(), document["tags"].split()
        # Under `gold: official` a slot may run on past its bracket.
        if tagged(annotated, WITH_SAMPLE[document["locale"]].by_character)[1] != tags:
            annotated = bracketed(document["tokens"].split(), tags)
        return f"{annotated} {document['intent']}"

    def opens_with_answer(self, document: Document, text: str) -> bool:
        first, line_break, _ = text.partition("\n")
        return bool(line_break) and is_whole_answer(first, document["tokens"].split(), self.format)

    def given_answer(self, document: Document, text: str) -> str:
        return given_annotation(text, document["tokens"].split(), self.format)

    def longest_answer(self, document: Document, length: Callable[[str], int]) -> int:
        tokens = document["tokens"].split()
        slot, intent = max(map(length, _LONGEST_SLOTS)), max(map(length, _LONGEST_INTENTS))
        if self.format == "tags":
            return len(tokens) * slot + intent
        # Unconstrained, more than a few spans is a runaway answer.
        spans = len(tokens) if self.options.constrain else min(len(tokens), 4)
        return sum(map(length, tokens)) + spans * (slot + length("[ : ]")) + intent

    def grammar(self, document: Document) -> str:
        tokens = document["tokens"].split()
        intent = f"intent ::= {one_of(INTENTS)}"
        if self.format == "tags":
            return "\n".join(
                ['root ::= " "?' + ' tag " "' * len(tokens) + " intent", f"tag ::= {one_of(TAGS)}", intent]
            )
        gap = '" "?' if WITH_SAMPLE[document["locale"]].by_character else '" "'
        rules = ['root ::= " "? out0', f"slot ::= {one_of(SLOTS)}", intent, f"out{len(tokens)} ::= intent"]
        for place, token in enumerate(map(literal, tokens)):
            last = place + 1 == len(tokens)
            onward = f"{literal(' ') if last else gap} out{place + 1}"
            rules.append(f'out{place} ::= {token} {onward} | "[" slot " : " in{place}')
            rules.append(f'in{place} ::= {token} "]" {onward}' + ("" if last else f" | {token} {gap} in{place + 1}"))
        return "\n".join(rules)

    def scenario(self, document: Document) -> str:
        return document["intent"].partition("_")[0]

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset(document["tags"].split()) - {OTHER}
