"""Going through a reply line by line, to gather what it says of this utterance's intent and slots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.shape import INVALID
from lm_eval_africa.shapes.slots.alignment import Quote, fold
from lm_eval_africa.shapes.slots.statements import Parser, Statement
from lm_eval_africa.shapes.slots.vocabulary import PUNCTUATION, Names, Utterance

_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.):])\s+")
# What leads into a statement on its line, such as "**Slots:**" or "Sure, here it is:".
_CUE = re.compile(r"[^\[\]:：|]{1,120}[:：][*_]*|\W*(?:sure|ok|okay)[!.,]", re.IGNORECASE)
_ANSWER_CUE = re.compile(r"\b(?:answer|label|output|result|final|annotation)\b[^:]{0,20}:\W*$", re.IGNORECASE)
_RETRACTION = re.compile(
    r"\b(?:wait|actually|correction|corrected|sorry|oops|mistake|revised|instead|second thought|wrong|incorrect)\b",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(r"\W*(?:or|alternatively)\b", re.IGNORECASE)
_REQUEST = re.compile(r"\W*(?:annotate|request|utterance|input)\W*:", re.IGNORECASE)
# What leads into a statement that is not the answer: a denial, the answer's form, a supposition or another request.
_NOT_MEANT = re.compile(
    r"\W*(?:not|format|wrong)\W*$|.*\bif\b|.*[\"“](?P<quoted>[^\"”]+)[\"”] is labell?ed", re.IGNORECASE
)
_INTENT_CUE = re.compile(r"\W*intent\W*$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[\w\]][.!?]) (?=[A-Z])")


@dataclass
class Candidate:
    statement: Statement
    # Whether a cue such as "Answer:" leads into it, and whether it follows the one before it as another choice.
    is_marked: bool
    is_alternative: bool
    # The entries of a list, as far as it has been read.
    entries: list[Quote] = field(default_factory=list)


@dataclass
class Scanned:
    # All that are about this utterance.
    lines: list[str] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    # The lines that state no slots, and among them the intents that stand on a line alone or after a cue.
    prose: list[str] = field(default_factory=list)
    plain_intents: list[str] = field(default_factory=list)


class Scanner:
    def __init__(self, names: Names, intent_in: LabelReader) -> None:
        self._names, self._intent_in = names, intent_in

    def __call__(self, text: str, utterance: Utterance) -> Scanned:
        parser, reply = Parser(self._names, utterance), Scanned()
        # The prose since the last statement, and whether the next statement answers another request.
        lead, is_foreign = "", False
        for whole in self._lines(text, parser):
            bullet = _BULLET.match(whole)
            line = whole[bullet.end() if bullet else 0 :].strip()
            if _REQUEST.match(line):
                is_foreign = utterance.folded not in fold(line)
                if is_foreign and (reply.candidates or reply.plain_intents):
                    # A base model has gone on to invent the next request.
                    break
                if is_foreign or "[" not in line:
                    continue
            cue, statement, entries = self._parts(parser, line, is_entry=bool(bullet) or line.startswith("|"))
            intent = None if statement and statement.is_copy else self._intent_of_a_line(cue, line)
            not_meant = _NOT_MEANT.match(cue)
            if (statement or intent) and (is_foreign or (not_meant and not utterance.holds(not_meant["quoted"] or ""))):
                is_foreign = False
                continue
            reply.lines.append(whole)
            if (statement or intent) and _RETRACTION.search(lead + (cue if statement else line)):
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
                candidate = Candidate(statement, is_marked, is_alternative, entries)
                if not (is_next and _continues(reply.candidates[-1], candidate)):
                    reply.candidates.append(candidate)
                if not statement.is_plain:
                    reply.prose.append(re.sub(r"\[[^\[\]]*\]", " ", whole))
                lead = "" if statement.is_plain else line[-200:]
        for candidate in reply.candidates:
            if candidate.entries:
                candidate.statement = replace(parser.listed(candidate.entries), intent=candidate.statement.intent)
        return reply

    def _lines(self, text: str, parser: Parser) -> Iterator[str]:
        """A paragraph that thinks aloud is taken sentence by sentence."""
        for line in filter(str.strip, text.splitlines()):
            sentences = _SENTENCE_END.split(line)
            statement = parser.line(line) if len(sentences) > 1 and "[" in line else None
            yield from sentences if statement and not statement.is_plain else [line]

    def _intent_of_a_line(self, cue: str, line: str) -> str | None:
        """Where a line gives an intent and no more: alone, after a cue, or as a correction."""
        rest = line[len(cue) :]
        if intent := self._names.intent(rest):
            return intent
        if _INTENT_CUE.match(cue) and len(rest.split()) == 1 and self._intent_in(rest) == INVALID:
            return rest.strip(PUNCTUATION)
        if _RETRACTION.match(line) and "[" not in line:
            named, cause = self._intent_in.read(line)
            return None if cause else named
        return None

    def _parts(self, parser: Parser, line: str, is_entry: bool) -> tuple[str, Statement | None, list[Quote]]:
        """A line's cue, its statement, and its entries if it is part of a list."""
        found = _CUE.match(line)
        cue = found[0] if found else ""
        intent = self._names.intent(cue) or ""
        if "[" not in line:
            # An utterance may have the punctuation of a list, and an intent the name of a slot.
            copy = parser.copy(line)
            if copy and copy.intent in self._names.intents and not cue:
                return "", copy, []
            if entries := parser.pairs(line, is_entry):
                return "", Statement(), entries
            if cue and (entries := parser.pairs(line[len(cue) :], False)):
                return cue, Statement(intent), entries
        statement = parser.line(line)
        after_the_cue = parser.line(line[len(cue) :]) if cue and not (statement and statement.is_copy) else None
        if after_the_cue and (after_the_cue.is_plain or not statement):
            return cue, replace(after_the_cue, intent=after_the_cue.intent or intent), []
        return ("" if statement else cue), statement, []


def _retract(reply: Scanned, slots_too: bool) -> None:
    reply.prose.clear()
    if slots_too:
        del reply.lines[:-1]
        # Its intent stands until another is given.
        intents = [one.statement.intent for one in reply.candidates if one.statement.intent]
        reply.plain_intents = intents[-1:] or reply.plain_intents
        reply.candidates.clear()
    else:
        reply.plain_intents.clear()
        for candidate in reply.candidates[-1:]:
            candidate.statement.intent = ""


def _continues(earlier: Candidate, later: Candidate) -> bool:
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
