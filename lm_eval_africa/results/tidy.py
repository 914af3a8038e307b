"""The tidy table: a line for each system, task and metric. Every table and chart of scores is laid out from these."""

import math
from collections.abc import Collection as Codes
from collections.abc import Iterator
from typing import NamedTuple

from lm_eval_africa.metrics.resampling import Z_95
from lm_eval_africa.results.collection import Collection
from lm_eval_africa.results.other_tasks import OtherResult
from lm_eval_africa.results.systems import SystemRow

MEAN = "mean"


class Score(NamedTuple):
    """docs/reports.md says what each column holds."""

    system: str
    task: str
    language: str
    split: str
    shots: int
    metric: str
    value: float
    stderr: float | None
    ci_low: float | None
    ci_high: float | None
    rows: int
    partial: bool
    primary: bool
    model: str
    benchmark: str = ""
    prompt: str = ""
    seed: int | None = None
    step: int | None = None
    marks: str = ""
    signature: str = ""


def scores(collection: Collection, with_means: bool = False) -> list[Score]:
    found = [one for system in collection.systems for one in _of_system(system, with_means)]
    for name, row in collection.others.items():
        shown = [result for result in row.values() if with_means or not result.is_group]
        found += [of_other(name, result, metric) for result in shown for metric in result.scores]
    return found


def _of_system(system: SystemRow, with_means: bool) -> Iterator[Score]:
    columns = {code: [code] for code in sorted(system.results)}
    if with_means and len(columns) > 1:
        groups = system.first.spec.benchmark.members
        columns |= {group: codes for group, codes in groups.items() if set(codes) <= system.results.keys()}
        columns[MEAN] = list(system.results)
    for column, codes in columns.items():
        for metric in system.first.spec.family.aggregations:
            if found := score(system, metric, column, codes):
                yield found


def score(system: SystemRow, metric: str, column: str, languages: Codes[str]) -> Score | None:
    """Of one language, or the mean of several. None if the system lacks one of them, or the metric."""
    estimate = system.mean(metric, languages)
    if estimate is None:
        return None
    results = [system.results[code] for code in languages]
    first, family = results[0], results[0].spec.family
    is_task = column in system.results
    step = first.step
    return Score(
        system.name,
        family.task(column),
        column if is_task else "",
        first.settings["split"],
        max(result.settings["shots"] for result in results),
        metric,
        estimate.value,
        estimate.stderr,
        *estimate.interval,
        rows=estimate.rows,
        partial=any(result.is_partial for result in results),
        primary=metric == family.primary,
        model=system.model,
        benchmark=family.benchmark.name,
        prompt=first.prompt_name if first.is_prompted else "",
        seed=first.settings.get("seed"),
        step=step.number if step else None,
        marks="; ".join(system.marks),
        signature=first.signature if is_task else "",
    )


def of_other(system: str, result: OtherResult, metric: str) -> Score:
    estimate = result.scores[metric]
    error = low = high = None
    if not math.isnan(estimate.stderr):
        error, margin = estimate.stderr, Z_95 * estimate.stderr
        low, high = estimate.interval if result.is_share(metric) else (estimate.value - margin, estimate.value + margin)
    return Score(
        system,
        result.name,
        "",
        result.split,
        result.shots,
        metric,
        estimate.value,
        error,
        low,
        high,
        rows=result.rows,
        partial=result.is_partial,
        primary=metric == next(iter(result.scores)),
        model=result.system_name,
        marks="; ".join(result.marks),
    )
