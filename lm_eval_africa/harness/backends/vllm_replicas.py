"""Data parallelism. lm-eval has Ray build new engines for each call, so we reach them as they are built."""

import pickle
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from lm_eval.models import vllm_causallms

from lm_eval_africa.engines import vllm
from lm_eval_africa.engines.search import Job, Report
from lm_eval_africa.engines.tree import Ranking
from lm_eval_africa.harness.patching import patched

_POLL_SECONDS = 1.0

# Hands a list of results from a replica to the main process.
Leave = Callable[[list[Any]], None]


@contextmanager
def adapted(adapt: Callable[[Any, Leave], None], collected: Leave) -> Iterator[None]:
    """`adapt` changes each replica's engine, which leaves its results in a folder as they come."""
    has_ended = threading.Event()
    errors = []

    def collect(folder: Path) -> None:
        try:
            is_last_look = False
            while not is_last_look:
                is_last_look = has_ended.wait(_POLL_SECONDS)
                for path in folder.glob("*.whole"):
                    collected(pickle.loads(path.read_bytes()))
                    path.unlink()
        except Exception as error:  # Raised again in the thread that waits.
            errors.append(error)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        collector = threading.Thread(target=collect, args=[Path(folder)])
        collector.start()
        try:
            with patched(vllm_causallms, LLM=partial(_replica, vllm_causallms.LLM, adapt, Path(folder))):
                yield
        finally:
            has_ended.set()
            collector.join()
    if errors:
        raise errors[0]


def _replica(build: Callable[..., Any], adapt: Callable[[Any, Leave], None], folder: Path, **arguments: Any) -> Any:
    def leave(results: list[Any]) -> None:
        path = folder / uuid.uuid4().hex
        # A worker on another node has no such folder, and its results come at the end.
        with suppress(OSError):
            path.write_bytes(pickle.dumps(results))
            path.replace(path.with_suffix(".whole"))

    llm = build(**arguments)
    # vLLM's progress bar divides by zero where bars are disabled.
    llm.generate = partial(llm.generate, use_tqdm=False)
    adapt(llm, leave)
    return llm


def rank(lm: Any, jobs: Sequence[Job], report: Report) -> None:
    """Pruning takes many rounds, so the replicas do it. lm-eval deals the jobs out in the place of parameters."""
    reported: set[int] = set()

    def report_once(settled: list[tuple[int, Ranking]]) -> None:
        report([(place, ranking) for place, ranking in settled if place not in reported])
        reported.update(place for place, _ in settled)

    with adapted(_taking_jobs, report_once):
        settled = lm._model_generate(requests=[[]] * len(jobs), generate=True, sampling_params=list(enumerate(jobs)))
    report_once(settled)


def _taking_jobs(llm: Any, leave: Leave) -> None:
    llm.generate = partial(_rank_here, llm.generate, leave)


def _rank_here(
    own: Callable[..., list[Any]], leave: Leave, _: object, sampling_params: list[tuple[int, Job]], **more: Any
) -> list[tuple[int, Ranking]]:
    places, jobs = [place for place, _ in sampling_params], [job for _, job in sampling_params]
    everything = []

    def generate(prompts: list[list[int]], parameters: list[Any], receive: vllm.Receive) -> None:
        outputs = own([{"prompt_token_ids": prompt} for prompt in prompts], sampling_params=parameters, **more)
        receive(list(enumerate(outputs)))

    def report(settled: list[tuple[int, Ranking]]) -> None:
        placed = [(places[number], ranking) for number, ranking in settled]
        everything.extend(placed)
        leave(placed)

    vllm.rank(generate, jobs, 1, report)
    return everything
