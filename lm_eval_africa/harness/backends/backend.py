"""How our questions reach a model. `Backend` is lm-eval's own path; `Engine` adds what the fast paths share.

A back end is given every question of a run, those that the store has answered too. It asks the others, and hands
each batch of replies to `keep` as it arrives.
"""

import inspect
import logging
import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby, islice
from typing import Any, Literal, TypeVar

from lm_eval.api.instance import Instance
from tqdm import tqdm

from lm_eval_africa.engines.search import Job, Report
from lm_eval_africa.engines.tree import label_tree
from lm_eval_africa.harness.backends.questions import Keep, Question, needs_of, unanswered
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.settings import ModelView

logger = logging.getLogger("lm_eval.africa")
T = TypeVar("T")

# Questions in one call of a model that states no batch size, and of one that forms its own batches.
USUAL_BATCH, AUTO_BATCH = 64, 512
# With no store, a model gets this many at once, since each has a request for every label.
LARGEST_BATCH = 4096


class Backend:
    """Each subclass says, in these attributes and the class methods below, what its models accept and can do."""

    can_rank = True
    can_constrain = False
    # Whether a request may be sent with no cap.
    can_lift_cap = False
    says_why_it_stopped = False
    takes_a_seed = True
    # Whether `do_sample: false` wins over a temperature.
    heeds_do_sample = False

    def __init__(self, lm: Any, model: ModelView, keep: Keep) -> None:
        self.lm, self.model, self.keep = lm, model, keep
        # Whether replies are stored, and so must be handed over as they arrive.
        self.is_stored = False
        # Of the runs of a grid, whose progress bars show only on a terminal, and only while they last.
        self.is_one_of_many = False
        # Taken before they are routed to us.
        self.own_loglikelihood, self.own_generate_until = lm.loglikelihood, lm.generate_until

    @classmethod
    def takes(cls, lm: Any) -> Literal["text", "conversations", "either"]:
        """With "either", it is whatever the model's apply_chat_template gives."""
        return "either"

    @classmethod
    def sends_text(cls, lm: Any) -> bool:
        """Whether something else, beyond our reach, turns prompts into tokens."""
        return False

    @classmethod
    def bos(cls, lm: Any, chat: bool, model_args: Mapping[str, Any]) -> bool | None:
        """Whether to add the tokenizer's BOS to a prompt that lacks it. None leaves that to the model's class."""
        return False if chat and not getattr(lm, "add_bos_token", None) else None

    @classmethod
    def window(cls, lm: Any, model_args: Mapping[str, Any]) -> int | None:
        return getattr(lm, "max_length", None)

    def as_done(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The generation settings that this model really decodes with, when it is asked for these."""
        if not self.heeds_do_sample:
            return settings
        samples = bool(settings.get("do_sample") and settings.get("temperature"))
        return settings if samples else settings | {"do_sample": False, "temperature": 0.0}

    def next_cap(self, cap: int, is_reasoning: bool) -> int:
        """For a reply that was cut off. In small steps, since a model that has begun to loop runs to the next cap."""
        return 4 * cap

    def with_our_tokens(self) -> AbstractContextManager[None]:
        """Make lm-eval's own path use the ids that the prompts were fitted with."""
        encoder, own = self.model.encoder, getattr(self.lm, "tok_encode", None)
        if encoder is None or encoder.is_the_models or own is None or self.takes(self.lm) == "conversations":
            return nullcontext()

        def encode(given: Any, *args: Any, **kwargs: Any) -> Any:
            if isinstance(given, list | tuple):
                return [encode(text, *args, **kwargs) for text in given]
            return encoder.known(given) or own(given, *args, **kwargs)

        def encode_pair(context: str, label: str) -> tuple[list[int], list[int]]:
            return encoder.context(context).ids(), list(encoder.labels(context, (label,))[0])

        return patched(self.lm, tok_encode=encode, _encode_pair=encode_pair)

    def rank(self, questions: list[Question], fast: bool) -> None:
        self._ask_in_batches(self.own_loglikelihood, questions)

    def generate(self, questions: list[Question], fast: bool) -> None:
        self._ask_in_batches(self.own_generate_until, questions)

    def ask(self, method: Callable[..., list[Any]], questions: Sequence[Question]) -> None:
        """One call of lm-eval's method."""
        with patched(self.lm, cache_hook=_Arrivals(questions, self.keep)):
            responses = method(requests_of(questions))
        self.keep(replies_of(questions, responses))

    def progress(self, questions: Sequence[Question], title: str) -> tqdm:
        done = len(questions) - len(unanswered(questions))
        is_hidden = self.lm.rank or (self.is_one_of_many and not sys.stderr.isatty())
        hiding = {"disable": True} if is_hidden else {}
        return tqdm(total=len(questions), initial=done, desc=title, leave=not self.is_one_of_many, **hiding)

    def _ask_in_batches(self, method: Callable[..., list[Any]], questions: list[Question]) -> None:
        if not self.is_stored:
            for batch in batches(questions, LARGEST_BATCH):
                self.keep(replies_of(batch, method(requests_of(batch))))
            return
        size = getattr(self.lm, "batch_size", USUAL_BATCH)
        size = size if isinstance(size, int) and size > 0 else AUTO_BATCH
        method = quietly(method)
        with self.progress(questions, "Asking the model") as progress:
            for same_task in by_task(unanswered(questions)):
                # The longest first, as in lm-eval: little is padded, and a lack of memory shows at once.
                for batch in batches(sorted(same_task, key=lambda question: -len(question.context)), size):
                    self.ask(method, batch)
                    progress.update(len(batch))


class _Arrivals:
    """lm-eval's cache hook, by which a model reports each response before its call is over."""

    dbdict = None

    def __init__(self, questions: Sequence[Question], keep: Keep) -> None:
        self._questions, self._keep = questions, keep
        self._waiting: dict[Any, list[Question]] = defaultdict(list)
        self._scores: dict[Any, dict[str, Any]] = defaultdict(dict)

    def add_partial(self, kind: str, arguments: Any, response: Any) -> None:
        if not self._waiting:
            for question in self._questions:
                self._waiting[question.context].append(question)
        context, rest = arguments[:2]
        waiting = unanswered(self._waiting[context])
        if kind == "loglikelihood":
            scores = self._scores[context]
            scores[rest] = response
            whole = [question for question in waiting if scores.keys() >= set(question.labels)]
            self._keep([(question, [scores[label] for label in question.labels]) for question in whole])
        elif len(self._waiting[context]) == 1 and response is not None:
            self._keep([(question, response) for question in waiting])


class Sglang(Backend):
    """SGLang in this process. Its class adds no BOS unless it is told to, and by itself tells it to for Gemma."""

    @classmethod
    def bos(cls, lm: Any, chat: bool, model_args: Mapping[str, Any]) -> bool | None:
        return bool(model_args.get("add_bos_token", not chat))


class Engine(Backend, ABC):
    """A model in this process, whose tokens we can reach."""

    can_constrain = True
    heeds_do_sample = True

    def __init__(self, lm: Any, model: ModelView, keep: Keep) -> None:
        super().__init__(lm, model, keep)
        assert model.encoder is not None
        self.encoder = model.encoder

    @abstractmethod
    def obstacle(self) -> str | None:
        """Why the fast path would not be exact, if it would not."""

    def can_be_fast(self) -> bool:
        obstacle = self.obstacle()
        if obstacle and vars(self.lm).get("_africa_told") != obstacle:
            self.lm._africa_told = obstacle
            logger.warning("Taking lm-eval's slower, exact path for this model: %s.", obstacle)
        return not obstacle

    def alone(self) -> AbstractContextManager[None]:
        """lm-eval's search for a batch size waits for the other processes, which may have nothing left to ask."""
        return patched(self.lm, _world_size=1)

    def overridden(self, base: type, *names: str) -> str | None:
        """A subclass that computes in its own way must not be bypassed."""
        changed = [name for name in names if getattr(type(self.lm), name) is not getattr(base, name)]
        return f"{type(self.lm).__name__} has its own {changed[0]}" if changed else None

    def job(self, same: Sequence[Question]) -> Job:
        """Of questions with one prompt."""
        context = same[0].context
        return Job(
            self.encoder.context(context), label_tree(self.encoder.labels(context, same[0].labels)), needs_of(same)
        )

    @abstractmethod
    def rank_jobs(self, jobs: Sequence[Job], report: Report) -> None:
        """Report each ranking with the place of its job. A job that the fast path would not gain on is left out."""


def twins(questions: Iterable[Question]) -> list[list[Question]]:
    """Questions to rank, those with the same prompt and labels together: one job serves them all."""
    same = defaultdict(list)
    for question in questions:
        same[question.context, question.labels].append(question)
    return list(same.values())


def by_task(questions: Iterable[Question]) -> list[list[Question]]:
    return [list(same_task) for _, same_task in groupby(questions, key=lambda question: question.task_name)]


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def requests_of(questions: Iterable[Question]) -> list[Instance]:
    return [request for question in questions for request in question.requests]


def replies_of(questions: Sequence[Question], responses: Sequence[Any]) -> list[tuple[Question, Any]]:
    if not questions[0].ranks:
        return list(zip(questions, responses, strict=True))
    if len(responses) != sum(len(question.labels) for question in questions):
        raise RuntimeError("The model did not give one score for each label.")
    scores = iter(responses)
    return [(question, list(islice(scores, len(question.labels)))) for question in questions]


def quietly(method: Callable[..., list[Any]]) -> Callable[[list[Instance]], list[Any]]:
    """Without a progress bar for each call, where the model lets us choose."""
    if "disable_tqdm" not in inspect.signature(method).parameters:
        return method
    return lambda requests: method(requests, disable_tqdm=True)
