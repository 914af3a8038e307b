"""Reading the intent and the spans that a model wrote, in any format, where spans are scored by their words."""

import re
import string
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.catalog.benchmark import Label, by_spelling
from lm_eval_africa.documents import comparable
from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.shape import INVALID
from lm_eval_africa.shapes.slots.tag_reader import listed_slots
from lm_eval_africa.shapes.slots.tokens import OTHER, runs, token_places

_PUNCTUATION = string.punctuation + "“”‘’«»•。–—→ \t"
_CUE = re.compile(r"^\W*(?:answer|label|output|intent|slots|tags)\W{0,2}:[*_]*", re.IGNORECASE)
_INTENT_MARK = re.compile(r"\bintent(?=[*_\"']{0,3}(?: ?[:=]| is\b))", re.IGNORECASE)
_CHOICE = re.compile(r"(?:\b(?:or|and|not)|[,/|])\W*$", re.IGNORECASE)


class Listing(NamedTuple):
    """A parsed answer."""

    intent: str
    # Each slot with its words, as the model wrote them.
    spans: Sequence[tuple[str, str]]
    # Why the answer counts as invalid; empty if it does not.
    fault: str = ""


def folded(words: str) -> str:
    """Words without what a model may change freely: letter case, Unicode form and the width of a space."""
    return " ".join(unicodedata.normalize("NFC", words).casefold().split())


class SpanReader:
    def __init__(self, offered: Mapping[str, str], intents: Sequence[Label], slots: Sequence[Label], form: str) -> None:
        self._intents, self._offered, self._format = LabelReader(offered, intents), offered, form
        self._slots = by_spelling(tuple(slots))
        # A slot's name may hold a colon, and a span's words a pair of brackets.
        with_colons = "".join(f"{re.escape(slot.name)} ?|" for slot in slots if ":" in slot.name)
        self._span = re.compile(rf"\[({with_colons}[^\[\]:：\n]{{1,200}})[:：]((?:[^\[\]]|\[[^\[\]]*\])*+)\]")

    def __call__(self, answer: str, tokens: Sequence[str], utterance: str) -> Listing:
        text = unicodedata.normalize("NFC", final_text(answer))
        fields = {} if self._span.search(text.partition("{")[0]) else json_object(text) or {}
        listed = listed_slots(fields)
        if listed is not None:
            intent = str(fields.get("pred_intent", fields.get("intent", "")))
            return self._listing(self._intents(intent), listed, utterance)
        if fields:
            text = "\n".join(f"{key}: {value}" for key, value in fields.items())
        # A base model may go on to invent the next request.
        text = text.partition("\nAnnotate:")[0]
        lines = list(dropwhile(lambda line: not self._span.search(line), text.splitlines()))
        if not lines:
            return self._from_tags(text, tokens, utterance) or self._listing(
                self._intent(text, utterance), [], utterance
            )
        # A line with the intent is the whole answer. Otherwise the spans go on for as long as their lines do.
        intent = self._intent(lines[0], utterance)
        if intent != INVALID:
            return self._listing(intent, self._span.findall(lines[0]), utterance)
        with_spans = takewhile(lambda line: self._span.search(line) or not line.strip(), lines)
        return self._listing(self._intent(text, utterance), self._span.findall("\n".join(with_spans)), utterance)

    def intent_alone(self, answer: str) -> str:
        return self._intent(unicodedata.normalize("NFC", final_text(answer)), "")

    def is_whole_answer(self, line: str, tokens: Sequence[str], utterance: str) -> bool:
        """Whether a line is an answer and nothing else, or as much of one as came before a cut."""
        if self._from_tags(line, tokens, utterance):
            return True
        rest = _CUE.sub("", self._outside(line, utterance)).partition("[")[0]
        intent = self._intents(rest)
        return intent != INVALID and folded(rest).strip(_PUNCTUATION) == folded(intent).strip(_PUNCTUATION)

    def _outside(self, text: str, utterance: str) -> str:
        """The text without its spans, and without its copy of the utterance: an intent may be a word in them."""
        if utterance:
            copy = r"\s*".join(map(re.escape, "".join(unicodedata.normalize("NFC", utterance).split())))
            rest, copies = re.subn(copy, " ", self._span.sub(r"\2", text), count=1, flags=re.IGNORECASE)
            # An utterance may be nothing but its intent's name.
            if copies and (rest.strip(_PUNCTUATION) or self._exactly(utterance) == INVALID):
                return rest
        return self._span.sub(" ", text)

    def _intent(self, text: str, utterance: str) -> str:
        """The one that is named or marked. Of several, the one that stands where the format has it."""
        named = self._intents(_INTENT_MARK.sub("answer", self._outside(text, utterance)))
        if named != INVALID:
            return named
        line = _CUE.sub("", text.strip().partition("\n")[0])
        if self._format == "spans":
            return self._exactly(self._span.split(line, maxsplit=1)[0])
        before, intent = self._closing_intent(line)
        return INVALID if _CHOICE.search(before[-20:]) else intent

    def _exactly(self, text: str) -> str:
        written = folded(text).strip(_PUNCTUATION)
        return next((name for name in self._offered if folded(name).strip(_PUNCTUATION) == written), INVALID)

    def _closing_intent(self, line: str) -> tuple[str, str]:
        """What stands before the intent that ends a line, and that intent."""
        ending = folded(line).rstrip(".!*`\"' ")
        for name in sorted(self._offered, key=len, reverse=True):
            if f" {ending}".endswith(f" {folded(name)}"):
                return ending.removesuffix(folded(name)), name
        return line, INVALID

    def _from_tags(self, text: str, tokens: Sequence[str], utterance: str) -> Listing | None:
        """From the first line that is a tag for each token, or some of them, and then an intent."""
        for line in text.splitlines():
            before, intent = self._closing_intent(_CUE.sub("", line))
            tags = [OTHER if word == OTHER.lower() else self._slots.get(word) for word in before.split()]
            if intent != INVALID and tags and all(tags):
                places = token_places(utterance, tokens)
                spans = runs([str(tag) for tag in tags[: len(tokens)]])
                quoted = [(slot, utterance[places[start][0] : places[end - 1][1]]) for slot, start, end in spans]
                fault = "" if len(tags) == len(tokens) else f"{len(tags)} tags for {len(tokens)} tokens"
                return self._listing(intent, quoted, utterance)._replace(fault=fault)
        return None

    def _listing(self, intent: str, quoted: Iterable[tuple[str, str]], utterance: str) -> Listing:
        spans = []
        fault = "no known intent" if intent == INVALID else ""
        for written, words in quoted:
            slot = self._slots.get(comparable(written)) or self._slots.get(comparable(written.strip(" *\"'`")))
            if not words.strip() or (slot is None and comparable(written) == OTHER.lower()):
                continue
            if slot is None:
                fault = fault or "unknown slot"
            if folded(words) not in folded(utterance):
                words = words.strip(" *\"'`") or words
            spans.append((slot or written.strip()[:60], " ".join(words.split())))
        return Listing("" if intent == INVALID else intent, spans, fault)
