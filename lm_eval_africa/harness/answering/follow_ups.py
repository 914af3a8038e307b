"""Asking again where our cap or our stop ended a reply before its answer, or a server found a prompt too long."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.harness.backends.backend import Backend
from lm_eval_africa.harness.backends.questions import Question
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.prompting.building import Prompt
from lm_eval_africa.prompting.room import Room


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
        self._request = question.request
        self._room = Room(task.builder, self._request.doc)
        self._tried: Prompt | None = None
        self._has_given_up = False

    def next_question(self) -> Question | None:
        task, reply = self._task, self._question.reply
        prompt, settings = task.prompt_of(self._request), self._request.args[1]
        if self._has_given_up:
            return None
        if isinstance(reply, Refusal):
            return self._ask(self._room.less(prompt, reply, task.has_users_cap), settings)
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
            wanted = self._backend.next_cap(prompt.cap, is_reasoning=reading.is_blank)
            return self._ask(self._room.more(prompt.cap, reply, wanted), settings)
        if reading.is_blank and reply.cut_off is None and self._backend.can_lift_cap:
            # The server does not say why it stopped, so no cap of ours can be known to be enough.
            return self._ask(replace(prompt, cap=None), settings)
        return None

    def take(self, question: Question) -> None:
        assert self._tried is not None
        if isinstance(self._question.reply, Answer) and isinstance(question.reply, Refusal):
            refused, taken = self._tried.cap or 0, self._task.prompt_of(self._request).cap or 0
            self._room.note_refusal(refused, question.reply)
            # Then the cap was not the cause.
            self._has_given_up = refused <= taken
            return
        self._question.reply, self._request.arguments = question.reply, question.request.arguments
        self._task.set_prompt(self._request, self._tried)

    def _ask(self, prompt: Prompt | None, settings: dict[str, Any]) -> Question | None:
        if prompt is None:
            return None
        self._tried = prompt
        arguments = (prompt.context, settings | {"max_gen_toks": prompt.cap})
        return Question(replace(self._request, arguments=arguments, resps=[], filtered_resps={}))
