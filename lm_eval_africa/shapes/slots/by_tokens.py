"""Slots that are scored as a tag for each token."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lm_eval_africa.documents import Document, comparable
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.shape import Items
from lm_eval_africa.shapes.slots.alignment import align
from lm_eval_africa.shapes.slots.gold import is_marked_text
from lm_eval_africa.shapes.slots.shape import Found, Slots
from lm_eval_africa.shapes.slots.tokens import OTHER, SPAN, Span, bracketed, marked, runs, tagged, words_of


class Annotation(NamedTuple):
    """A parsed answer. The fields are text because lm-eval logs them as text."""

    intent: str
    # One for each token, joined by spaces.
    tags: str
    # Spans that are not in the utterance, as `[slot : words]`.
    strays: str = ""
    # Why the answer counts as invalid; empty if it does not.
    fault: str = ""


class SlotsByTokens(Slots):
    hashed_keys = ("utt", "annot_utt", "intent")
    prediction_type = Annotation

    def check(self) -> None:
        for name in (*self.words, *self.slots):
            if not re.fullmatch(r"\w+", name) or name == OTHER:
                raise UserError(
                    f"{self.benchmark.path}: `scored_by: tokens` needs labels such as alarm_set, and cannot take "
                    f"{name!r}. Remove that line."
                )

    def gold(self, record: Record, document: Document, spans: list[Span]) -> Document:
        if not document["intent"]:
            return {}
        annotated = record.fields[self.benchmark.columns_by_code[document["locale"]].spans]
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

    def identity(self, document: Document) -> set[str]:
        """Punctuation counts, since it may be a token with a tag of its own."""
        return {comparable(document["utt"])}

    def quoted(self, document: Document) -> list[tuple[str, str]]:
        """As the utterance spaces them, which in a language without spaces is not as its tokens are."""
        return words_of(document["utt"], document["tokens"].split(), document["tags"].split())

    def bracketed(self, document: Document) -> str:
        annotated, tags = document["annot_utt"].strip(), document["tags"].split()
        # Under `gold: official` a slot may run on past its bracket.
        if tagged(annotated, self.benchmark.by_code[document["locale"]].by_character)[1] != tags:
            return bracketed(document["tokens"].split(), tags)
        return annotated

    def units(self, document: Document) -> tuple[Sequence[str], str]:
        return document["tokens"].split(), '" "?' if self.benchmark.by_code[document["locale"]].by_character else '" "'

    def slot_types(self, document: Document) -> frozenset[str]:
        return frozenset(document["tags"].split()) - {OTHER}

    def read(self, document: Document, text: str) -> Annotation:
        tokens = document["tokens"].split()
        statement, fault = self.reader(text, tokens)
        if statement.tags is not None:
            return Annotation(
                statement.intent, " ".join((statement.tags + [OTHER] * len(tokens))[: len(tokens)]), "", fault
            )
        tags, strays = align(tokens, statement.quotes, runs(document.get("tags", "").split()))
        listed = " ".join(f"[{_bare(stray.slot)} : {_bare(stray.words)}]" for stray in strays)
        return Annotation(statement.intent, " ".join(tags), listed, fault)

    def values(self, document: Document, prediction: Any) -> dict[str, Any]:
        values = super().values(document, prediction)
        if not self.spec.family.ranks:
            gold = document["tags"].split()
            # With one tag a token, micro F1 is the share of right tags.
            values["slot_token_f1"] = (sum(map(str.__eq__, gold, prediction.tags.split())), len(gold))
        return values

    def items(self, document: Document, prediction: Annotation) -> tuple[Items, Items]:
        predicted = _items_of(prediction.tags) + tuple(stray.item for stray in _strays(prediction))
        return Counter(_items_of(document["tags"])), Counter(predicted)

    def found(self, document: Document, prediction: Annotation | None) -> list[Found]:
        tags = prediction.tags if prediction else document["tags"]
        quoted = words_of(document["utt"], document["tokens"].split(), tags.split())
        in_the_text = [
            Found(slot, words, span) for (_, span), (slot, words) in zip(_items_of(tags), quoted, strict=True)
        ]
        return in_the_text + (_strays(prediction) if prediction else [])

    def label_alone(self, document: Document, label: str) -> Annotation | str:
        return (
            label if self.spec.family.ranks else Annotation(label, " ".join(OTHER for _ in document["tokens"].split()))
        )


# Many utterances have the same tags.
@lru_cache(maxsize=2**14)
def _items_of(tags: str) -> tuple[tuple[str, object], ...]:
    return tuple((span.slot, span) for span in runs(tags.split()))


def _strays(prediction: Annotation) -> list[Found]:
    return [Found(slot.strip(), words.strip(), words) for slot, words in SPAN.findall(prediction.strays)]


def _bare(text: str) -> str:
    return re.sub(r"[\[\]:：]", " ", text)
