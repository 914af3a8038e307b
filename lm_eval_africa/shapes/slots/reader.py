"""Choosing a reply's final answer among its statements, whatever format was asked for. See docs/answers.md."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.catalog.benchmark import Label
from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.shape import INVALID
from lm_eval_africa.shapes.slots.alignment import Quote, fold
from lm_eval_africa.shapes.slots.statements import Parser, Statement
from lm_eval_africa.shapes.slots.tokens import OTHER
from lm_eval_africa.shapes.slots.vocabulary import PUNCTUATION, Names, Utterance

NO_INTENT, UNKNOWN_TAG, SEVERAL = "no known intent", "unknown tag", "several answers"

_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.):])\s+")
# What leads into a statement on its line, such as "**Slots:**" or "Sure, here it is:".
_CUE = re.compile(r"[^\[\]:：|]{1,120}[:：][*_]*|\W*(?:sure|ok|okay)[!.,]", re.IGNORECASE)
_ANSWER_CUE = re.compile(r"\b(?:answer|label|output|result|final|annotation)\b[^:]{0,20}:\W*$", re.IGNORECASE)
_RETRACTION = re.compile(
    r"\b(?:wait|actually|correction|corrected|sorry|oops|mistake|revised|instead|second thought|wrong|incorrect)\b",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(r"\W*(?:or|alternatively)\b", re.IGNORECASE)
_REQUEST = re.compile(r"\W*annotate\W*:", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:The|This|That|It|So|Here|My) ")
_BARE_WORDS = re.compile(r"[\w-]+(?:[ \t]+[\w-]+)*")


@dataclass
class _Candidate:
    statement: Statement
    # Whether a cue such as "Answer:" leads into it, and whether it follows the one before it as another choice.
    is_marked: bool
    is_alternative: bool
    # The entries of a list, as far as it has been read.
    entries: list[Quote] = field(default_factory=list)


@dataclass
class _Reply:
    candidates: list[_Candidate] = field(default_factory=list)
    # The lines that state no slots, and among them the intents that stand on a line alone or after a cue.
    prose: list[str] = field(default_factory=list)
    plain_intents: list[str] = field(default_factory=list)


class SlotReader:
    def __init__(self, offered: Mapping[str, str], intents: Sequence[Label], slots: Sequence[Label], form: str) -> None:
        self._names = Names([intent for intent in intents if intent.name in offered], slots)
        # In a sentence, "play music" is not the intent play_music.
        self._intent_in, self._format = LabelReader(offered, intents, is_loose=False), form

    def __call__(self, answer: str, tokens: Sequence[str]) -> tuple[Statement, str]:
        """The final answer, and why it counts as invalid. That is empty if it does not."""
        utterance = Utterance(tokens)
        statement = self._bare_tags(answer.strip(), utterance)
        if statement is None:
            text = unicodedata.normalize("NFC", final_text(answer))
            statement = self._bare_tags(text.rstrip("."), utterance) or self._final(text, utterance)
        if statement is None:
            return Statement(), SEVERAL
        if statement.tags is None and not (statement.quotes or statement.is_copy) and self._format == "tags":
            statement.tags = []
        return statement, self._fault(statement, len(tokens))

    def intent_alone(self, answer: str) -> str:
        """For a ranking task, whose stored outputs may or may not have slots."""
        intent = self(answer, ["\0"])[0].intent
        return intent if intent in self._names.intents else INVALID

    def opens_with_answer(self, text: str, tokens: Sequence[str]) -> bool:
        first, line_break, rest = text.partition("\n")
        reply = self._scan(first, Utterance(tokens))
        if reply.plain_intents:
            # Slots may follow on the next lines.
            return self._format == "spans" and rest.startswith("\n") and "slot" not in rest[:40].lower()
        return bool(line_break) and any(self._is_whole(one.statement) for one in reply.candidates)

    def given_answer(self, text: str, tokens: Sequence[str]) -> str:
        """The part of an unfinished text that holds its answer. Empty if it has given none."""
        # The cut may have fallen inside a bracket, or inside a last line that does not matter.
        for kept in re.sub(r"\[[^\]\n]*$", "", text[-200:]).join([text[:-200], ""]), text.rpartition("\n")[0]:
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
        if opens_with_intent or ends_in_a_long_intent or 2 * of_the_utterance > len(written):
            return False
        if OTHER in written or 2 * len(unknown) <= len(written):
            return True
        is_phrase = of_the_utterance or any(map(self._names.intent, unknown)) or not " ".join(unknown).islower()
        return not is_phrase and (len(unknown) < len(written) or bool(self._names.intent(last)) or "_" in last)

    def _final(self, text: str, utterance: Utterance) -> Statement | None:
        """None if several answers stand on an equal footing."""
        fields = _json_fields(text)
        if fields:
            named = next((str(fields[key]) for key in ("pred_intent", "intent") if fields.get(key)), "")
            if statement := Parser(self._names, utterance).json(fields):
                outside = text.partition("{")[0] + text.rpartition("}")[2]
                return replace(statement, intent=self._names.intent(named) or named.strip() or self._mentioned(outside))
            text = "\n".join(f"{key}: {value}" for key, value in fields.items())
        reply = self._scan(text, utterance)
        statement = self._best(reply.candidates, utterance)
        if statement and statement.intent not in self._names.intents:
            intents = set(reply.plain_intents)
            named = min(intents) if len(intents) == 1 else self._mentioned("\n".join(reply.prose))
            if not named and len(intents) > 1:
                return None
            is_one_name = len(reply.prose) == 1 and len(reply.prose[0].split()) == 1
            statement.intent = named or statement.intent or (reply.prose[0].strip(PUNCTUATION) if is_one_name else "")
        return statement

    def _mentioned(self, prose: str) -> str:
        intent = self._intent_in(prose)
        return "" if intent == INVALID else intent

    def _best(self, candidates: Sequence[_Candidate], utterance: Utterance) -> Statement | None:
        def rank(candidate: _Candidate) -> tuple[bool, ...]:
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

    def _scan(self, text: str, utterance: Utterance) -> _Reply:
        parser, reply = Parser(self._names, utterance), _Reply()
        # The prose since the last statement, and whether the next statement answers another request.
        lead, is_foreign = "", False
        for whole in filter(str.strip, text.splitlines()):
            bullet = _BULLET.match(whole)
            line = whole[bullet.end() if bullet else 0 :].strip()
            if _REQUEST.match(line):
                is_foreign = utterance.folded not in fold(line)
                if reply.candidates or reply.plain_intents:
                    # A base model has gone on to invent the next request.
                    break
                continue
            cue, statement, entries = self._parts(parser, line, is_entry=bool(bullet) or line.startswith("|"))
            intent = None if statement and statement.is_copy else self._names.intent(line[len(cue) :])
            if is_foreign and (statement or intent):
                is_foreign = False
                continue
            if (statement or intent) and _RETRACTION.search(lead + cue):
                _retract(reply, slots_too=statement is not None)
            is_marked = bool(_ANSWER_CUE.search(cue or lead))
            if intent or statement is None:
                reply.prose.append(whole)
                reply.plain_intents += filter(None, [intent])
                is_a_rule = not line.strip("|-: ")
                lead = lead if is_a_rule else line[-200:]
            else:
                is_next = bool(reply.candidates) and not (lead or cue)
                is_alternative = is_next or bool(_ALTERNATIVE.match(cue or lead or line))
                candidate = _Candidate(statement, is_marked, is_alternative, entries)
                if not (is_next and _continues(reply.candidates[-1], candidate)):
                    reply.candidates.append(candidate)
                if not statement.is_plain:
                    reply.prose.append(re.sub(r"\[[^\[\]]*\]", " ", whole))
                lead = "" if statement.is_plain else line[-200:]
        for candidate in reply.candidates:
            if candidate.entries:
                candidate.statement = replace(parser.listed(candidate.entries), intent=candidate.statement.intent)
        return reply

    def _parts(self, parser: Parser, line: str, is_entry: bool) -> tuple[str, Statement | None, list[Quote]]:
        """A line's cue, its statement, and its entries if it is part of a list."""
        found = _CUE.match(line)
        cue = found[0] if found else ""
        intent = self._names.intent(cue) or ""
        if "[" not in line:
            if entries := parser.pairs(line, is_entry):
                return "", Statement(), entries
            if cue and (entries := parser.pairs(line[len(cue) :], False)):
                return cue, Statement(intent), entries
        statement = parser.line(line)
        after_the_cue = parser.line(line[len(cue) :]) if cue and not (statement and statement.is_copy) else None
        if after_the_cue and (after_the_cue.is_plain or not statement):
            return cue, replace(after_the_cue, intent=after_the_cue.intent or intent), []
        return ("" if statement else cue), statement, []


def _json_fields(text: str) -> dict[str, object]:
    """A bare list of objects is taken for the slots."""
    fields = json_object(text) or {}
    listed = re.search(r"\[\s*\{", text)
    if listed and listed.end() - 1 == text.index("{") and "intent" not in fields:
        return json_object(f'{{"slots": {text[listed.start() : text.rfind("]") + 1]}}}') or fields
    return fields


def _retract(reply: _Reply, slots_too: bool) -> None:
    reply.prose.clear()
    if slots_too:
        # Its intent stands until another is given.
        reply.plain_intents = [one.statement.intent for one in reply.candidates if one.statement.intent][-1:] or (
            reply.plain_intents
        )
        reply.candidates.clear()
    else:
        reply.plain_intents.clear()
        for candidate in reply.candidates[-1:]:
            candidate.statement.intent = ""


def _continues(earlier: _Candidate, later: _Candidate) -> bool:
    """Add a line to the statement above it, if it is more of the same."""
    first, second = earlier.statement, later.statement
    if not (first.is_plain and second.is_plain) or first.is_copy or second.is_copy or (first.intent and second.intent):
        return False
    if earlier.entries or later.entries:
        if not (earlier.entries and later.entries):
            return False
        earlier.entries += later.entries
    elif first.tags is not None and second.tags is not None and not first.intent and len(second.tags) == 1:
        first.tags += second.tags
    elif first.tags is None and second.tags is None:
        first.quotes += second.quotes
    else:
        return False
    first.intent = first.intent or second.intent
    return True


def _from_prose(statements: Sequence[Statement], utterance: Utterance) -> Statement:
    """Where slots are only talked about: each that is in the utterance, once."""
    quotes = [quote for one in statements for quote in one.quotes if utterance.holds(quote.words)]
    return Statement(quotes=list({(quote.slot, fold(quote.words)): quote for quote in quotes}.values()))
