"""Asking again where our own cap, or our own stop, ended a reply before its answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.harness.backend import Backend
from lm_eval_africa.harness.questions import Question
from lm_eval_africa.harness.task import AfricaTask
from lm_eval_africa.prompting.building import Prompt
from lm_eval_africa.prompting.caps import MOST_TOKENS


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
    return isinstance(question.reply, Answer) and plan.is_prompted and not (plan.options.constrain or question.repeat)


class _Row:
    def __init__(self, question: Question, task: AfricaTask, backend: Backend) -> None:
        self._question, self._task, self._backend = question, task, backend
        self._request = question.requests[0]
        self._tried: Prompt | None = None
        self._most = MOST_TOKENS
        self._has_given_up = False

    def next_question(self) -> Question | None:
        task, reply = self._task, self._question.reply
        assert isinstance(reply, Answer)
        reading, prompt, settings = (
            task.reading(self._request, reply),
            task.prompt_of(self._request),
            self._request.args[1],
        )
        if self._has_given_up or not (reading.is_blank or reading.is_cut_off):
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
        if isinstance(question.reply, Refusal):
            # Most likely the cap is more than the server allows.
            earlier = self._task.prompt_of(self._request).cap or 0
            self._most = (self._tried.cap or 0) // 2
            self._has_given_up = self._most <= earlier
            return
        self._question.reply, self._request.arguments = question.reply, question.requests[0].arguments
        self._task.set_prompt(self._request, self._tried)

    def _with_more_room(self, prompt: Prompt, is_reasoning: bool) -> Prompt | None:
        assert prompt.cap is not None
        if prompt.cap >= self._most:
            return None
        builder, document = self._task.builder, self._request.doc
        wanted = min(self._most, self._backend.next_cap(prompt.cap, is_reasoning))
        roomier = builder.with_cap(document, wanted)
        if (roomier.cap or 0) <= prompt.cap:
            # The window is full, so the article gives way.
            roomier = builder.with_cap(document, wanted, shorten=True)
        return roomier if (roomier.cap or 0) > prompt.cap else None

    def _ask(self, prompt: Prompt, settings: dict[str, Any]) -> Question:
        self._tried = prompt
        arguments = (prompt.context, settings | {"max_gen_toks": prompt.cap})
        return Question([replace(self._request, arguments=arguments, resps=[], filtered_resps={})])
