"""lm-eval's requests, gathered into the units that are asked, stored and reused whole."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from lm_eval.api.instance import Instance

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.engines.search import LEAST_LABELS_TO_PRUNE, Needs
from lm_eval_africa.engines.tree import Ranking

Reply = Answer | Ranking | Refusal


@dataclass(slots=True, eq=False)
class Question:
    """One prompt, to be answered in writing or by ranking its labels."""

    # Its arguments are the prompt, and the settings or all the labels.
    request: Instance
    repeat: int = 0
    # In ranking: the place of the row's gold label, and under `calibrate` the question that gives the priors.
    gold: int | None = None
    baseline: "Question | None" = None
    # Empty for a question whose reply is not stored.
    key: bytes = b""
    reply: Reply | None = None
    # A stored ranking that was pruned too far for this run.
    earlier: Ranking | None = None

    @property
    def task_name(self) -> str:
        return self.request.task_name

    @property
    def context(self) -> Any:
        return self.request.arguments[0]

    @property
    def ranks(self) -> bool:
        return self.request.request_type == "loglikelihood"

    @property
    def content_free(self) -> bool:
        """Whether it is the prompt of `calibrate`, which many rows share."""
        return self.request.idx > 0

    @property
    def labels(self) -> tuple[str, ...]:
        return self.request.arguments[1]

    @property
    def settings(self) -> dict[str, Any]:
        return self.request.arguments[1]

    @property
    def requests(self) -> list[Instance]:
        """As lm-eval's models take them: one for each label."""
        request = self.request
        if not self.ranks:
            return [request]
        return [
            Instance(request.request_type, request.doc, (self.context, label), place, request.metadata)
            for place, label in enumerate(self.labels, request.idx * len(self.labels))
        ]

    def response(self) -> Any:
        """What the task gets."""
        if isinstance(self.reply, Refusal):
            return Ranking.of([(-math.inf, False)] * len(self.labels)) if self.ranks else Answer.of("", cut_off=False)
        return self.reply


# Takes replies as they arrive: each a text, a ranking, a score for each label, or a refusal.
Keep = Callable[[Sequence[tuple[Question, Any]]], None]


def needs_of(same: Sequence[Question]) -> Needs | None:
    """Of questions with one prompt. None if every label must be scored."""
    first = same[0]
    if first.content_free or len(first.labels) < LEAST_LABELS_TO_PRUNE:
        return None
    gold = sorted({question.gold for question in same if question.gold is not None})
    if first.baseline is None:
        return Needs(gold)
    priors = first.baseline.reply
    return Needs(gold, priors.log_probabilities) if isinstance(priors, Ranking) else None


def unanswered(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.reply is None]


def ranking_questions(requests: Sequence[Instance], gold_place: Callable[[Instance], int | None]) -> list[Question]:
    """The question of each request. Under `calibrate` a row has a second, and lm-eval pads a process's share."""
    known: dict[tuple[str, Any], Question] = {}
    questions = []
    for request in requests:
        name = (request.task_name, request.arguments[0] if request.idx else request.doc_id)
        if name not in known:
            known[name] = Question(request, gold=gold_place(request))
        if request.idx:
            known[request.task_name, request.doc_id].baseline = known[name]
        questions.append(known[name])
    return questions


def writing_questions(requests: Sequence[Instance]) -> list[Question]:
    """The question of each request. lm-eval lists a request again for each repeat, and to pad a process's share."""
    questions: list[Question] = []
    for request in requests:
        last = questions[-1] if questions else None
        if last is None or last.request is not request:
            questions.append(Question(request))
        elif last.repeat + 1 < request.repeats:
            questions.append(Question(request, repeat=last.repeat + 1))
        else:
            questions.append(last)
    return questions


def checked(question: Question, given: Any) -> Reply:
    """A back end's reply in the form that is stored, so that a resumed run sees what an unbroken one does."""
    if isinstance(given, Refusal):
        return given
    if isinstance(given, Ranking):
        return given.completed_by(question.earlier) if question.earlier else given
    if given is None or (question.ranks and None in given):
        return Refusal("the model gave no answer")
    if question.ranks:
        return Ranking.of(given)
    return Answer.of(given, getattr(given, "cut_off", None), getattr(given, "tokens", None))


def packed(reply: Reply | None) -> bytes | None:
    """None for what may be no answer: a refusal, nothing for no stated reason, or the NaN of an overflow."""
    if isinstance(reply, Answer) and (reply or reply.cut_off is not None):
        return msgspec.msgpack.encode((str(reply), reply.cut_off, reply.tokens))
    if isinstance(reply, Ranking) and not np.isnan(reply.log_probabilities).any():
        return msgspec.msgpack.encode((reply.packed, reply.greedy, reply.is_pruned))
    return None


def unpacked(question: Question, stored: bytes) -> Reply:
    if question.ranks:
        return Ranking(*msgspec.msgpack.decode(stored))
    return Answer.of(*msgspec.msgpack.decode(stored))
