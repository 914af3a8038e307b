"""Reading the label that a model wrote. It never guesses between labels."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.catalog.benchmark import Label
from lm_eval_africa.shapes.shape import INVALID

_LINK = r"[\W_]{0,8}(?:(?:is|would be|should be)[\W_]{0,8})?$"
_CUE = r"(?:[\s*_\"'`]{0,4}[:=–—-]|\s(?=is|would be|should be))"
_NOUN = r"(?:topic|category|label|class|classification|prediction)"
# What may stand before a label to mark it as the answer, strongest first.
_MARKS = [
    re.compile(rf"final (?:answer|{_NOUN}){_CUE}{_LINK}", re.IGNORECASE),
    re.compile(rf"answer{_CUE}{_LINK}", re.IGNORECASE),
    re.compile(
        rf"(?<!secondary )(?<!second )(?<!other )(?<!related )(?<!possible )(?<![a-z]){_NOUN}"
        rf"(?: (?:of|for) th(?:e|is) (?:news )?(?:article|text|story))?{_CUE}{_LINK}",
        re.IGNORECASE,
    ),
]
_DENIAL = re.compile(
    r"(?:\bnot|n['’]t|\bneither|\bnor|\bnon|nothing to do)"
    r"(?: (?:about|an?|really|related|to|with|on|the|be)){0,3}[ *_\"'`-]{1,4}$",
    re.IGNORECASE,
)
_JOINS = re.compile(r"(?:[^\w\n.]|_){0,6}(?:(?:or|and|and/or)(?: maybe| perhaps| possibly)?[\W_]{1,6})?", re.I)
_LOOK_BACK = 60
# What may stand around a label that is given as the answer, and not just mentioned. No bullet, number or heading
# does.
_WRAP = r"[*_\"'`\[({]*"
_BARE_LEAD = re.compile(rf"\s*{_WRAP}(?:\s*(?:#+ )?{_WRAP}(?:final )?\w+{_WRAP}:{_WRAP}\s*{_WRAP})?", re.IGNORECASE)
_SENTENCE_LEAD = re.compile(
    rf"{_WRAP}th(?:e|is) (?:main )?(?:(?:answer|{_NOUN})(?: (?:of|for) th(?:e|is)(?: news)? \w+)? is"
    rf"|(?:news )?(?:article|text|story) (?:is about|belongs to(?: the topic(?: of)?)?)):? {_WRAP}",
    re.IGNORECASE,
)
_ANSWER_LEAD = re.compile(rf"(?:#+ )?{_WRAP}(?:final )?(?:answer|{_NOUN}){_WRAP}:{_WRAP}\s*{_WRAP}", re.IGNORECASE)
_ENDED = re.compile(r"[*_\"'`\])}]*(?:[ \t]*\n|[.!](?![.?])|(?<=\"),)")


class LabelReader:
    """`words` gives the word that the prompt offered for each label."""

    def __init__(self, words: Mapping[str, str], labels: Sequence[Label]) -> None:
        self._offered = set(words)
        # A label that was not offered still makes an answer one of several.
        spellings = {label.name: label.name for label in labels if label.name not in words}
        for label in labels:
            if words.get(label.name, label.name) == label.name:
                spellings |= dict.fromkeys(label.spellings, label.name)
        spellings |= {word: name for name, word in words.items()}
        spellings = {unicodedata.normalize("NFC", word): name for word, name in spellings.items()}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._spellings = longest_first
        self._labels = [spellings[word] for word in longest_first]
        # A one-letter label keeps its case, or every "a" would be an answer.
        patterns = [f"(?i:{re.escape(word)})" if len(word) > 1 else re.escape(word) for word in longest_first]
        choices = "|".join(f"({pattern})" for pattern in patterns)
        self._mention = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_]|[\u0300-\u036f])")

    def __call__(self, answer: str) -> str:
        text = final_text(answer)
        if fields := json_object(text):
            text = "\n".join(f"{key}: {value}" for key, value in fields.items())
        labels = self._candidates(unicodedata.normalize("NFC", text))
        return labels.pop() if len(labels) == 1 and labels <= self._offered else INVALID

    def opening_answer(self, text: str) -> str:
        """The label that a text opens with, as a line or a sentence of its own. Empty if there is none."""
        return self._stated(unicodedata.normalize("NFC", text), _BARE_LEAD)

    def given_answer(self, text: str) -> str:
        """The label that an unfinished text has given as its answer. Empty if there is none."""
        text = unicodedata.normalize("NFC", text)
        # The cut may have fallen just after the label.
        lines = [f"{line}\n" for line in text.splitlines()]
        marked = {self._stated(line, _ANSWER_LEAD) for line in lines} - {""}
        if opening := self._stated(f"{text}\n", _BARE_LEAD) or self._stated(f"{text}\n", _SENTENCE_LEAD):
            return opening
        words = text.split()
        # One label over and over, of which the last may be cut short.
        if len(set(words[:-1])) == 1 and len(words) > 2:
            return words[0]
        return "\n".join(sorted(marked))

    def _stated(self, text: str, lead: re.Pattern[str]) -> str:
        mention = self._mention.search(text, 0, 2 * _LOOK_BACK + max(map(len, self._spellings)))
        is_stated = mention and lead.fullmatch(text, 0, mention.start()) and _ENDED.match(text, mention.end())
        return mention[0] if mention and is_stated else ""

    def _candidates(self, text: str) -> set[str]:
        mentions = list(self._mention.finditer(text))
        before = [text[max(0, mention.start() - _LOOK_BACK) : mention.start()] for mention in mentions]
        named = {self._label(mention) for mention in mentions}
        if len(named) <= 1:
            return set() if all(_DENIAL.search(lead) for lead in before) else named
        for mark in _MARKS:
            marked = set()
            in_list = False
            for place, mention in enumerate(mentions):
                # "Answer: health or sports" marks both.
                in_list = in_list and bool(_JOINS.fullmatch(text, mentions[place - 1].end(), mention.start()))
                in_list = in_list or bool(mark.search(before[place]))
                if in_list:
                    marked.add(self._label(mention))
            if marked and mark is not _MARKS[-1]:
                return marked
        return marked | self._alone(text)

    def _alone(self, text: str) -> set[str]:
        lines = [line for line in text.splitlines() if "?" not in line]
        labels = set()
        for line in lines:
            if mention := self._mention.search(line):
                rest = line[: mention.start()] + line[mention.end() :]
                if not any(character.isalpha() for character in rest):
                    labels.add(self._label(mention))
        return labels

    def _label(self, mention: re.Match[str]) -> str:
        return self._labels[(mention.lastindex or 1) - 1]
