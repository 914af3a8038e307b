"""Chat completion servers, which do not tell us whether their model reasons."""

from collections.abc import Collection
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from lm_eval.api.instance import Instance

from lm_eval_africa.answers import is_unfinished_reasoning
from lm_eval_africa.harness.backend import Backend
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.settings import ModelView


class ChatServer(Backend):
    def __init__(self, lm: Any, model: ModelView, capped_by_user: Collection[str]) -> None:
        super().__init__(lm, model)
        self._capped_by_user = capped_by_user

    def generate(self, requests: list[Instance], fast: bool) -> list[str]:
        """Where our cap ended a model's reasoning, ask again without it."""
        answers = self._ask(requests)
        unfinished = [
            place
            for place, (request, answer) in enumerate(zip(requests, answers, strict=True))
            if _is_unfinished(answer) and request.task_name not in self._capped_by_user
        ]
        if unfinished:
            again = self.own_generate_until([_uncapped(requests[place]) for place in unfinished])
            for place, answer in zip(unfinished, again, strict=True):
                answers[place] = answer
        return answers

    def _ask(self, requests: list[Instance]) -> list[str]:
        """The first answers. An unfinished one is kept out of the response cache."""
        hook = self.lm.cache_hook

        def add_partial(kind: str, key: Any, answer: str) -> None:
            if not _is_unfinished(answer):
                hook.add_partial(kind, key, answer)

        with patched(self.lm, cache_hook=SimpleNamespace(add_partial=add_partial)):
            return self.own_generate_until(requests)


def _is_unfinished(answer: str) -> bool:
    """A server that parses reasoning out leaves the answer empty."""
    return not answer or is_unfinished_reasoning(answer)


def _uncapped(request: Instance) -> Instance:
    context, settings = request.args
    settings = {name: value for name, value in settings.items() if name != "max_gen_toks"}
    return replace(request, arguments=(context, settings | {"max_tokens": None}))
