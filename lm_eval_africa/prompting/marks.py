"""Finding the answer in a reply, by the marks of the model's own template."""

from dataclasses import dataclass

from lm_eval_africa.answers import REASONING_CLOSES, is_unfinished_reasoning


@dataclass(frozen=True)
class Marks:
    """Each is empty where the template has none. The usual ones, such as <think>, are known without it."""

    # Before reasoning, and between it and the answer.
    opening: str = ""
    closing: str = ""
    # Before an answer that has no reasoning, and after any answer.
    answer_start: str = ""
    end: str = ""
    # The prompt has opened the reasoning, so a reply shows only its end.
    is_opened: bool = False

    def answer_in(self, reply: str, starts_in_thought: bool) -> str | None:
        """None if the reply never gets past its reasoning."""
        rest = REASONING_CLOSES.split(reply)[-1]
        for mark in filter(None, (self.closing, self.answer_start)):
            rest = rest.rpartition(mark)[2]
        has_closed = rest != reply
        if (starts_in_thought and not has_closed) or is_unfinished_reasoning(rest):
            return None
        if self.opening and self.opening in rest:
            return None
        return rest.partition(self.end)[0] if self.end else rest
