"""Several processes for a large report. The samples of a leaderboard come to gigabytes."""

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


def are_large(paths: Iterable[Path]) -> bool:
    return sum(path.stat().st_size for path in paths) >= _WORTH_PROCESSES_BYTES


def started(work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], in_processes: bool) -> Iterable[T]:
    """Each job is the arguments of one call. Processes begin at once, and go on while the caller does other work."""
    if not (in_processes and jobs):
        return [work(*job) for job in jobs]
    import joblib

    processes = min(_MOST_PROCESSES, joblib.cpu_count())
    return joblib.Parallel(processes, return_as="generator")(joblib.delayed(work)(*job) for job in jobs)


def of_each_file(read: Callable[..., T], jobs: Sequence[tuple[Any, ...]]) -> Iterable[T]:
    """Each job is a file and the other arguments of `read`."""
    return started(read, jobs, are_large(job[0] for job in jobs))


def read_ahead(results: Iterable[Result]) -> None:
    """The outcomes of those that have samples."""
    jobs = {one: (one.samples_path, one.shape, list(one.scores)) for one in results if one.samples_path}
    for result, outcomes in zip(jobs, of_each_file(read_outcomes, list(jobs.values())), strict=True):
        # One copy of an id serves all systems.
        outcomes.ids[:] = map(sys.intern, outcomes.ids)
        result.keep(outcomes)
