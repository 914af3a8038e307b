"""Reading the tags and intent that a model wrote, in either format."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.massive.alignment import Quote, align, fold, quotes
from lm_eval_africa.massive.labels import INTENTS, KNOWN_INTENTS, KNOWN_TAGS, OTHER, TAGS

_SPELLING = {label.lower(): label for label in (*TAGS, *INTENTS)}
_PUNCTUATION = string.punctuation + "“”‘’«»•。–—→"
_ANY_INTENT = "|".join(sorted(INTENTS, key=len, reverse=True))
_INTENT = re.compile(rf"(?<![a-z])({_ANY_INTENT})(?![a-z])", re.IGNORECASE | re.ASCII)
_MARKED_INTENT = re.compile(
    rf"(?:(?:and )?the )?intent[\W_]{{0,8}}(?:is[\W_]{{1,8}})?({_ANY_INTENT})(?![a-z])",
    re.IGNORECASE | re.ASCII,
)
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


def read_annotation(answer: str, tokens: Sequence[str], answer_format: str) -> Annotation:
    words = answer.split()
    if words and words[-1] in KNOWN_INTENTS and KNOWN_TAGS.issuperset(words[:-1]) and answer_format == "tags":
        return _from_words(words, tokens)
    text = final_text(answer)
    fields = json_object(text)
    if fields and (listed := _from_slot_list(fields, tokens)):
        return listed
    if fields:
        # The intent goes last, as it does in a plain answer.
        keys = sorted(fields, key=lambda key: key == "intent")
        text = "\n".join(f"{key}: {fields[key]}" for key in keys)
    # A base model may go on to invent the next request.
    first = text.partition("\nAnnotate:")[0]
    text = first if _INTENT.search(first) else text
    text = _MARKED_ANSWER.split(text)[-1]
    return _read_tags(text, tokens) if answer_format == "tags" else _read_brackets(text, tokens)


def read_intent(answer: str) -> str:
    """The intent of an answer that may hold nothing else. Empty unless there is exactly one."""
    text = final_text(answer)
    named = {intent.lower() for intent in _MARKED_INTENT.findall(text) or _INTENT.findall(text)}
    return named.pop() if len(named) == 1 else ""


def is_whole_answer(line: str, tokens: Sequence[str], answer_format: str) -> bool:
    """Whether a line is an answer and nothing else: tags, spans or the utterance, and then an intent."""
    intent = _closing_intent(line)
    if not intent:
        return False
    rest = _CUE.sub("", line[: line.lower().rindex(intent)], count=1)
    if answer_format == "tags":
        return _is_mostly_labels(_words(rest))
    return "]" in rest or fold(rest.strip(_PUNCTUATION + " ")) == fold("".join(tokens).strip(_PUNCTUATION))


def given_annotation(text: str, tokens: Sequence[str], answer_format: str) -> str:
    """The part of an unfinished text that holds its answer. Empty if it has given none."""
    whole = next((line for line in text.splitlines() if is_whole_answer(line, tokens, answer_format)), "")
    finished = text.rpartition("\n")[0]
    # An answer over several lines shows that it is whole by being well formed.
    has_slots = answer_format == "tags" or "]" in finished
    return whole or (finished if has_slots and not read_annotation(finished, tokens, answer_format).fault else "")


def _words(text: str) -> list[str]:
    stripped = (word.strip(_PUNCTUATION) for word in re.split(r"[\s,;|]+", text))
    return [_SPELLING.get(word.lower(), word) for word in stripped if word]


def _is_mostly_labels(words: Sequence[str]) -> bool:
    return 2 * sum(word.lower() in _SPELLING for word in words) >= len(words) > 0


def _intent_last(text: str) -> str:
    """Move an intent that is introduced as such to the end, where the protocol has it."""
    marked = {intent.lower() for intent in _MARKED_INTENT.findall(text)}
    if len(marked) != 1:
        return text
    before, _, after = _MARKED_INTENT.split(text, maxsplit=1)
    comes_first = not any(_is_mostly_labels(_tag_words(line)) or "]" in line for line in before.splitlines())
    return f"{before}\n{_MARKED_INTENT.sub('', after) if comes_first else ''}\n{marked.pop()}"


def _tag_words(line: str) -> list[str]:
    """A line's words, less a lead-in such as "Here are the tags:"."""
    *leads, rest = _LEAD_IN_END.split(line)
    return _words(" ".join([*dropwhile(lambda lead: not _is_mostly_labels(_words(lead)), leads), rest]))


def _tag_answers(text: str) -> Iterator[list[str]]:
    """Each stretch of lines that holds labels, up to an intent."""
    words: list[str] = []
    for line in text.splitlines():
        found = _tag_words(line)
        ends = bool(found) and found[-1] in KNOWN_INTENTS
        if ends or _is_mostly_labels(found):
            words += found
        if ends:
            yield words
            words = []
    if words:
        yield words


def _read_tags(text: str, tokens: Sequence[str]) -> Annotation:
    answers = [_from_words(words, tokens) for words in _tag_answers(_intent_last(text))]
    well_formed = {answer for answer in answers if not answer.fault}
    if len(well_formed) > 1:
        return _from_words([], tokens)._replace(fault="several answers")
    return next(iter(well_formed or answers), None) or _from_words(_words(text), tokens)


def _from_words(words: Sequence[str], tokens: Sequence[str]) -> Annotation:
    intent, tags = words[-1] if words else "", list(words[:-1])
    fault = _fault(intent, tags)
    if not fault and len(tags) != len(tokens):
        fault = f"{len(tags)} tags for {len(tokens)} tokens"
    return Annotation(intent, " ".join((tags + [OTHER] * len(tokens))[: len(tokens)]), fault=fault)


def _read_brackets(text: str, tokens: Sequence[str]) -> Annotation:
    lines = _intent_last(text).splitlines()
    intent = ""
    ends = [place for place, line in enumerate(lines) if _closing_intent(line)]
    if ends:
        # A lead-in may end in an intent too: the answer is where the spans are.
        first_span = next((place for place, line in enumerate(lines) if "]" in line), 0)
        last = next((place for place in ends if place >= first_span), None)
        intent = _closing_intent(lines[ends[-1] if last is None else last])
        lines = lines if last is None else lines[: last + 1]
    return _from_quotes(intent, quotes("\n".join(lines), len(fold("".join(tokens)))), tokens)


def _closing_intent(line: str) -> str:
    """The intent that ends a line, unless the line offers a choice of them."""
    named = list(_INTENT.finditer(line))
    if not named or line[named[-1].end() :].strip(_PUNCTUATION + " \t"):
        return ""
    return named[-1][1].lower() if len({found[1].lower() for found in named}) == 1 else ""


def _from_slot_list(fields: dict[str, Any], tokens: Sequence[str]) -> Annotation | None:
    """An answer that lists its slots in JSON, as a row of the official predictions file does."""
    match fields.get("pred_slots", fields.get("slots")):
        case dict() as by_slot:
            pairs = [(words, slot) for slot, words in by_slot.items()]
        case list() as rows if all(isinstance(row, list) and len(row) == 2 for row in rows):
            pairs = rows
        case _:
            return None
    listed = [Quote("_".join(str(slot).lower().split()) or "?", str(words)) for words, slot in pairs]
    listed = [quote for quote in listed if quote.slot != OTHER.lower()]
    # The list cannot say which of two equal words it means; the annotated utterance can.
    placed = quotes(str(fields.get("pred_annot_utt", "")), len(fold("".join(tokens))))
    agrees = [(q.slot, fold(q.words)) for q in placed] == [(q.slot, fold(q.words)) for q in listed[: len(placed)]]
    intent = str(fields.get("pred_intent", fields.get("intent", ""))).strip().lower()
    return _from_quotes(intent, placed + listed[len(placed) :] if agrees else listed, tokens)


def _from_quotes(intent: str, quoted: list[Quote], tokens: Sequence[str]) -> Annotation:
    tags, strays = align(tokens, quoted)
    return Annotation(
        intent,
        " ".join(tags),
        " ".join(f"[{_bare(stray.slot)[:60]} : {_bare(stray.words)}]" for stray in strays),
        _fault(intent, tags + [stray.slot for stray in strays]),
    )


def _bare(text: str) -> str:
    return re.sub(r"[\[\]:：]", " ", text)


def _fault(intent: str, tags: Sequence[str]) -> str:
    if intent not in KNOWN_INTENTS:
        return "no known intent"
    return "" if KNOWN_TAGS.issuperset(tags) else "unknown tag"
