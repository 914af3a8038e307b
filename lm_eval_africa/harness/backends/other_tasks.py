"""`fast: all`: the fast path for the log-likelihood requests of lm-eval's other tasks."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tqdm import tqdm

from lm_eval_africa.catalog.options import is_fast_for_all
from lm_eval_africa.engines.search import Job
from lm_eval_africa.engines.tree import Ranking, Score, label_tree
from lm_eval_africa.harness.backends.backend import Engine
from lm_eval_africa.harness.backends.routing import backend_class
from lm_eval_africa.harness.backends.view import view
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.tokenizing import Tokens

logger = logging.getLogger("lm_eval.africa")

# The texts of a prompt and a choice, which are None in a rolling window, and the tokens of each.
Request = tuple[tuple[str, str] | None, list[int], list[int]]


def asks_for_it(task: Any) -> bool:
    """lm-eval hands a run's metadata to each of its tasks."""
    return is_fast_for_all(getattr(task, "metadata", None) or task.config.metadata)


def on_the_fast_path(evaluate: Callable[..., Any], lm: Any) -> Callable[..., Any]:
    kind = backend_class(lm)
    if not issubclass(kind, Engine):
        logger.warning("fast: all has no effect on this model. It needs --model hf or --model vllm.")
        return evaluate
    engine = kind(lm, view(lm, False, {}), lambda _: None)
    if not engine.can_be_fast():
        return evaluate

    def evaluate_fast(**arguments: Any) -> Any:
        with patched(lm, _loglikelihood_tokens=partial(_scores, engine, lm._loglikelihood_tokens)):
            return evaluate(**arguments)

    return evaluate_fast


def _scores(engine: Engine, own: Callable[..., list[Score]], requests: Sequence[Request], **more: Any) -> list[Score]:
    """The requests are tokenized already, and so exactly as lm-eval's own path would have them."""
    by_context = defaultdict(list)
    for place, (texts, context, choice) in enumerate(requests):
        if texts and context and choice and len(context) + len(choice) < engine.lm.max_length:
            by_context[tuple(context)].append(place)
    groups = list(by_context.values())
    jobs = [
        Job(Tokens((), 0, requests[group[0]][1]), label_tree(tuple(tuple(requests[place][2]) for place in group)))
        for group in groups
    ]
    scores: dict[int, Score] = {}

    def report(settled: list[tuple[int, Ranking]]) -> None:
        for number, ranking in settled:
            for place, score in zip(groups[number], ranking.scores(), strict=True):
                scores[place] = score
                engine.lm.cache_hook.add_partial("loglikelihood", requests[place][0], score)
        progress.update(len(settled))

    if jobs:
        with tqdm(total=len(jobs), desc="Ranking choices", **({"disable": True} if engine.lm.rank else {})) as progress:
            engine.rank_jobs(jobs, report)
    if left := [place for place in range(len(requests)) if place not in scores]:
        with engine.alone():
            scores.update(zip(left, own([requests[place] for place in left], **more), strict=True))
    return [scores[place] for place in range(len(requests))]
