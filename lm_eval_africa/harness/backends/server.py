"""A model behind a server: rows are asked concurrently, and a refusal costs only its own row."""

import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from lm_eval.api.instance import Instance

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.errors import ModelFailureError
from lm_eval_africa.harness.backends.backend import Backend, batches, by_task, quietly, replies_of, requests_of
from lm_eval_africa.harness.backends.client import Client
from lm_eval_africa.harness.backends.questions import Keep, Question, unanswered
from lm_eval_africa.harness.backends.responses import OutOfRoomError, RefusedError
from lm_eval_africa.prompting.caps import MOST_TOKENS
from lm_eval_africa.prompting.settings import ModelView

Method = Callable[[list[Instance]], list[Any]]
# After this many refusals in a row, and at the end if there was any, a row that was answered is asked again.
REFUSALS_IN_A_ROW = 3


class Server(Backend, ABC):
    says_why_it_stopped = True

    def __init__(self, lm: Any, model: ModelView, keep: Keep) -> None:
        super().__init__(lm, model, keep)
        # How often a failing request is tried.
        self.attempts = 1
        # A question that the server is known to answer.
        self.answered: Question | None = None

    @abstractmethod
    def connected(self, client: Client) -> AbstractContextManager[None]:
        """Within this, the model's own methods make their calls through `client`, from any number of threads."""

    def next_cap(self, cap: int, is_reasoning: bool) -> int:
        """In few steps, since each try pays for the prompt again."""
        return MOST_TOKENS if is_reasoning else 8 * cap

    def note_answered(self, questions: Sequence[Question]) -> None:
        self.answered = next((question for question in questions if question.reply is not None), self.answered)

    def rank(self, questions: list[Question], fast: bool) -> None:
        _Round(self, quietly(self.own_loglikelihood), questions).run()

    def generate(self, questions: list[Question], fast: bool) -> None:
        _Round(self, self.write, questions).run()

    def write(self, requests: list[Instance]) -> list[Any]:
        try:
            return self.own_generate_until(requests)
        except OutOfRoomError:
            return [Answer.of("", cut_off=True)] * len(requests)


class _Round:
    """Asking all the open questions of one kind. A thread keeps each reply before it takes its next batch."""

    def __init__(self, server: Server, method: Method, questions: list[Question]) -> None:
        client = Client(server.lm, server.attempts)
        self._server, self._method, self._questions, self._client = server, method, questions, client
        self._batches = iter(_batches(unanswered(questions), client.batch_size))
        self._lock = threading.Lock()
        self._errors: list[BaseException] = []
        self._refusals_in_a_row = 0
        # After Ctrl-C the model is its old self, so a reply that comes late has not been checked.
        self._is_abandoned = False

    def run(self) -> None:
        # Daemons, so that Ctrl-C does not wait for a slow reply.
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(self._client.concurrency)]
        with (
            self._server.connected(self._client),
            self._server.progress(self._questions, "Asking the server") as self._progress,
        ):
            try:
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()
            except BaseException:
                with self._lock:
                    self._is_abandoned = True
                    self._client.stopped.set()
                raise
            if self._errors:
                raise self._errors[0]
            if any(isinstance(question.reply, Refusal) for question in self._questions):
                self._check_that_it_still_answers()

    def _work(self) -> None:
        try:
            while not self._client.stopped.is_set():
                with self._lock:
                    batch = next(self._batches, None)
                if batch is None:
                    return
                self._ask(batch)
        except BaseException as error:  # Raised again in the thread that waits.
            self._errors.append(error)
            self._client.stopped.set()

    def _ask(self, batch: Sequence[Question]) -> None:
        try:
            replies = replies_of(batch, self._method(requests_of(batch)))
        except RefusedError as refused:
            if len(batch) > 1:
                for question in batch:
                    self._ask([question])
                return
            replies = [(batch[0], Refusal(str(refused)))]
        with self._lock:
            if self._is_abandoned:
                return
            self._server.keep(replies)
            self._progress.update(len(batch))
            if isinstance(batch[0].reply, Refusal):
                self._refusals_in_a_row += 1
            else:
                self._server.answered, self._refusals_in_a_row = batch[0], 0
            is_suspect = self._refusals_in_a_row >= REFUSALS_IN_A_ROW
        if is_suspect:
            self._check_that_it_still_answers()

    def _check_that_it_still_answers(self) -> None:
        """Some providers report an empty account or a broken deployment with the status of a refusal."""
        if self._server.answered is None:
            return
        try:
            self._method(self._server.answered.requests[:1])
        except RefusedError as refused:
            raise ModelFailureError(f"The server now refuses a row that it answered before ({refused}).") from None
        self._refusals_in_a_row = 0


def _batches(questions: Sequence[Question], size: int) -> list[Sequence[Question]]:
    """In the order in which rows are served, as far as a batch's requests must have the same settings."""
    found: list[Sequence[Question]] = []
    for same_task in by_task(questions):
        rows = max(1, size // len(same_task[0].requests))
        alike = defaultdict(list)
        for question in same_task:
            alike[None if question.ranks or rows == 1 else repr(question.settings)].append(question)
        found += [batch for group in alike.values() for batch in batches(group, rows)]
    return found
