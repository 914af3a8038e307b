"""Reading the label that a model wrote, by the kinds of evidence that docs/answers.md lists. It never guesses."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from lm_eval_africa.answers import final_text, json_object
from lm_eval_africa.catalog.benchmark import Label
from lm_eval_africa.shapes.mentions import Mention, MentionFinder
from lm_eval_africa.shapes.shape import INVALID, Cause

_words = partial(re.compile, flags=re.IGNORECASE)

# Markup, quotes and spaces.
_WRAP = r"[ \t*_\"'`“”‘’«»()\[\]{}<>#$]*"
_NOUN = r"(?:topics?|category|categories|labels?|class|classification|prediction|sentiment|intent|section)"
_BULLET = r"(?:[-+•→>]|\d{1,2}[.)]|[A-Za-z][.)])?"

# What takes a mention out of the evidence.
_CLAUSE_END = _words(r"[.;:!?\n,—–]| - |\b(?:(?<!anything )but|however|so|and|yet|because|(?<!than )(?<!of )it['’]s)\b")
_DENIAL = _words(
    r"\b(?:not(?! only)|no(?! doubt)|none|neither|nor|non|nothing|never|cannot|unable|without|unrelated|unlikely"
    r"|(?:rather|more|other) than|instead of|(?:difficult|hard|impossible) to|lack(?:s|ing)?|far from|hardly)\b"
    r"|n['’]t\b|\[ \]|[✗✘❌]"
    r"|\b(?:than(?: an?)?|less about|anything but)\W*$|^\W*over\W*$"
)
_DENIED_AFTER = _words(
    rf"{_WRAP}[:=–—|→-]*{_WRAP}(?:(?:no|none|false|n/a|0%?(?!\.\d))(?=[^\w ]|$| [-–—(])|[✗✘❌]|unlikely|less likely"
    r"|not (?:really|relevant|applicable|at all|mentioned|likely|the|an?)\b)"
    rf"|{_WRAP}:{_WRAP}no \w"
    rf"|{_WRAP}(?:is|does|would|seems?)(?: not|n['’]t)\b"
)
_ASKED = _words(r"(?!, (?:I think|maybe|perhaps|probably))[^.!\n:]*\?(?!\W{0,4}yes\b)")
_ASIDE = _words(
    r"\b(?:(?:al)?though|while|despite|mention\w*|touch\w*|secondary|second|sub-? ?(?:topic|category)|"
    r"(?:other|related|possible|alternative) (?:topic|category|label)s?|at first|initially|might think"
    r"|(?:bit|hint|touch|elements?) of|some|e\.g\.?,?|such as|for example)(?!\w)[^.;\n]{0,40}$"
)
_SINCE_A_COMMA = re.compile(r"(?<!e\.g\.), ")
_SUPPOSED = _words(
    r"\b(?:if(?! i\b| forced)|could argue|(?:one|some) (?:could|would|might|may))\b(?:(?!\bbut\b)[^.\n])*$"
)
_RETRACTION = _words(
    r"\b(?:wait\b|actually,|(?:but|is|['’]s) actually|on (?:second thought|reflection)|correction\b|i meant?\b"
    r"|scratch that|(?:but|hmm+,?) no[.,!])"
)
# Among the words of the text, as in: it says "I tested positive for covid".
_QUOTED_SO_FAR = _words(r"\b(?:says|said|reads|writes|phrase|words|means|translates (?:to|as)):? [\"“]([^\"“”]*)$")
_QUOTED_ON = re.compile(r"[^\"“”\n]*[\"”]")
# A base model goes on to invent the next example.
_NEXT_EXAMPLE = re.compile(r"\s[*#]* ?(?:(?:Article|Text|Annotate|Story|Headline|Question)\**:|Example \d)")

# The kinds of evidence.
_LINK = rf"{_WRAP}(?:[:=–—-]|\n|\b(?:is|are|would be|should be|will be)\b)[\W_]{{0,12}}$"
_ANSWER = _words(rf"\b(?:answer|final {_NOUN}|my response){_LINK}")
_VERB = (
    r"\b(?:is|are|be|['’]s|as|about|under|in|to|(?:topic|category|label) of|on|regarding|choose|pick|say|select|go with"
    r"|fits|has|expresses|indicat(?:es|ing)|suggest(?:s|ing)|conveys|mostly|mainly|primarily)"
    r"(?: (?:an?|the|clearly|mainly|mostly|primarily|probably|likely|most|really|definitely|best|therefore"
    r"|overall)){0,3}"
)
_THEREFORE = _words(
    rf"\b(?:therefore|so|thus|hence|overall|in conclusion|in short|conclusion|verdict)\b"
    rf"(?:[^.\n]{{0,70}}(?:{_VERB}|:)|,)[\W_]{{1,12}}$"
)
_PREFERRED = _words(rf"\b(?:leans? towards?|leaves|makes (?:it|this) an?|(?:go|going) with|settle on) {_WRAP}$")
_BEST = _words(
    rf"{_WRAP}(?:(?:fits|works) (?:best|better)"
    r"|(?:is|seems|would be) (?:to be )?the (?:best|better|closest|most|right|correct))"
)
_FIELD = _words(rf"(?:\b{_NOUN}(?: (?:of|for) th(?:e|is) [\w ]{{1,20}})?|<{_NOUN}>){_WRAP}(?:[:=–—>]|\n)[\W_]{{0,12}}$")
_TICK = _words(rf"{_WRAP}[:=–—|→?-]*{_WRAP}(?:(?:yes|true|most likely|(?:strong|best) (?:match|fit))\b|[✓✔✅])")
_SCORE = re.compile(rf"{_WRAP}[:=–—|-]?{_WRAP}(\d{{1,3}}(?:\.\d+)?)%?(?:[^\w ]|$| [-–—(|])")
_TICKED = _words(rf"(?:\[x\]|[✓✔✅☑]){_WRAP}$")
_LINE_START = re.compile(rf"\n{_WRAP}{_BULLET}{_WRAP}$")
_LINE_END = re.compile(r"(?:[^\w\n]|_)*(?:\n|$)")
_LIST_GOES_ON = _words(r"\W*(?:and|or)\b")
_LIST_ENTRY = re.compile(r"\n\s*(?:[-*+•]|\d\.) \W*$")
_EMPHASIS = re.compile(r"(\*\*|__|[\"“`*«])$")
_EMPHASIS_END = re.compile(r"[.,]?[*_\"”`»]")
_STATEMENT = _words(rf"{_VERB}[ :]{_WRAP}$")
# The label ends its phrase, as it does not in "the health minister".
_PHRASE_END = _words(
    rf"{_WRAP}(?:[^\w\s'’-]|\n|$|- |-related|"
    rf"\b(?:{_NOUN}|news|article|story|because|since|as|due|given|but|(?:al)?though|rather|not|with|in nature)\b)"
)
_CONTRAST = _words(r"\b(?:but|however|really|actually|instead|rather|meant)\b")
_ALSO = _words(r"\b(?:also|or|as well|equally|alternatively)\b")
_DECLINES = _words(r"\bnone of the\b|\bnot (?:one of|among|in) the (?:\w+ )?(?:option|list|categor|topic|label)")
_REFUSES = _words(r"\b(?:sorry|apolog\w+|decline|unable|cannot|can['’]t|won['’]t|prevents?|guidelines|please)\b")
_ANOTHER_ANSWER = _words(
    rf"{_WRAP}(?:(?:{_NOUN}|answer){_WRAP}:{_WRAP}[^\W\d][\w /&-]{{0,30}}"
    rf"|(?!sure|ok|yes|hi\b|hello|certainly|hm|well|alright|thanks|interesting)\w+){_WRAP}[.\n]"
)
# A sentence that lists this many labels recites the choices.
_RECITAL = 4
# A reply of up to this many words that names no label has named something else.
_SHORT_REPLY = 3

# An answer that was plainly given before a cut. No bullet, number or heading stands before it.
_PLAIN_LEAD = _words(rf"\s*[*_\"'`\[({{]*(?:\s*{_WRAP}(?:final )?\w+{_WRAP}:{_WRAP}\s*{_WRAP})?")
_SENTENCE_LEAD = _words(
    rf"{_WRAP}th(?:e|is) (?:main )?(?:(?:answer|{_NOUN})(?: (?:of|for) th(?:e|is)(?: news)? \w+)? is"
    rf"|(?:news )?(?:article|text|story) (?:is about|belongs to(?: the topic(?: of)?)?)):? {_WRAP}"
)
_FIELD_LINE = _words(rf"\n{_WRAP}(?:final )?(?:answer|{_NOUN}){_WRAP}:{_WRAP}$")
_ENDED = re.compile(r"[*_\"'`\])}]*(?:[ \t]*\n|[.!](?![.?])|(?<=\"),)")


class LabelReader:
    """`words` gives the word that the prompt offered for each label."""

    def __init__(self, words: Mapping[str, str], labels: Sequence[Label], is_loose: bool = True) -> None:
        self._offered = set(words)
        self._find = MentionFinder(words, labels, is_loose)

    def __call__(self, answer: str) -> str:
        return self.read(answer)[0]

    def read(self, answer: str) -> tuple[str, Cause | None]:
        """The label, or `INVALID` with the reason."""
        text = unicodedata.normalize("NFC", final_text(answer))
        if fields := json_object(text):
            text = "\n".join(f"{key}: {value}" for key, value in fields.items())
        mentions = _in_force(text, self._find(text))
        labels = next(filter(None, (kind(text, mentions) for kind in _EVIDENCE)), set())
        if len(labels) > 1:
            return INVALID, "several labels"
        if labels and labels <= self._offered:
            return min(labels), None
        names_another = labels or 0 < len(text.split()) <= _SHORT_REPLY or _ANOTHER_ANSWER.match(f"{text}\n")
        return INVALID, "unknown label" if names_another and not _DECLINES.search(text) else "no label"

    def opening_answer(self, text: str) -> str:
        """The label that a text opens with, as a line or a sentence of its own. Empty if there is none."""
        text = unicodedata.normalize("NFC", text)
        return next((text[one.start : one.end] for one in self._find(text)[:1] if _is_given(one, _PLAIN_LEAD)), "")

    def given_answer(self, text: str) -> str:
        """The label that an unfinished text has given as its answer. Empty if there is none."""
        # The cut may have fallen just after the label.
        text = unicodedata.normalize("NFC", text) + "\n"
        mentions, words = self._find(text), text.split()
        # One label over and over, of which the last may be cut short.
        if len(set(words[:-1])) == 1 and len(words) > 2:
            return words[0]
        given = [one for one in mentions[:1] if _is_given(one, _PLAIN_LEAD) or _is_given(one, _SENTENCE_LEAD)]
        given = given or [one for one in mentions if _FIELD_LINE.search(one.before) and _ENDED.match(one.after)]
        return "\n".join(text[one.start : one.end] for one in given)


def _is_given(mention: Mention, lead: re.Pattern[str]) -> bool:
    is_placed = mention.is_first and lead.fullmatch(mention.before) and _ENDED.match(mention.after)
    return bool(is_placed) and len(mention.labels) == 1


def _in_force(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Without those that are denied, only asked about, taken back, or part of an invented next example."""
    if mentions and (invented := _NEXT_EXAMPLE.search(text, mentions[0].end)):
        mentions = [mention for mention in mentions if mention.start < invented.start()]
    kept = []
    for mention in mentions:
        is_denied = _DENIAL.search(_CLAUSE_END.split(mention.before)[-1]) or _DENIED_AFTER.match(mention.after)
        is_whole_reply = mention.is_first and not any(map(str.isalpha, mention.before + mention.after))
        if is_whole_reply or not (is_denied or _ASKED.match(mention.after) or _is_in_a_quotation(mention)):
            kept.append(mention)
    last_verdict = max((mention.start for mention in kept if _ends_its_phrase(mention)), default=0)
    retracted_up_to = max((found.end() for found in _RETRACTION.finditer(text, 0, last_verdict)), default=0)
    return [mention for mention in kept if mention.start >= retracted_up_to]


def _is_in_a_quotation(mention: Mention) -> bool:
    """One of several words. A label that is quoted alone may be the answer."""
    opened, closed = _QUOTED_SO_FAR.search(mention.before), _QUOTED_ON.match(mention.after)
    return bool(opened and closed and any(map(str.isalpha, opened[1] + closed[0])))


def _ends_its_phrase(mention: Mention) -> bool:
    return bool(_PHRASE_END.match(mention.after) or _BEST.match(mention.after))


def _labels(mentions: Iterable[Mention]) -> set[str]:
    return {label for mention in mentions for label in mention.labels}


def _in_the_main_line(mentions: Sequence[Mention]) -> list[Mention]:
    """Not those of an aside, such as "although it mentions health" or "Secondary topic: health"."""
    return [
        one
        for one in mentions
        if not (_ASIDE.search(_SINCE_A_COMMA.split(one.before)[-1]) or _SUPPOSED.search(one.before))
    ]


def _marked_as_the_answer(text: str, mentions: Sequence[Mention]) -> set[str]:
    return _labels([one for one in _in_the_main_line(mentions) if _ANSWER.search(one.before)][-1:])


def _concluded(text: str, mentions: Sequence[Mention]) -> set[str]:
    concluded = []
    for mention in _in_the_main_line(mentions):
        is_led_to = _THEREFORE.search(mention.before) or _PREFERRED.search(mention.before)
        if (is_led_to and _ends_its_phrase(mention)) or _BEST.match(mention.after):
            concluded.append(mention)
    return _labels(concluded[-1:])


def _first_line(text: str, mentions: Sequence[Mention]) -> set[str]:
    """It wins over a later field, which a base model writes for an example of its own."""
    alone = [one for one in mentions[:2] if _LINE_END.match(one.after) and _LINE_START.search(f"\n{one.before}")]
    is_bare = alone and alone[0].is_first and not alone[0].before.strip(" *")
    return _labels(alone) if is_bare and len(alone) == 1 and not alone[0].after.lstrip("*").startswith(":") else set()


def _in_a_field(text: str, mentions: Sequence[Mention]) -> set[str]:
    fields = [one for one in _in_the_main_line(mentions) if _FIELD.search(one.before)]
    # A list under "Labels:" has more entries than its first.
    return _labels(one for one in fields if not _LIST_ENTRY.search(one.before))


def _ticked(text: str, mentions: Sequence[Mention]) -> set[str]:
    scores = {one: float(found[1]) for one in mentions if (found := _SCORE.match(one.after))}
    if len(scores) > 1:
        highest = max(scores.values())
        return _labels(one for one, score in scores.items() if score == highest)
    return _labels(one for one in mentions if _TICK.match(one.after) or _TICKED.search(one.before))


def _standing_alone(text: str, mentions: Sequence[Mention]) -> set[str]:
    alone, opening = [], []
    for mention in mentions:
        before = f"\n{mention.before}" if mention.is_first else mention.before
        if _LINE_START.search(before) and _LINE_END.match(mention.after):
            alone.append(mention)
        elif _LINE_START.search(before) and _PHRASE_END.match(mention.after):
            opening.append(mention)
    # Several headings, or lines that each open with a label, go through the labels and choose none.
    headings = [one for one in alone if one.before.rstrip(" *").endswith("#") or one.after.lstrip("*").startswith(":")]
    if len(_labels(alone)) >= _RECITAL and len(mentions) > len(alone):
        return set()
    if len(headings) > 1:
        return _labels(set(alone) - set(headings))
    opens_the_reply = len(opening) == 1 and not any(map(str.isalpha, text[: opening[0].start]))
    # "**Health** and, further on, **sports**" only opens a list.
    opens_the_reply = opens_the_reply and not _LIST_GOES_ON.match(opening[0].after)
    return _labels(alone + opening if opens_the_reply else alone)


def _emphasised(text: str, mentions: Sequence[Mention]) -> set[str]:
    marked = [one for one in _in_the_main_line(mentions) if _EMPHASIS.search(one.before)]
    marked = [one for one in marked if _EMPHASIS_END.match(one.after)]
    # Emphasis on several labels at several places singles out none.
    return _labels(marked) if len({one.labels for one in marked}) == 1 else set()


def _stated(text: str, mentions: Sequence[Mention]) -> set[str]:
    stated = [one for one in _in_the_main_line(mentions) if _STATEMENT.search(one.before)]
    labels: set[str] = set()
    for mention in stated:
        if not _PHRASE_END.match(mention.after) or len(mention.labels) >= _RECITAL:
            continue
        if labels and _ALSO.search(mention.before):
            labels |= mention.labels
        elif not labels or _CONTRAST.search(mention.before):
            labels = set(mention.labels)
    return labels


def _only_one_named(text: str, mentions: Sequence[Mention]) -> set[str]:
    main = _in_the_main_line(mentions)
    another = _ANOTHER_ANSWER.match(text)
    if not main or _DECLINES.search(text) or (another and main[0].place == 0 and main[0].start > another.end()):
        return set()
    if _REFUSES.search(text):
        main = [one for one in main if _CONTRAST.search(one.before) and _ends_its_phrase(one)]
    return _labels(one for one in main if one.is_own_word) or _labels(main)


_EVIDENCE: list[Callable[[str, Sequence[Mention]], set[str]]] = [
    _marked_as_the_answer,
    _concluded,
    _ticked,
    _first_line,
    _in_a_field,
    _standing_alone,
    _emphasised,
    _stated,
    _only_one_named,
]
