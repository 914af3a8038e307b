"""What a prompt depends on beside the task: the run's settings and the model."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting.chat import Messages
from lm_eval_africa.prompting.marks import Marks
from lm_eval_africa.prompting.tokenizing import Encoder

DEFAULT_SEED = 1234


def shot_count(given: Any) -> int:
    """--num_fewshot, which a YAML file or a data frame may have made 2.0."""
    count = given or 0
    if not (isinstance(count, Real) and float(count).is_integer()):
        raise UserError(f"num_fewshot cannot be {given!r}. Give one whole number.")
    return int(float(count))


@dataclass(frozen=True)
class RunSettings:
    num_fewshot: int = 0
    seed: int = DEFAULT_SEED
    system_instruction: str | None = None
    multiturn: bool = False
    generation: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Chat:
    # The conversation as the model reads it.
    text: Callable[[Messages], str]
    # The same up to where its answer starts, past any reasoning.
    text_at_answer: Callable[[Messages], str]
    # The conversation as it is sent, where a server applies the template.
    request: Callable[[Messages], Any] | None = None
    digest: str = ""


@dataclass(frozen=True)
class ModelView:
    """The default is a model of which nothing is known: nothing is cut for it."""

    encoder: Encoder | None = None
    window: int | None = None
    # False where the answer does not take room from the prompt, as in an encoder-decoder.
    answers_in_window: bool = True
    chat: Chat | None = None
    # Whether it is expected to reason before it answers, and whether its reasoning would be in the reply.
    reasons: bool = False
    shows_reasoning: bool = True
    marks: Marks = field(default_factory=Marks)
    special_tokens: re.Pattern[str] | None = None
    sampling_seed: int | None = None
    # From the model's arguments.
    users_cap: int | None = None
    # Whether we can tell what was cut from its prompts and answers: it has a tokenizer, or is a server.
    has_diagnostics: bool = False

    def as_text(self, text: str) -> str:
        """Break up any special token that a document spells out, so that it cannot end a turn."""
        if self.special_tokens is None:
            return text
        return self.special_tokens.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", text)
