"""Reading the intent and a tag for each token from what a model wrote, as tags or as brackets."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.shapes.slots.alignment import Quote, align, fold, quotes
from lm_eval_africa.shapes.slots.tokens import OTHER

_PUNCTUATION = string.punctuation + "“”‘’«»•。–—→"
_MARKED_ANSWER = re.compile(r"\banswer[*_\"']{0,3}(?: is\b:?|\s?:)", re.IGNORECASE)
_CUE = re.compile(r"^\W*\w+\W{0,2}:")
_LEAD_IN_END = re.compile(r":|[.!?] (?=\S)")


class Annotation(NamedTuple):
    """A parsed answer. The fields are text because lm-eval logs them as text."""

    intent: str
    # One for each token, joined by spaces.
    tags: str
    # Spans that are not in the utterance, as `[slot : words]`.
    strays: str = ""
    # Why the answer counts as invalid; empty if it does not.
    fault: str = ""


class TagReader:
    """Intents and slots are in lower case, and hold no space."""

    def __init__(self, intents: Sequence[str], slots: Sequence[str], form: str) -> None:
        self._intents, self._tags, self._is_tags = set(intents), {OTHER, *slots}, form == "tags"
        self._spelling = {label.lower(): label for label in (*self._tags, *intents)}
        any_intent, flags = "|".join(sorted(intents, key=len, reverse=True)), re.IGNORECASE | re.ASCII
        self._intent = re.compile(rf"(?<![a-z])({any_intent})(?![a-z])", flags)
        self._marked_intent = re.compile(
            rf"(?:(?:and )?the )?intent[\W_]{{0,8}}(?:is[\W_]{{1,8}})?({any_intent})(?![a-z])", flags
        )

    def __call__(self, answer: str, tokens: Sequence[str]) -> Annotation:
        words = answer.split()
        if self._is_tags and words and words[-1] in self._intents and self._tags.issuperset(words[:-1]):
            return self._from_words(words, tokens)
        text = final_text(answer)
        fields = json_object(text) or {}
        listed = listed_slots(fields)
        if listed is not None:
            return self._from_slot_list(fields, listed, tokens)
        if fields:
            # The intent goes last, as it does in a plain answer.
            keys = sorted(fields, key=lambda key: key == "intent")
            text = "\n".join(f"{key}: {fields[key]}" for key in keys)
        # A base model may go on to invent the next request.
        first = text.partition("\nAnnotate:")[0]
        text = first if self._intent.search(first) else text
        text = _MARKED_ANSWER.split(text)[-1]
        return self._read_tags(text, tokens) if self._is_tags else self._read_brackets(text, tokens)

    def intent_alone(self, answer: str) -> str:
        """The intent of an answer that may hold nothing else. Empty unless there is exactly one."""
        text = final_text(answer)
        named = {intent.lower() for intent in self._marked_intent.findall(text) or self._intent.findall(text)}
        return named.pop() if len(named) == 1 else ""

    def is_whole_answer(self, line: str, tokens: Sequence[str]) -> bool:
        """Whether a line is an answer and nothing else: tags, spans or the utterance, and then an intent."""
        intent = self._closing_intent(line)
        if not intent:
            return False
        rest = _CUE.sub("", line[: line.lower().rindex(intent)], count=1)
        if self._is_tags:
            return self._is_mostly_labels(self._words(rest))
        return "]" in rest or fold(rest.strip(_PUNCTUATION + " ")) == fold("".join(tokens).strip(_PUNCTUATION))

    def given_answer(self, text: str, tokens: Sequence[str]) -> str:
        """The part of an unfinished text that holds its answer. Empty if it has given none."""
        whole = next((line for line in text.splitlines() if self.is_whole_answer(line, tokens)), "")
        finished = text.rpartition("\n")[0]
        # An answer over several lines shows that it is whole by being well formed.
        has_slots = self._is_tags or "]" in finished
        return whole or (finished if has_slots and not self(finished, tokens).fault else "")

    def _words(self, text: str) -> list[str]:
        stripped = (word.strip(_PUNCTUATION) for word in re.split(r"[\s,;|]+", text))
        return [self._spelling.get(word.lower(), word) for word in stripped if word]

    def _is_mostly_labels(self, words: Sequence[str]) -> bool:
        return 2 * sum(word.lower() in self._spelling for word in words) >= len(words) > 0

    def _intent_last(self, text: str) -> str:
        """Move an intent that is introduced as such to the end, where the protocol has it."""
        marked = {intent.lower() for intent in self._marked_intent.findall(text)}
        if len(marked) != 1:
            return text
        before, _, after = self._marked_intent.split(text, maxsplit=1)
        has_slots = any(self._is_mostly_labels(self._tag_words(line)) or "]" in line for line in before.splitlines())
        return f"{before}\n{'' if has_slots else self._marked_intent.sub('', after)}\n{marked.pop()}"

    def _tag_words(self, line: str) -> list[str]:
        """A line's words, less a lead-in such as "Here are the tags:"."""
        *leads, rest = _LEAD_IN_END.split(line)
        kept = dropwhile(lambda lead: not self._is_mostly_labels(self._words(lead)), leads)
        return self._words(" ".join([*kept, rest]))

    def _tag_answers(self, text: str) -> Iterator[list[str]]:
        """Each stretch of lines that holds labels, up to an intent."""
        words: list[str] = []
        for line in text.splitlines():
            found = self._tag_words(line)
            ends = bool(found) and found[-1] in self._intents
            if ends or self._is_mostly_labels(found):
                words += found
            if ends:
                yield words
                words = []
        if words:
            yield words

    def _read_tags(self, text: str, tokens: Sequence[str]) -> Annotation:
        answers = [self._from_words(words, tokens) for words in self._tag_answers(self._intent_last(text))]
        well_formed = {answer for answer in answers if not answer.fault}
        if len(well_formed) > 1:
            return self._from_words([], tokens)._replace(fault="several answers")
        return next(iter(well_formed or answers), None) or self._from_words(self._words(text), tokens)

    def _from_words(self, words: Sequence[str], tokens: Sequence[str]) -> Annotation:
        intent, tags = words[-1] if words else "", list(words[:-1])
        fault = self._fault(intent, tags)
        if not fault and len(tags) != len(tokens):
            fault = f"{len(tags)} tags for {len(tokens)} tokens"
        return Annotation(intent, " ".join((tags + [OTHER] * len(tokens))[: len(tokens)]), fault=fault)

    def _read_brackets(self, text: str, tokens: Sequence[str]) -> Annotation:
        lines = self._intent_last(text).splitlines()
        intent = ""
        ends = [place for place, line in enumerate(lines) if self._closing_intent(line)]
        if ends:
            # A lead-in may end in an intent too: the answer is where the spans are.
            first_span = next((place for place, line in enumerate(lines) if "]" in line), 0)
            last = next((place for place in ends if place >= first_span), None)
            intent = self._closing_intent(lines[ends[-1] if last is None else last])
            lines = lines if last is None else lines[: last + 1]
        return self._from_quotes(intent, quotes("\n".join(lines), len(fold("".join(tokens)))), tokens)

    def _closing_intent(self, line: str) -> str:
        """The intent that ends a line, unless the line offers a choice of them."""
        named = list(self._intent.finditer(line))
        if not named or line[named[-1].end() :].strip(_PUNCTUATION + " \t"):
            return ""
        return named[-1][1].lower() if len({found[1].lower() for found in named}) == 1 else ""

    def _from_slot_list(
        self, fields: dict[str, Any], pairs: list[tuple[str, str]], tokens: Sequence[str]
    ) -> Annotation:
        listed = [Quote("_".join(slot.lower().split()) or "?", words) for slot, words in pairs]
        listed = [quote for quote in listed if quote.slot != OTHER.lower()]
        # The list cannot say which of two equal words it means; the annotated utterance can.
        placed = quotes(str(fields.get("pred_annot_utt", "")), len(fold("".join(tokens))))
        agrees = [(q.slot, fold(q.words)) for q in placed] == [(q.slot, fold(q.words)) for q in listed[: len(placed)]]
        intent = str(fields.get("pred_intent", fields.get("intent", ""))).strip().lower()
        return self._from_quotes(intent, placed + listed[len(placed) :] if agrees else listed, tokens)

    def _from_quotes(self, intent: str, quoted: list[Quote], tokens: Sequence[str]) -> Annotation:
        tags, strays = align(tokens, quoted)
        return Annotation(
            intent,
            " ".join(tags),
            " ".join(f"[{_bare(stray.slot)[:60]} : {_bare(stray.words)}]" for stray in strays),
            self._fault(intent, tags + [stray.slot for stray in strays]),
        )

    def _fault(self, intent: str, tags: Sequence[str]) -> str:
        if intent not in self._intents:
            return "no known intent"
        return "" if self._tags.issuperset(tags) else "unknown tag"


def listed_slots(fields: dict[str, Any]) -> list[tuple[str, str]] | None:
    """Each slot with its words, where an answer in JSON lists them as a map or as [words, slot] pairs."""
    match fields.get("pred_slots", fields.get("slots")):
        case dict() as by_slot:
            return [(str(slot), str(words)) for slot, words in by_slot.items()]
        case list() as rows if all(isinstance(row, list) and len(row) == 2 for row in rows):
            return [(str(slot), str(words)) for words, slot in rows]
    return None


def _bare(text: str) -> str:
    return re.sub(r"[\[\]:：]", " ", text)
