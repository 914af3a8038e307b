"""The places where a reply states an utterance's slots: as tags, in brackets, in a list, or in JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from lm_eval_africa.shapes.slots.alignment import Quote, fold, with_context
from lm_eval_africa.shapes.slots.tokens import OTHER
from lm_eval_africa.shapes.slots.vocabulary import PUNCTUATION, WRAPPING, Names, Utterance, name_key

# Its words may hold a pair of brackets. The other form is [words](slot).
_BRACKET = re.compile(r"\[((?=[^\[\]\n]{1,200}?[:：=])(?:[^\[\]\n]|\[[^\[\]\n]*\])++)\]|\[([^\[\]\n]++)\]\((\w+)\)")
_SEPARATOR = re.compile(r"[:：=]")
_PAIR_SEPARATOR = re.compile(r"[:：=→|\t]|->|=>| [-–—] ")
# A comma may also stand inside a slot's words, as in a date.
_NEXT_PAIR = re.compile(rf"\$\$|[,;](?=[^,;]*?(?:{_PAIR_SEPARATOR.pattern}|\())")
_WORD_AND_TAG = re.compile(r"(?<!\S)(\S+?)(?:/| ?\()([\w-]+)\)?(?!\S)")
_COMMENT = re.compile(r" \([^()]*\)")
_TAG_IN_PARENTHESES = re.compile(r"^([^()]+) \(([\w-]+)\)$")
_NAME = re.compile(r"[A-Za-z][\w-]*")
_NOTHING = {"", "none", "null", "n/a", "na", "-", "unknown", "unspecified", "notspecified"}
_SLOT_KEYS = ("slot", "slot_type", "slot_name", "type", "tag", "label", "entity", "name")
_WORDS_KEYS = ("value", "words", "text", "span", "word", "token", "slot_value", "name")
# Fewer tags than this in a sentence may be ordinary words.
_TAGS_IN_PROSE = 3


@dataclass
class Statement:
    # As it is written, if it is not a known one. Empty if the statement has none.
    intent: str = ""
    # A tag for each token, or else quotations.
    tags: list[str] | None = None
    quotes: list[Quote] = field(default_factory=list)
    # Whether it holds nothing but the answer, and whether that is a copy of the utterance.
    is_plain: bool = True
    is_copy: bool = False


class Parser:
    def __init__(self, names: Names, utterance: Utterance) -> None:
        self._names, self._utterance = names, utterance

    def line(self, text: str) -> Statement | None:
        """`text` has no cue or bullet before it."""
        return self._brackets(text) or self._words_with_tags(text) or self.copy(text) or self._tags(text)

    # Brackets

    def _brackets(self, text: str) -> Statement | None:
        pieces: list[str | Quote] = []
        intent, end = "", 0
        for found in _BRACKET.finditer(text):
            pieces.append(text[end : found.start()])
            end = found.end()
            name, words = (found[3], found[2]) if found[3] else self._halves(found[1])
            if name_key(name) == "intent" and not self._names.tag(name):
                intent = self._names.intent(words) or words.strip()
            else:
                pieces.append(self.quote(name, words))
        if not pieces:
            return None
        pieces.append(text[end:])
        unmarked = "".join(piece if isinstance(piece, str) else piece.words for piece in pieces)
        outside = [piece for piece in pieces if isinstance(piece, str)]
        statement = self.copy(unmarked) or self._around(outside)
        # In a mere list, a span's neighbours say nothing of its place.
        quotes_words = statement.is_copy or any(map(self._utterance.has_word, " ".join(outside).split()))
        quotes = with_context(pieces, len(self._utterance.folded) if quotes_words else 0)
        statement.quotes = [quote for quote in quotes if self._is_a_span(quote)]
        statement.intent = intent or statement.intent
        return statement

    def _halves(self, inside: str) -> tuple[str, str]:
        """At the first separator, unless another has a slot on one side: both slots and words may hold colons."""
        places = [found.start() for found in _SEPARATOR.finditer(inside)]
        for place in places[:2]:
            if self._names.tag(inside[:place]):
                return inside[:place], inside[place + 1 :]
        place = places[-1] if self._names.tag(inside[places[-1] + 1 :]) else places[0]
        return inside[:place], inside[place + 1 :]

    def quote(self, first: str, second: str) -> Quote:
        """From a slot and its words, either way around."""
        names, utterance = self._names, self._utterance
        is_turned = not names.tag(first) and (
            names.tag(second) or (utterance.holds(first) and not utterance.holds(second))
        )
        written, words = (second, first) if is_turned else (first, second)
        unknown = "?" if utterance.has_word(written) else "_".join(written.strip(WRAPPING).lower().split())[:60] or "?"
        is_exact = fold(words) in utterance.folded
        return Quote(names.tag(written) or unknown, (words if is_exact else words.strip(WRAPPING)).strip())

    def _is_a_span(self, quote: Quote) -> bool:
        is_nothing = fold(quote.words) in _NOTHING and not self._utterance.has_word(quote.words)
        return quote.slot != OTHER and not is_nothing

    def copy(self, text: str) -> Statement | None:
        """The utterance, with at most an intent before or after it."""
        copy = self._utterance.folded.strip(PUNCTUATION) or self._utterance.folded
        before, found, after = fold(text).partition(copy)
        if not self._names.intent(after):
            after = after.partition("(")[0]
        rest = f"{before}{after}".strip(PUNCTUATION)
        # An utterance may be nothing but its intent's name.
        if not found or text.strip(PUNCTUATION) in self._names.intents:
            return None
        intent = self._names.intent(re.sub(r"^(intent|label)\W+", "", rest))
        # A word before a colon, such as "Tokens:", is no intent.
        is_one_word = not before.endswith(":") and rest in (fold(word).strip(PUNCTUATION) for word in text.split())
        if intent or not rest or is_one_word:
            return Statement(intent or rest, is_copy=True)
        return None

    def _around(self, outside: Sequence[str]) -> Statement:
        """What stands outside the brackets of a line that is no exact copy of the utterance."""
        words = [word for word in _COMMENT.sub("", " ".join(outside)).split() if word.strip(PUNCTUATION)]
        words = [word for word in words if name_key(word) not in ("intent", "slots", "and")]
        intent, rest = self._split_intent(words)
        if not intent and len(words) == 1 and not self._utterance.has_word(words[0]):
            return Statement(words[0].strip(PUNCTUATION))
        is_joined = "or" in rest and not self._utterance.has_word("or")
        offers_a_choice = is_joined or any(
            self._names.intent(word) and not self._utterance.has_word(word) for word in rest
        )
        return Statement("" if offers_a_choice else intent, is_plain=self._utterance.is_mostly_in(rest))

    def _split_intent(self, words: Sequence[str]) -> tuple[str, Sequence[str]]:
        """The intent that ends or opens some words, and the other words."""
        counts = range(min(len(words), self._names.longest_intent), 0, -1)
        splits = [(words[-count:], words[:-count]) for count in counts]
        for named, rest in splits + [(words[:count], words[count:]) for count in counts]:
            intent = self._names.intent(" ".join(named))
            # In a loose copy of the utterance, its own words are not an intent.
            if intent and not (rest and all(self._utterance.accounts_for(word, words) for word in named)):
                return intent, rest
        return "", words

    # Tags

    def _tags(self, text: str) -> Statement | None:
        words = [word.strip(PUNCTUATION) for word in re.split(r"[\s,;|]+", _COMMENT.sub("", text))]
        words = [word for word in words if word and word.lower() not in ("intent", "tags", "slots")]
        intent, rest = self._split_intent(words)
        known = [self._names.tag(word) for word in rest]
        if rest and known[0] and known[-1] and 2 * sum(map(bool, known)) >= len(rest):
            return Statement(intent, [tag or self._unknown_tag(word) for tag, word in zip(known, rest, strict=True)])
        # The longest run of tags in a sentence, with the intent that follows it.
        stretches = [list(run) for is_tag, run in groupby(range(len(rest)), lambda place: bool(known[place])) if is_tag]
        longest, count = max(stretches, key=len, default=[]), len(self._utterance.tokens)
        if not longest or len(longest) < min(_TAGS_IN_PROSE, count):
            return None
        following = [*rest[longest[-1] + 1 :], intent][0]
        if len(longest) < _TAGS_IN_PROSE and not self._names.intent(following):
            return None
        return Statement(self._names.intent(following) or "", [str(known[place]) for place in longest], is_plain=False)

    def _unknown_tag(self, word: str) -> str:
        return "?" if self._utterance.has_word(word) else word

    def _words_with_tags(self, text: str) -> Statement | None:
        """As in wake/Other me/Other."""
        pairs = _WORD_AND_TAG.findall(text)
        rest = _WORD_AND_TAG.sub("", text).strip(PUNCTUATION)
        if not pairs or not all(self._utterance.has_word(word) for word, _ in pairs):
            return None
        if 2 * sum(bool(self._names.tag(tag)) for _, tag in pairs) < len(pairs) or (
            rest and not self._names.intent(rest)
        ):
            return None
        statement = self.listed([self.quote(tag, word) for word, tag in pairs])
        statement.intent = self._names.intent(rest) or ""
        return statement

    # Lists

    def pairs(self, text: str, is_entry: bool) -> list[Quote]:
        """Of a line such as `time: five am, date: friday`, or `| five | time |`. An entry's slot may be unknown."""
        several = [self._pair(part, False) for part in _NEXT_PAIR.split(text) if part.strip()]
        if len(several) > 1 and all(several):
            return [pair for pair in several if pair]
        pair = self._pair(text, is_entry)
        return [pair] if pair else []

    def _pair(self, text: str, is_entry: bool) -> Quote | None:
        if text.startswith("|"):
            cells = [cell for cell in text.split("|") if cell.strip()]
            # The first may be the token's number.
            halves = cells[1:3] if len(cells) > 2 and cells[0].strip().isdigit() else cells[:2]
        else:
            text = _COMMENT.sub("", _TAG_IN_PARENTHESES.sub(self._as_a_pair, text)).rstrip(" .,")
            halves = _PAIR_SEPARATOR.split(text, maxsplit=1)
            *front, last = _PAIR_SEPARATOR.split(text)
            if len(front) > 1 and self._names.tag(last):
                halves = [text[: -len(last)].rstrip(" :=→->"), last]
        if len(halves) != 2:
            return None
        first, second = (half.strip(WRAPPING) for half in halves)
        names, utterance = self._names, self._utterance
        if names.tag(second) and utterance.holds(first):
            return self.quote(second, first)
        if names.tag(first) and (is_entry or utterance.holds(second) or fold(second) in _NOTHING):
            return self.quote(first, second)
        for slot, words in (first, second), (second, first):
            is_part = utterance.holds(words) and fold(words) != utterance.folded
            if is_entry and is_part and _NAME.fullmatch(slot) and not names.intent(slot):
                return self.quote(slot, words)
        return None

    def _as_a_pair(self, found: re.Match[str]) -> str:
        return f"{found[1]}: {found[2]}" if self._names.tag(found[2]) else found[0]

    def listed(self, quotes: Sequence[Quote]) -> Statement:
        """A list that has an entry for each token is a line of tags."""
        written, tokens = [quote.words for quote in quotes], self._utterance.tokens
        if len(written) == len(tokens) and list(map(name_key, written)) == list(map(name_key, tokens)):
            return Statement(tags=[quote.slot for quote in quotes])
        return Statement(quotes=[quote for quote in quotes if self._is_a_span(quote)])

    # JSON

    def json(self, fields: Mapping[str, Any]) -> Statement | None:
        """None if the slots are not a structure. They may then be text in one of its values."""
        given = next(
            (fields[key] for key in ("pred_slots", "slots", "entities", "tags", "labels") if key in fields), ""
        )
        if given == "" and any(map(self._names.tag, fields)):
            given = {key: value for key, value in fields.items() if self._names.tag(key)}
        if isinstance(given, str):
            return None
        if isinstance(given, list) and given and all(isinstance(tag, str) and self._names.tag(tag) for tag in given):
            return Statement(tags=[str(self._names.tag(tag)) for tag in given])
        statement = self.listed(list(self._json_quotes(given)))
        # A list cannot say which of two equal words it means. The annotated utterance of an official row can.
        marked = self._brackets(str(fields.get("pred_annot_utt", "")))
        placed = marked.quotes if marked else []
        if [_said(quote) for quote in placed] == [_said(quote) for quote in statement.quotes[: len(placed)]]:
            statement.quotes[: len(placed)] = placed
        return statement

    def _json_quotes(self, given: Any) -> Iterator[Quote]:
        for entry in given if isinstance(given, list) else [given]:
            match entry:
                case [words, slot]:
                    is_turned = self._names.tag(str(words)) and not self._names.tag(str(slot))
                    yield self.quote(str(words), str(slot)) if is_turned else self.quote(str(slot), str(words))
                case str():
                    bracketed = self._brackets(entry)
                    yield from bracketed.quotes if bracketed else self.pairs(entry, is_entry=True)
                case dict():
                    yield from self._object_quotes({str(key).lower(): value for key, value in entry.items()})

    def _object_quotes(self, entry: dict[str, Any]) -> Iterator[Quote]:
        """One slot, as in {"type": "time", "value": "six"}, or a map from each slot to its words."""
        slot_key = next((key for key in _SLOT_KEYS if key in entry), None)
        words_key = next((key for key in _WORDS_KEYS if key in entry and key != slot_key), None)
        by_slot = {str(entry[slot_key]): entry[words_key]} if slot_key and words_key else entry
        for slot, values in by_slot.items():
            for value in values if isinstance(values, list) else [values]:
                if isinstance(value, dict):
                    value = next((value[key] for key in _WORDS_KEYS if key in value), None)
                if value is not None:
                    yield self.quote(slot, str(value))


def _said(quote: Quote) -> tuple[str, str]:
    return quote.slot, fold(quote.words)
