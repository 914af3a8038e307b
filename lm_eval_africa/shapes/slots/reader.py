"""Choosing a reply's final answer among its statements, whatever format was asked for. See docs/answers.md."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.catalog.benchmark import Label
from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.shape import INVALID
from lm_eval_africa.shapes.slots.alignment import fold
from lm_eval_africa.shapes.slots.loose import loose_quotes
from lm_eval_africa.shapes.slots.scanning import Candidate, Scanned, Scanner
from lm_eval_africa.shapes.slots.statements import Parser, Statement
from lm_eval_africa.shapes.slots.tokens import OTHER
from lm_eval_africa.shapes.slots.vocabulary import PUNCTUATION, Names, Utterance

NO_INTENT, UNKNOWN_TAG, SEVERAL = "no known intent", "unknown tag", "several answers"

_SPARE_SPANS = 2
_OPEN_BRACKET = re.compile(r"\[[\w ]+:[^\[\]\n]+$")
_LEFTOVERS = re.compile(r"[{}\\]|, *[\w ]+[:=]")
_SENTENCE = re.compile(r"(?:The|This|That|It|So|Here|My) ")
_BARE_WORDS = re.compile(r"[\w-]+(?:[ \t]+[\w-]+)*")


class SlotReader:
    def __init__(self, offered: Mapping[str, str], intents: Sequence[Label], slots: Sequence[Label], form: str) -> None:
        self._names = Names([intent for intent in intents if intent.name in offered], slots)
        # In a sentence, "play music" is not the intent play_music.
        self._intent_in, self._format = LabelReader(offered, intents, is_loose=False), form
        self._scan = Scanner(self._names, self._intent_in)

    def __call__(self, answer: str, tokens: Sequence[str]) -> tuple[Statement, str]:
        """The final answer, and why it counts as invalid. That is empty if it does not."""
        utterance = Utterance(tokens)
        statement = self._bare_tags(answer.strip(), utterance)
        if statement is None:
            text = unicodedata.normalize("NFC", final_text(answer)).replace(" Annotate:", "\nAnnotate:")
            if _OPEN_BRACKET.search(text[-200:]) and "\n" not in text:
                text += "]"
            statement = self._bare_tags(text.rstrip("."), utterance) or self._final(text, utterance)
        if statement is None:
            return Statement(), SEVERAL
        if self._format == "tags" and answer.strip() == statement.intent:
            # A line of no tags.
            statement.tags = []
        return statement, self._fault(statement, len(tokens))

    def intent_alone(self, answer: str) -> str:
        """For a ranking task, whose stored outputs may or may not have slots."""
        intent = self(answer, ["\0"])[0].intent
        return intent if intent in self._names.intents else INVALID

    def opens_with_answer(self, text: str, tokens: Sequence[str]) -> bool:
        first, line_break, rest = text.partition("\n")
        reply = self._scan(first, Utterance(tokens))
        if set(reply.plain_intents) & self._names.intents:
            # Slots may follow on the next lines.
            return self._format == "spans" and rest.startswith("\n") and "slot" not in rest[:40].lower()
        if line_break:
            # More room would not mend an intent that the model has made up.
            return any(one.statement.is_plain and one.statement.intent for one in reply.candidates)
        # A line with far more spans than the utterance has words is running away.
        return first.count("]") > len(tokens) + _SPARE_SPANS

    def given_answer(self, text: str, tokens: Sequence[str]) -> str:
        """The part of an unfinished text that holds its answer. Empty if it has given none."""
        # The cut may have fallen inside a bracket, or inside a last line that does not matter.
        for kept in text[:-200] + re.sub(r"\[[^\]\n]*$", "", text[-200:]), text.rpartition("\n")[0]:
            reply = self._scan(kept, Utterance(tokens))
            stated = [one.statement for one in reply.candidates if one.statement.is_plain]
            if any(map(self._is_whole, stated)) or (reply.plain_intents and (stated or self._format == "spans")):
                return kept
        return ""

    def _is_whole(self, statement: Statement) -> bool:
        return statement.is_plain and statement.intent in self._names.intents

    def _fault(self, statement: Statement, count: int) -> str:
        if statement.intent not in self._names.intents:
            return NO_INTENT
        if not {*(statement.tags or ()), *(quote.slot for quote in statement.quotes)} - {OTHER} <= self._names.slots:
            return UNKNOWN_TAG
        if statement.tags is not None and len(statement.tags) != count:
            return f"{len(statement.tags)} tags for {count} tokens"
        return ""

    def _bare_tags(self, text: str, utterance: Utterance) -> Statement | None:
        """A reply that is one line of tags. As in the paper, its last word is its intent, known or not."""
        if not _BARE_WORDS.fullmatch(text) or _SENTENCE.match(text):
            return None
        *written, last = text.split()
        known = [self._names.tag(word) for word in written]
        unknown = [word for word, tag in zip(written, known, strict=True) if not tag]
        if not written or (unknown and not self._are_tags(written, unknown, last, utterance)):
            return None
        tags = [tag or word for word, tag in zip(written, known, strict=True)]
        return Statement(self._names.intent(last) or self._names.tag(last) or last, tags)

    def _are_tags(self, written: Sequence[str], unknown: Sequence[str], last: str, utterance: Utterance) -> bool:
        """Whether words of which some are unknown are still tags, and not a copy of the utterance or a phrase."""
        of_the_utterance = sum(map(utterance.has_word, unknown))
        opens_with_intent = self._names.intent(written[0]) and self._names.tag(last)
        ends_in_a_long_intent = self._names.intent(" ".join([*unknown, last]))
        is_copy = 2 * of_the_utterance > len(written) or list(written) == list(utterance.tokens)
        if opens_with_intent or ends_in_a_long_intent or is_copy:
            return False
        if OTHER in written or 2 * len(unknown) <= len(written):
            return True
        is_phrase = of_the_utterance or any(map(self._names.intent, unknown)) or not " ".join(unknown).islower()
        return not is_phrase and (len(unknown) < len(written) or bool(self._names.intent(last)) or "_" in last)

    def _final(self, text: str, utterance: Utterance) -> Statement | None:
        """None if several answers stand on an equal footing."""
        parser, fields = Parser(self._names, utterance), _json_fields(text)
        statement = parser.json(fields) if fields else None
        if statement:
            named = fields.get("pred_intent") or fields.get("intent") or ""
            outside = text.partition("{")[0] + text.rpartition("}")[2]
            written = named.strip() if isinstance(named, str) else ""
            mentioned = self._intent_in(f"{named} {outside}")
            statement.intent = self._names.intent(written) or written or ("" if mentioned == INVALID else mentioned)
            return statement
        if fields:
            text = "\n".join(f"{key}: {value}" for key, value in fields.items())
        reply = self._scan(text, utterance)
        statement = self._best(reply.candidates, utterance)
        if statement is None:
            return None
        if _may_be_misread(statement, utterance):
            loose = parser.listed(loose_quotes("\n".join(reply.lines), self._names, utterance))
            if loose.quotes or loose.tags:
                statement = replace(loose, intent=statement.intent)
        if statement.intent not in self._names.intents:
            intent = self._intent_apart(reply, statement.intent)
            return None if intent is None else replace(statement, intent=intent)
        return statement

    def _intent_apart(self, reply: Scanned, unknown: str) -> str | None:
        """The intent that stands on a line of its own, or else in a sentence. None if there are several."""
        if len(set(reply.plain_intents)) == 1:
            return reply.plain_intents[0]
        named, cause = self._intent_in.read("\n".join(reply.prose))
        if cause is None:
            return named
        if cause == "several labels":
            return None
        is_one_name = len(reply.prose) == 1 and len(reply.prose[0].split()) == 1
        return unknown or (reply.prose[0].strip(PUNCTUATION) if is_one_name else "")

    def _best(self, candidates: Sequence[Candidate], utterance: Utterance) -> Statement | None:
        def rank(candidate: Candidate) -> tuple[bool, ...]:
            one = candidate.statement
            fits = all(utterance.holds(quote.words) for quote in one.quotes)
            fits = fits and (one.tags is None or len(one.tags) == len(utterance.tokens))
            is_answer = one.is_plain and bool(one.intent or one.quotes or one.tags)
            return is_answer and candidate.is_marked, is_answer, fits, bool(one.intent), bool(one.quotes or one.tags)

        if not candidates:
            return Statement()
        top = max(map(rank, candidates))
        best = [candidate for candidate in candidates if rank(candidate) == top]
        if not (best[-1].statement.is_plain or best[-1].statement.intent or best[-1].statement.tags):
            return _from_prose([candidate.statement for candidate in candidates], utterance)
        # Of two that stand side by side, neither is final.
        if len(best) > 1 and best[-1].is_alternative and best[-1].statement != best[-2].statement:
            return None
        return best[-1].statement


def _json_fields(text: str) -> dict[str, object]:
    """A bare list of objects is taken for the slots."""
    fields = json_object(text) or {}
    listed = re.search(r"\[\s*\{", text)
    if listed and listed.end() - 1 == text.index("{") and "intent" not in fields:
        return json_object(f'{{"slots": {text[listed.start() : text.rfind("]") + 1]}}}') or fields
    return fields


def _may_be_misread(statement: Statement, utterance: Utterance) -> bool:
    """It has no slots, tags of the wrong number, or pieces of some notation among its words."""
    if statement.tags is not None:
        return len(statement.tags) != len(utterance.tokens)
    leftovers = [quote for quote in statement.quotes if _LEFTOVERS.search(quote.words)]
    if all(quote.slot == "?" for quote in statement.quotes):
        return not (statement.is_copy and statement.intent)
    return any(fold(quote.words) not in utterance.folded for quote in leftovers)


def _from_prose(statements: Sequence[Statement], utterance: Utterance) -> Statement:
    """Where slots are only talked about: each that is in the utterance, once."""
    quotes = [quote for one in statements for quote in one.quotes if utterance.holds(quote.words)]
    return Statement(quotes=list({(quote.slot, fold(quote.words)): quote for quote in quotes}.values()))
