"""How a chat template behaves, found by rendering probes with it: its source is never read."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lm_eval_africa.answers import REASONING_CLOSES, REASONING_OPENS, is_unfinished_reasoning
from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting.marks import Marks

# Takes messages, whether to open the assistant's turn, and variables for the template.
Render = Callable[..., str]
Messages = list[dict[str, Any]]

SYSTEM, QUESTION, THOUGHT, REPLY = "africa-system", "africa-question", "africa-thought", "africa-reply"
PROBE: Messages = [{"role": "user", "content": QUESTION}]
# The variables by which templates switch reasoning off.
_SWITCHES = ({"enable_thinking": False}, {"thinking": False}, {"reasoning_effort": "none"})
# The fields in which templates take a message's reasoning.
_THOUGHT_FIELDS = ("reasoning_content", "thinking", "reasoning")
_TAG = re.compile(r"<[^<>]+>|\[/?\w+\]")
_OPENING_TAG = re.compile(r"<[\w:]+>|\[\w+\]")


@dataclass
class ChatTemplate:
    _render: Render

    def __post_init__(self) -> None:
        # Templates for images and text show only content that comes as a list of parts.
        self._needs_parts = False
        if QUESTION not in (self._try(PROBE) or ""):
            self._needs_parts = True
        if QUESTION not in (self._try(PROBE) or ""):
            raise UserError(f"This model has no usable chat template. Remove --apply_chat_template. ({self._fault()})")

    def prompt(self, messages: Messages) -> str:
        """The conversation up to where the model starts to write."""
        return self._text(self.with_system_kept(messages))

    def prompt_at_answer(self, messages: Messages) -> str:
        """The same up to where its answer starts, past any reasoning."""
        switch, lead = self._way_to_answer
        text = self._text(self.with_system_kept(messages), **switch)
        return text if lead is None else text.removesuffix(self._lead) + lead

    def with_system_kept(self, messages: Messages) -> Messages:
        """Where the template has no system role, the instruction opens the first user turn."""
        if messages[0]["role"] != "system" or self._shows_system:
            return messages
        system, first, *rest = messages
        return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]

    @cached_property
    def reasons(self) -> bool:
        """Whether the model, as it is set up, should be expected to reason before it answers."""
        if self._is_opened:
            return True
        if self._has_closed(self._lead):
            return False
        # The answer has a channel of its own, or comes after an empty block.
        has_structure = bool(self._answer_start.strip()) and (
            bool(self._thought) or self._has_closed(self._answer_start)
        )
        return has_structure or bool(self._switch) or self._drops_reasoning

    @cached_property
    def marks(self) -> Marks:
        before, closing = self._thought or ("", self._closing_tag)
        end = _TAG.search((self._after_question(self._reply()) or "").partition(REPLY)[2])
        return Marks(
            opening=before.removeprefix(self._lead).strip() if before.startswith(self._lead) else "",
            closing=closing.strip(),
            answer_start=self._answer_start.strip(),
            end=end[0] if end else "",
            is_opened=self._is_opened,
        )

    @cached_property
    def _way_to_answer(self) -> tuple[dict[str, Any], str | None]:
        """The variables to render with, and what takes the place of the usual lead."""
        if self._answer_start or (self._is_opened and self._has_closed(self._plain_lead)):
            return {}, self._plain_lead
        if not self.reasons:
            return {}, None
        if self._switch and not is_unfinished_reasoning(self._after_question(PROBE, **self._switch) or ""):
            return self._switch, None
        if self._is_opened:
            return {}, f"{self._lead}\n{self.marks.closing or '</think>'}\n\n"
        return {}, f"{self._lead}<think>\n\n</think>\n\n"

    @cached_property
    def _lead(self) -> str:
        """What stands between the question and the model's first token."""
        return self._after_question(PROBE) or ""

    @cached_property
    def _plain_lead(self) -> str:
        """What stands between the question and an answer that has no reasoning."""
        shown = self._after_question(self._reply()) or ""
        return shown.partition(REPLY)[0] if REPLY in shown else self._lead

    @property
    def _answer_start(self) -> str:
        """What the model writes before such an answer."""
        return self._plain_lead.removeprefix(self._lead) if self._plain_lead.startswith(self._lead) else ""

    @cached_property
    def _thought(self) -> tuple[str, str] | None:
        """What stands before reasoning, and between it and the answer, if the template shows any."""
        shown = self._after_question(self._reply(**dict.fromkeys(_THOUGHT_FIELDS, THOUGHT))) or ""
        found = re.fullmatch(f"(.*?){THOUGHT}(.*?){REPLY}.*", shown, re.DOTALL)
        return (found[1], found[2]) if found else None

    @cached_property
    def _closing_tag(self) -> str:
        """For a lead that ends in a tag which a finished turn closes or lacks, such as <think>."""
        tag = next(iter(_TAG.findall(self._lead)[-1:]), "")
        if not (_OPENING_TAG.fullmatch(tag) and self._lead.rstrip().endswith(tag)):
            return ""
        closing = f"{tag[0]}/{tag[1:]}"
        is_part_of_the_turn = tag in self._plain_lead and closing not in self._plain_lead
        return closing if REASONING_OPENS.fullmatch(tag) or not is_part_of_the_turn else ""

    @cached_property
    def _is_opened(self) -> bool:
        if is_unfinished_reasoning(self._lead) or self._closing_tag:
            return True
        return self._thought is not None and self._thought[0].rstrip() == self._lead.rstrip()

    def _has_closed(self, lead: str) -> bool:
        closing = self._thought[1].strip() if self._thought else self._closing_tag
        return bool(REASONING_CLOSES.search(lead) or (closing and closing in lead))

    @cached_property
    def _switch(self) -> dict[str, Any]:
        """The variable that would turn reasoning off. Empty if there is none, or if it is off."""
        usual = self._try(PROBE)
        return next((switch for switch in _SWITCHES if self._try(PROBE, **switch) not in (None, usual)), {})

    @cached_property
    def _drops_reasoning(self) -> bool:
        """Only a model that reasons needs a template that takes reasoning out of its turns."""
        shown = self._after_question(self._reply(content=f"<think>{THOUGHT}</think>{REPLY}")) or ""
        return REPLY in shown and THOUGHT not in shown

    @cached_property
    def _shows_system(self) -> bool:
        """In a conversation with shots too."""
        messages = [{"role": "system", "content": SYSTEM}, *self._reply(), *PROBE]
        return SYSTEM in (self._try(messages) or "")

    @staticmethod
    def _reply(**fields: str) -> Messages:
        return [*PROBE, {"role": "assistant", "content": REPLY} | fields]

    def _after_question(self, messages: Messages, **variables: Any) -> str | None:
        shown = self._try(messages, **variables)
        return None if shown is None else shown.rpartition(QUESTION)[2]

    def _try(self, messages: Messages, **variables: Any) -> str | None:
        # A template can refuse a probe in any way that Python can.
        with suppress(Exception):
            return self._text(messages, **variables)
        return None

    def _fault(self) -> str:
        try:
            self._render(PROBE, True)
        except Exception as error:
            return str(error)
        return "it does not show the user's message"

    def _text(self, messages: Messages, **variables: Any) -> str:
        return self._render(self.as_given(messages), messages[-1]["role"] != "assistant", **variables)

    def as_given(self, messages: Messages) -> Messages:
        """In the form that the template takes."""
        if not self._needs_parts:
            return messages
        return [message | {"content": [{"type": "text", "text": message["content"]}]} for message in messages]
