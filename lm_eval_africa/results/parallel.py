"""Reading many samples files at once. Those of a leaderboard come to gigabytes."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from lm_eval_africa.results.runs import Result
from lm_eval_africa.results.samples import read_outcomes

T = TypeVar("T")

# Less than this is read before other processes have started.
_WORTH_PROCESSES_BYTES = 300_000_000
_MOST_PROCESSES = 4


def of_each_file(read: Callable[..., T], jobs: Sequence[tuple[Path, *tuple[Any, ...]]]) -> Iterable[T]:
    """Each job is a file and the other arguments of `read`."""
    if sum(job[0].stat().st_size for job in jobs) < _WORTH_PROCESSES_BYTES:
        return [read(*job) for job in jobs]
    import joblib

    processes = min(_MOST_PROCESSES, joblib.cpu_count())
    return joblib.Parallel(processes, return_as="generator")(joblib.delayed(read)(*job) for job in jobs)


def read_ahead(results: Iterable[Result]) -> None:
    """The outcomes of those that have samples."""
    jobs = {one: (one.samples_path, one.shape, list(one.scores)) for one in results if one.samples_path}
    for result, outcomes in zip(jobs, of_each_file(read_outcomes, list(jobs.values())), strict=True):
        # One copy of an id serves all systems.
        outcomes.ids[:] = map(sys.intern, outcomes.ids)
        result.keep(outcomes)
