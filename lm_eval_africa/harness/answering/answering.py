"""Answering our tasks' requests: from the store where it can, and from the back end where it must."""

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from lm_eval.api.instance import Instance
from lm_eval.api.model import CacheHook

from lm_eval_africa.answers import Refusal
from lm_eval_africa.documents import digest
from lm_eval_africa.engines.tree import Ranking
from lm_eval_africa.errors import InterruptedRunError, ModelFailureError, UserError, first_few
from lm_eval_africa.files.store import Store
from lm_eval_africa.harness.answering import follow_ups, spot_check
from lm_eval_africa.harness.backends.backend import Engine, by_task
from lm_eval_africa.harness.backends.models import BaselineModel
from lm_eval_africa.harness.backends.questions import (
    Question,
    checked,
    needs_of,
    packed,
    ranking_questions,
    unanswered,
    unpacked,
    writing_questions,
)
from lm_eval_africa.harness.backends.routing import backend_class, cannot_rank, check
from lm_eval_africa.harness.backends.server import Server
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.session import Session
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.prompting.settings import ModelView

logger = logging.getLogger("lm_eval.africa")

# If this many rows at the head of a task are all refused, the fault is not in the rows.
FIRST_ROWS = 10
_KEY_BYTES = 16
# The settings that decide a reply without showing in its prompt.
_UNSEEN_SETTINGS = ("version", "generation", "sampling_seed", "special_tokens")


class Answering:
    def __init__(self, lm: Any, model: ModelView, tasks: Mapping[str, AfricaTask], session: Session) -> None:
        self._lm, self._tasks, self._session = lm, tasks, session
        self.backend = backend_class(lm)(lm, model, self._keep)
        self.backend.is_one_of_many = bool(session.lasting_name)
        if isinstance(self.backend, Server):
            self.backend.attempts = session.attempts(lm)
        for task in tasks.values():
            check(self.backend, task)
        self._store: Store | None = None
        self._first_rows: dict[str, list[Question]] = {}

    def use(self, store: Store | None) -> None:
        self._store, self.backend.is_stored = store, store is not None

    def answer(self, requests: list[Instance], fast: bool) -> list[Any]:
        """`requests` are all of one kind."""
        if requests[0].request_type == "loglikelihood":
            of_each_request = ranking_questions(requests, lambda one: self._tasks[one.task_name].gold_place(one.doc))
        else:
            of_each_request = writing_questions(requests)
        questions = list(dict.fromkeys(of_each_request))
        self._first_rows = {same[0].task_name: same[:FIRST_ROWS] for same in by_task(questions)}
        try:
            self._fill_in(questions, fast)
            self._ask_the_refused_again(questions, fast)
            if not questions[0].ranks:
                follow_ups.finish(questions, self._tasks, self.backend, lambda more: self._fill_in(more, fast))
            for task_name in self._first_rows:
                self._check_first_rows(task_name, is_final=True)
        except ModelFailureError as failure:
            raise ModelFailureError(f"{failure} {self._how_to_resume(questions)}") from None
        except KeyboardInterrupt:
            raise InterruptedRunError(f"Interrupted. {self._how_to_resume(questions)}") from None
        self._note_refusals(questions)
        return [question.response() for question in of_each_request]

    def _fill_in(self, questions: list[Question], fast: bool) -> None:
        if self._store:
            self._reuse(self._store, questions, fast)
        if isinstance(self.backend, Server):
            self.backend.note_answered(questions)
        if unanswered(questions):
            self._ask(questions, fast)

    def _ask_the_refused_again(self, questions: list[Question], fast: bool) -> None:
        """A refusal that was the server's passing fault, and not the row's, does not come twice."""
        refused = [question for question in questions if _is_refused(question, is_final=False)]
        for question in refused:
            question.reply = None
        if refused:
            self._ask(refused, fast)

    def _ask(self, questions: list[Question], fast: bool) -> None:
        backend = self.backend
        if backend.model.encoder and not questions[0].ranks and isinstance(questions[0].context, str):
            # Without a window, no fitting has done this.
            backend.model.encoder.encode([question.context for question in unanswered(questions)])
        ask = backend.rank if questions[0].ranks else backend.generate
        # A model that calls its own methods gets its own. lm-eval's cache is for the other tasks.
        own = {"loglikelihood": backend.own_loglikelihood, "generate_until": backend.own_generate_until}
        try:
            with patched(self._lm, cache_hook=CacheHook(None), **own), backend.with_our_tokens():
                ask(questions, fast)
        except NotImplementedError:
            if isinstance(backend, Engine) or not questions[0].ranks:
                raise
            raise UserError(cannot_rank(self._tasks[questions[0].task_name])) from None

    def _keep(self, replies: Sequence[tuple[Question, Any]]) -> None:
        rows, refused = [], []
        for question, given in replies:
            reply = checked(question, given)
            is_new, question.reply = reply != question.reply, reply
            if isinstance(reply, Refusal):
                refused.append((question, reply))
            elif question.key and is_new:
                stored = packed(reply)
                if stored:
                    rows.append((question.key, stored))
        if self._store and rows:
            self._store.add(rows)
            self._session.heard(key for key, _ in rows)
        for question, refusal in refused:
            self._check_refusal(question, refusal)

    def _check_refusal(self, question: Question, refusal: Refusal) -> None:
        if question.content_free:
            raise ModelFailureError(f"{question.task_name}: the prompt for calibrate was refused ({refusal.reason}).")
        self._check_first_rows(question.task_name, is_final=False)

    def _check_first_rows(self, task_name: str, is_final: bool) -> None:
        rows = [question for question in self._first_rows[task_name] if not question.content_free]
        if all(_is_refused(question, is_final) for question in rows) and isinstance(rows[0].reply, Refusal):
            raise ModelFailureError(f"{task_name}: each of the first rows was refused ({rows[0].reply.reason}).")

    def _note_refusals(self, questions: Sequence[Question]) -> None:
        for same_task in by_task(questions):
            task = self._tasks[same_task[0].task_name]
            task.refusals = {
                one.request.doc["id"]: one.reply.reason for one in same_task if isinstance(one.reply, Refusal)
            }
            if task.refusals:
                # So that the same command asks for these rows alone.
                self._session.file_to_remove = None
                logger.warning(
                    "%s: %d rows were refused and count as invalid (ids %s). Most often: %s",
                    task.task_name,
                    len(task.refusals),
                    first_few(task.refusals),
                    Counter(task.refusals.values()).most_common(1)[0][0],
                )

    def _reuse(self, store: Store, questions: list[Question], fast: bool) -> None:
        for same_task in by_task(questions):
            self._set_keys(same_task, fast)
        found = store.find(question.key for question in questions)
        reused = [question for question in questions if question.key in found]
        for question in reused:
            question.reply = unpacked(question, found[question.key])
        for question in reused:
            if isinstance(question.reply, Ranking) and not _is_enough(question, question.reply):
                question.earlier, question.reply = question.reply, None
        reused = [question for question in reused if question.reply is not None]
        # Any model's reply can be empty.
        if doubtful := self._session.doubtful([question for question in reused if question.reply != ""]):
            if spot_check.has_changed(doubtful, self._tasks, lambda copies: self._ask(copies, fast)):
                raise UserError(
                    "The model no longer gives the answers that were stored for it, so other weights stand behind "
                    f"the same name. To start afresh, {self._session.how_to_start_afresh(store)}."
                )
            self._session.is_confirmed = True
        # A grid's cells share their answers as a matter of course.
        if reused and not self._session.lasting_name:
            logger.warning("Reused %d of %d answers from %s.", len(reused), len(questions), first_few(store.paths))

    def _set_keys(self, questions: Sequence[Question], fast: bool) -> None:
        """Of one task. The row's id is part of a key, so that rows with one prompt are sampled apart."""
        task, lm = self._tasks[questions[0].task_name], self._lm
        shared = digest(
            [
                task.system.fingerprint,
                [type(lm).__module__, type(lm).__qualname__, fast],
                [task.protocol.get(name) for name in _UNSEEN_SETTINGS],
                {"labels": questions[0].labels} if questions[0].ranks else None,
                lm.training[task.task_name] if isinstance(lm, BaselineModel) else None,
            ]
        )
        for question in questions:
            request = question.request
            context, rest = request.arguments
            row = None if question.content_free else request.doc["id"]
            own = (rest["max_gen_toks"], rest["until"], rest.get("grammar")) if isinstance(rest, dict) else None
            # A conversation has `encode` too.
            whole = msgspec.msgpack.encode((shared, row, question.repeat, own, context.encode("utf-8")))
            question.key = hashlib.sha256(whole).digest()[:_KEY_BYTES]

    def _how_to_resume(self, questions: Sequence[Question]) -> str:
        if not (self._store and self._store.writes):
            return "No answers are kept. With --output_path or --use_cache, a run that stops can resume."
        kept = sum(packed(question.reply) is not None for question in questions)
        return f"{kept:,} of {len(questions):,} answers are kept in {self._store.own}. Run the same command to resume."


def _is_enough(question: Question, ranking: Ranking) -> bool:
    """Under other priors, a label that was pruned may be the best."""
    if not any(ranking.is_pruned):
        return True
    needs = needs_of([question])
    return needs is not None and needs.are_met_by(ranking)


def _is_refused(question: Question, is_final: bool) -> bool:
    """A prompt that is too long may yet be shortened."""
    return isinstance(question.reply, Refusal) and (is_final or not question.reply.is_for_length)
