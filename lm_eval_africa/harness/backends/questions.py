"""lm-eval's requests, gathered into the units that are asked, stored and reused whole."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from lm_eval.api.instance import Instance

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.engines.tree import Score

Reply = Answer | list[Score] | Refusal


@dataclass(slots=True, eq=False)
class Question:
    """One prompt: a request to write, or a request for each label."""

    requests: list[Instance]
    # The prompt of `calibrate`, which many rows share.
    content_free: bool = False
    repeat: int = 0
    # Empty for a question whose reply is not stored.
    key: bytes = b""
    reply: Reply | None = None

    @property
    def task_name(self) -> str:
        return self.requests[0].task_name

    @property
    def doc_id(self) -> int:
        return self.requests[0].doc_id

    @property
    def context(self) -> Any:
        return self.requests[0].arguments[0]

    @property
    def ranks(self) -> bool:
        return self.requests[0].request_type == "loglikelihood"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(request.arguments[1] for request in self.requests)

    @property
    def settings(self) -> dict[str, Any]:
        return self.requests[0].arguments[1]

    def response(self, request: Instance) -> Any:
        """What lm-eval gets for one of the requests that this question stands for."""
        reply = self.reply
        if isinstance(reply, Refusal):
            return (-math.inf, False) if self.ranks else Answer.of("", cut_off=False)
        return reply[request.idx % len(reply)] if isinstance(reply, list) else reply


# Takes replies as they arrive: each a text, a score for each label, or a refusal.
Keep = Callable[[Sequence[tuple[Question, Any]]], None]


def unanswered(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.reply is None]


def ranking_questions(requests: Sequence[Instance], label_counts: Mapping[str, int]) -> list[Question]:
    """The question of each request. A row's labels come in order, and under `calibrate` they come twice."""
    known: dict[tuple[str, Any], Question] = {}
    questions = []
    for request in requests:
        lap, place = divmod(request.idx, label_counts[request.task_name])
        name = (request.task_name, request.arguments[0] if lap else request.doc_id)
        if name not in known:
            known[name] = Question([], content_free=bool(lap))
        question = known[name]
        # Otherwise it has this label already: from another row, or because lm-eval pads a process's share.
        if place == len(question.requests):
            question.requests.append(request)
        questions.append(question)
    return questions


def writing_questions(requests: Sequence[Instance]) -> list[Question]:
    """The question of each request. lm-eval lists a request again for each repeat, and to pad a process's share."""
    questions: list[Question] = []
    for request in requests:
        last = questions[-1] if questions else None
        if last is None or last.requests[0] is not request:
            questions.append(Question([request]))
        elif last.repeat + 1 < request.repeats:
            questions.append(Question([request], repeat=last.repeat + 1))
        else:
            questions.append(last)
    return questions


def checked(question: Question, given: Any) -> Reply:
    """A back end's reply in the form that is stored, so that a resumed run sees what an unbroken one does."""
    if isinstance(given, Refusal):
        return given
    if given is None or (question.ranks and None in given):
        return Refusal("the model gave no answer")
    if question.ranks:
        return [(float(log_probability), bool(greedy)) for log_probability, greedy in given]
    return Answer.of(given, getattr(given, "cut_off", None), getattr(given, "tokens", None))


def packed(reply: Reply | None) -> bytes | None:
    """None for what may be no answer: a refusal, nothing for no stated reason, or the NaN of an overflow."""
    if isinstance(reply, Answer) and (reply or reply.cut_off is not None):
        return msgspec.msgpack.encode((str(reply), reply.cut_off, reply.tokens))
    if isinstance(reply, list) and not any(math.isnan(log_probability) for log_probability, _ in reply):
        return msgspec.msgpack.encode(reply)
    return None


def unpacked(question: Question, stored: bytes) -> Reply:
    if question.ranks:
        return msgspec.msgpack.decode(stored, type=list[Score])
    return Answer.of(*msgspec.msgpack.decode(stored))
