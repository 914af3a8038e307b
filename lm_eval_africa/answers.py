"""Taking off what models wrap around an answer. Every step is linear in the answer's length."""

import json
import re
from typing import Any, NamedTuple, Self

from lm_eval_africa.surrogates import encodable, with_whole_characters

REASONING_OPENS = re.compile(
    r"<(?:seed:)?(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis|<\|channel>thought"
    r"|<\|(?:start|begin)_(?:of_)?(?:thinking|thought|reasoning)\|>|◁think▷",
    re.IGNORECASE,
)
REASONING_CLOSES = re.compile(
    r"</(?:seed:)?(?:think|thinking|thought|reasoning)>|\[/THINK\]|<channel\|>"
    r"|<\|end_(?:of_)?(?:thinking|thought|reasoning)\|>|◁/think▷"
    # The harmony format, with and without its special tokens.
    r"|<\|channel\|>final<\|message\|>|assistantfinal",
    re.IGNORECASE,
)
_TURN_ENDS = re.compile(
    r"</s>|<eos>|<end_of_turn>|<turn\|>|<[|｜](?:im_end|eot|eom|end|return)[\w▁]{0,24}[|｜]>", re.IGNORECASE
)
_MARKUP = re.compile(
    r"<[|｜][\w▁]{1,32}[|｜]>|</?(?:s|pad|b|i|em|strong|code|p)>|</answer>|~~[^~\n]{1,300}~~"
    r"|```(?:(?:json|jsonl|text|txt|plain|plaintext|markdown|md|yaml|python|bash|output)\n)?"
)
_MARKED = re.compile(r"<answer>|\\boxed(?=\{)(?:\{\\text(?:bf)?)?", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|too long|too many tokens|maximum.* tokens|reduce the length|HTTP 413"
    r"|max_\w*tokens\W.{0,30}(too large|must be (at most|less|<)|> ?\d|exceed)",
    re.IGNORECASE,
)


class Answer(str):
    """Generated text, with what its back end told us of it."""

    # Whether it ran into the cap. None if the back end does not say.
    cut_off: bool | None = None
    # How many the model wrote, hidden reasoning included. Only some servers say.
    tokens: int | None = None

    @classmethod
    def of(cls, text: str, cut_off: bool | None = None, tokens: int | None = None) -> Self:
        answer = cls(encodable(text))
        if tokens is not None:
            answer.tokens = tokens
        if cut_off is not None:
            answer.cut_off = cut_off
        return answer


class Refusal(NamedTuple):
    """A server's reason for giving no answer to one row."""

    reason: str

    @property
    def is_for_length(self) -> bool:
        """Providers have no common code for a prompt that passes the window."""
        return bool(_TOO_LONG.search(self.reason))


def is_unfinished_reasoning(text: str) -> bool:
    return bool(REASONING_OPENS.search(REASONING_CLOSES.split(text)[-1]))


def final_text(text: str) -> str:
    """What the model says after its reasoning and before its turn ends. Empty if it never got there."""
    if is_unfinished_reasoning(text):
        return ""
    text = _TURN_ENDS.split(REASONING_CLOSES.split(text)[-1], maxsplit=1)[0]
    return _MARKED.sub("\nAnswer: ", _MARKUP.sub("\n", text)).replace("\\_", "_").strip()


def json_object(text: str) -> dict[str, Any] | None:
    """The JSON object inside `text`, its keys in lower case."""
    try:
        found = json.loads(with_whole_characters(text[text.index("{") : text.rindex("}") + 1]))
    except (ValueError, RecursionError):
        return None
    return {key.lower(): value for key, value in found.items()}
