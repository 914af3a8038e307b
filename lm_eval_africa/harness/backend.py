"""How our requests reach a model. `Backend` is lm-eval's own path; `Engine` adds what the fast paths share."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from lm_eval.api.instance import Instance
from tqdm import tqdm

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines.tree import Job, Score, label_tree
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.settings import ModelView

logger = logging.getLogger("lm_eval.africa")


class Backend:
    def __init__(self, lm: Any, model: ModelView) -> None:
        self.lm, self.model = lm, model
        # Taken before they are routed to us.
        self.own_loglikelihood, self.own_generate_until = lm.loglikelihood, lm.generate_until

    def rank(self, requests: list[Instance], fast: bool) -> list[Score]:
        return self.own_loglikelihood(requests)

    def generate(self, requests: list[Instance], fast: bool) -> list[str]:
        return self.own_generate_until(requests)


class Engine(Backend, ABC):
    """A model in this process, whose tokens we can reach."""

    def __init__(self, lm: Any, model: ModelView) -> None:
        super().__init__(lm, model)
        assert model.encoder is not None
        self.encoder = model.encoder
        # The hashes of the prompts whose answers ran into the cap.
        self._cut_off: set[int] = set()

    @abstractmethod
    def obstacle(self) -> str | None:
        """Why the fast path would not be exact, if it would not."""

    @abstractmethod
    def score(self, jobs: Sequence[Job]) -> Iterator[list[Score]]: ...

    def can_be_fast(self) -> bool:
        obstacle = self.obstacle()
        if obstacle and vars(self.lm).get("_africa_told") != obstacle:
            self.lm._africa_told = obstacle
            logger.warning("Taking lm-eval's slower, exact path for this model: %s.", obstacle)
        return not obstacle

    def overridden(self, base: type, *names: str) -> str | None:
        """A subclass that computes in its own way must not be bypassed."""
        changed = [name for name in names if getattr(type(self.lm), name) is not getattr(base, name)]
        return f"{type(self.lm).__name__} has its own {changed[0]}" if changed else None

    def order(self, context: str) -> Any:
        """The key that makes neighbours of the contexts that gain from it."""
        return context

    def rank(self, requests: list[Instance], fast: bool) -> list[Score]:
        if not (fast and self.can_be_fast()):
            return super().rank(requests, fast)
        asked: dict[str, dict[str, Any]] = defaultdict(dict)
        for request in requests:
            context, label = request.arguments
            asked[context][label] = None
        contexts = sorted(asked, key=self.order)
        jobs = [
            (self.encoder.context(context), label_tree(self.encoder.labels(context, tuple(asked[context]))))
            for context in contexts
        ]
        scored = zip(contexts, self.score(jobs), strict=True)
        for context, scores in tqdm(scored, total=len(jobs), desc="Ranking labels", disable=self.lm.rank != 0):
            for label, score in zip(asked[context], scores, strict=True):
                asked[context][label] = score
                self.lm.cache_hook.add_partial("loglikelihood", (context, label), score)
        return [asked[request.arguments[0]][request.arguments[1]] for request in requests]

    def note_cut_off(self, prompt: Sequence[int]) -> None:
        self._cut_off.add(hash(tuple(prompt)))

    def own_answers(self, requests: list[Instance]) -> list[str]:
        """lm-eval's answers, each marked with whether it reached the cap."""
        with self._caching(requests):
            texts = self.own_generate_until(requests)
        return [self._answer(request.args[0], text) for request, text in zip(requests, texts, strict=True)]

    def _answer(self, context: str, text: str) -> Answer:
        answer = Answer(text)
        answer.cut_off = hash(tuple(self.encoder.encode([context])[0].ids())) in self._cut_off
        return answer

    @contextmanager
    def _caching(self, requests: list[Instance]) -> Iterator[None]:
        """Save marked answers under the requests' own keys. lm-eval's vLLM class uses keys that it never finds."""
        hook = self.lm.cache_hook
        settings = defaultdict(list)
        for request in requests:
            settings[request.args[0]].append(request.args[1])

        def add_partial(kind: str, key: tuple[str, Any], text: str) -> None:
            given = settings[key[0]]
            if hook.dbdict is not None and given.count(given[0]) == len(given):
                hook.add_partial(kind, (key[0], given[0]), self._answer(key[0], text))

        with patched(self.lm, cache_hook=SimpleNamespace(add_partial=add_partial, dbdict=hook.dbdict)):
            yield
