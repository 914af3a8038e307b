"""What a written reply amounts to: the text to read, and whether the model must be given more room."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from lm_eval_africa.answers import final_text
from lm_eval_africa.documents import Document
from lm_eval_africa.prompting.marks import Marks
from lm_eval_africa.prompting.settings import ModelView
from lm_eval_africa.shapes.shape import Cause, Shape

# A reply repeats itself if its end is one piece, three times or more, over half its length or this many characters.
_REPEATED_CHARACTERS, _LONGEST_PIECE = 400, 2000
_NUMBERED, _LEAST_ENTRIES = re.compile(r"^\d+[.)] ", re.MULTILINE), 8


@dataclass(frozen=True)
class Reading:
    shape: Shape
    document: Document
    text: str
    # What follows any reasoning. None if that never ends.
    answer: str | None
    is_cut_off: bool

    @property
    def is_blank(self) -> bool:
        return self.answer is None or not self.answer.strip()

    @property
    def needs_room(self) -> bool:
        if not self.is_cut_off or repeats_itself(self.text):
            return False
        if self.answer is None:
            return True
        return not (_only_counts_on(self.answer) or self.shape.opens_with_answer(self.document, _cleaned(self.answer)))

    @property
    def for_the_filter(self) -> str:
        """Of a reply that was cut off, only an answer that it had plainly given."""
        if self.answer is None:
            return ""
        return self.shape.given_answer(self.document, _cleaned(self.answer)) if self.is_cut_off else self.answer

    @property
    def cause(self) -> Cause:
        """Of a reply that is invalid."""
        if self.is_cut_off or self.answer is None:
            return "cut off"
        if not final_text(self.answer):
            return "empty"
        return self.shape.cause(self.document, self.answer) or "no label"


def read(
    shape: Shape, model: ModelView, document: Document, text: str, is_cut_off: bool, stop: str | None = None
) -> Reading:
    """`stop` ends the answer, where it was not allowed to end the reply."""
    # Where the block is taken out before we see it, only a reply that was cut off can still be inside it.
    is_inside = (model.marks.is_opened and model.shows_reasoning) or (model.reasons and is_cut_off)
    answer = model.marks.answer_in(text, is_inside and not shape.options.constrain)
    if stop and answer and stop in answer.lstrip():
        answer, is_cut_off = answer.lstrip().partition(stop)[0], False
    return Reading(shape, document, text, answer, is_cut_off)


def reply_form(model: ModelView, stop: str | None) -> dict[str, Any]:
    """What `read` needs of a run, as the run stores it."""
    marks = {name: mark for name, mark in asdict(model.marks).items() if mark}
    return {"marks": marks, "reasons": model.reasons, "shows_reasoning": model.shows_reasoning, "stop": stop}


def from_reply_form(stored: dict[str, Any] | None) -> tuple[ModelView, str | None]:
    """Format 1 stored none, and knew only the usual marks."""
    if stored is None:
        return ModelView(), None
    model = ModelView(
        marks=Marks(**stored["marks"]), reasons=stored["reasons"], shows_reasoning=stored["shows_reasoning"]
    )
    return model, stored["stop"]


def _cleaned(answer: str) -> str:
    """A line break at the end shows that the last line is whole."""
    return final_text(answer) + ("\n" if answer.rstrip(" ").endswith("\n") else "")


def _only_counts_on(answer: str) -> bool:
    """A numbered list whose entries repeat, but for their numbers."""
    is_list = len(_NUMBERED.findall(answer)) >= _LEAST_ENTRIES
    return is_list and repeats_itself(re.sub(r"\b\d+\b", "0", answer))


def repeats_itself(text: str) -> bool:
    least = min(len(text) // 2, _REPEATED_CHARACTERS)
    for piece in range(1, min(len(text) // 3, _LONGEST_PIECE) + 1):
        length = max(2 * piece, least)
        if text[-length:] == text[-length - piece : -piece]:
            return True
    return False
