"""Asking again where our cap or our stop ended a reply before its answer, or a server found a prompt too long."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.harness.backends.backend import Backend
from lm_eval_africa.harness.backends.questions import Question
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.prompting.building import Prompt
from lm_eval_africa.prompting.caps import MOST_TOKENS

# An article that a server refuses as too long is sent again with this share of it, down to the least.
_SHARE_KEPT, _LEAST_SHARE = 0.75, 0.01


def finish(
    questions: Sequence[Question],
    tasks: Mapping[str, AfricaTask],
    backend: Backend,
    answer: Callable[[list[Question]], None],
) -> None:
    """Each try is a question of its own, and so is stored. The last one that was answered stands for its row."""
    rows = [_Row(question, tasks[question.task_name], backend) for question in questions if _may_go_on(question, tasks)]
    while asking := [(row, question) for row in rows if (question := row.next_question())]:
        answer([question for _, question in asking])
        for row, question in asking:
            row.take(question)
        rows = [row for row, _ in asking]


def _may_go_on(question: Question, tasks: Mapping[str, AfricaTask]) -> bool:
    """A grammar ends an answer itself, and the filters read only a row's first repeat."""
    plan = tasks[question.task_name].plan
    return plan.is_prompted and not (plan.options.constrain or question.repeat)


class _Row:
    def __init__(self, question: Question, task: AfricaTask, backend: Backend) -> None:
        self._question, self._task, self._backend = question, task, backend
        self._request = question.requests[0]
        self._tried: Prompt | None = None
        # The highest cap worth asking for, and the refusal that brought it down.
        self._most = MOST_TOKENS
        self._lowered_by: Refusal | None = None
        self._has_given_up = False
        # Without a tokenizer: how much of the article is shown, and how much was when the server first took it.
        self._share = self._fitting_share = 1.0

    def next_question(self) -> Question | None:
        task, reply = self._task, self._question.reply
        prompt, settings = task.prompt_of(self._request), self._request.args[1]
        if self._has_given_up:
            return None
        if isinstance(reply, Refusal):
            return self._ask(self._with_share(prompt.cap), settings) if self._give_way(reply, _LEAST_SHARE) else None
        assert isinstance(reply, Answer)
        reading = task.reading(self._request, reply)
        if not (reading.is_blank or reading.is_cut_off):
            return None
        if not reading.is_cut_off and task.own_stop and settings["until"]:
            # It opened with an empty line, or its reasoning has one.
            return self._ask(prompt, settings | {"until": []})
        if task.has_users_cap or prompt.cap is None:
            return None
        if reading.needs_room:
            roomier = self._with_more_room(prompt, is_reasoning=reading.is_blank)
            return self._ask(roomier, settings) if roomier else None
        if reading.is_blank and reply.cut_off is None and self._backend.can_lift_cap:
            # The server does not say why it stopped, so no cap of ours can be known to be enough.
            return self._ask(replace(prompt, cap=None), settings)
        return None

    def take(self, question: Question) -> None:
        assert self._tried is not None
        had_answered = isinstance(self._question.reply, Answer)
        if had_answered and isinstance(question.reply, Refusal):
            self._lower_the_cap(self._tried.cap or 0, question.reply)
            return
        if not had_answered and isinstance(question.reply, Answer):
            self._fitting_share = self._share
        self._question.reply, self._request.arguments = question.reply, question.requests[0].arguments
        self._task.set_prompt(self._request, self._tried)

    def _lower_the_cap(self, refused: int, refusal: Refusal) -> None:
        """Most likely it is more than the server allows, or than its window has left."""
        earlier = self._task.prompt_of(self._request).cap or 0
        self._most, self._lowered_by = max(earlier, refused // 2), refusal
        # Then the cap was not the cause.
        self._has_given_up = refused <= earlier

    def _give_way(self, refusal: Refusal, least_share: float) -> bool:
        """Show less of the article, if that may help. With a tokenizer, prompts are fitted before they are sent."""
        has_article = bool(self._task.plan.shape.parts(self._request.doc)[1])
        if self._backend.model.encoder or not (has_article and refusal.is_for_length):
            return False
        self._share *= _SHARE_KEPT
        return self._share >= least_share

    def _with_share(self, cap: int | None) -> Prompt:
        return self._task.builder.with_share(self._request.doc, cap, self._share)

    def _with_more_room(self, prompt: Prompt, is_reasoning: bool) -> Prompt | None:
        assert prompt.cap is not None
        if prompt.cap >= MOST_TOKENS:
            return None
        if self._lowered_by and prompt.cap >= self._most:
            if not self._give_way(self._lowered_by, self._fitting_share / 2):
                return None
            self._most = MOST_TOKENS
        wanted = min(self._most, self._backend.next_cap(prompt.cap, is_reasoning))
        if self._backend.model.encoder is None:
            return self._with_share(wanted)
        builder, document = self._task.builder, self._request.doc
        roomier = builder.with_cap(document, wanted)
        if (roomier.cap or 0) <= prompt.cap:
            # The window is full, so the article gives way.
            roomier = builder.with_cap(document, wanted, shorten=True)
        return roomier if (roomier.cap or 0) > prompt.cap else None

    def _ask(self, prompt: Prompt, settings: dict[str, Any]) -> Question:
        self._tried = prompt
        arguments = (prompt.context, settings | {"max_gen_toks": prompt.cap})
        return Question([replace(self._request, arguments=arguments, resps=[], filtered_resps={})])
