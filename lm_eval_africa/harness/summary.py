"""The few lines that follow lm-eval's table: the primary scores, and what a reader must know of them."""

import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TYPE_CHECKING, Any

from lm_eval_africa.documents import SAMPLE
from lm_eval_africa.metrics.cautions import Seen, cautions
from lm_eval_africa.metrics.resampling import Series, bootstrap, combine, error_of_mean, interval, point, stderr
from lm_eval_africa.shapes.shape import INVALID

if TYPE_CHECKING:
    from lm_eval_africa.harness.tasks.task import AfricaTask

# Of more languages than this, only the lowest and the highest are named.
_MOST_LISTED = 20
# Enough to find a task's main cause, which takes a second reading of each answer.
_CAUSES_SOUGHT = 100
_WIDTH = 110

_lines: ContextVar[list[str] | None] = ContextVar("summary", default=None)


@contextmanager
def printed_afterwards() -> Iterator[None]:
    """For a command. A run in Python prints nothing."""
    lines: list[str] = []
    token = _lines.set(lines)
    try:
        yield
    finally:
        _lines.reset(token)
    if lines:
        # So that it follows the table where both go to one file.
        sys.stdout.flush()
        print("\n".join(lines), file=sys.stderr)


def note(results: Mapping[str, Any], tasks: Iterable["AfricaTask"]) -> None:
    lines = _lines.get()
    if lines is None:
        return
    families = defaultdict(list)
    for task in tasks:
        if task.values:
            spec = task.plan.spec
            families[
                spec.family, spec.language == SAMPLE, task.plan.options.split, task.protocol["num_fewshot"]
            ].append(task)
    for alike in families.values():
        head, *rest = _of_one_family(results["results"], alike)
        lines.append(head)
        lines += [textwrap.fill(line, _WIDTH, initial_indent="  ", subsequent_indent="  ") for line in rest]


def _of_one_family(stored: Mapping[str, Any], tasks: Sequence["AfricaTask"]) -> list[str]:
    family = tasks[0].plan.spec.family
    metric = family.primary
    series = [task.plan.spec.series(metric, task.values[metric]) for task in tasks]
    value = point(series)
    low, high = interval(value, _error(stored, tasks, series), sum(len(one.ids) for one in series))
    score = f"{metric} {100 * value:.1f} (95% interval {100 * low:.1f} to {100 * high:.1f})"
    seen = {task.plan.spec.language: _seen(task, stored[task.task_name]) for task in tasks}
    if len(tasks) == 1:
        lines = [f"{tasks[0].task_name}: {score}"]
    else:
        by_language = {code: one.scores[metric] for code, one in seen.items()}
        how = "pooled over" if series[0].aggregation.pooled else "the mean of"
        lines = [f"{family.task('*')}: {score}, {how} {len(tasks)} languages", _listed(by_language)]
    return lines + _why_no_benchmark_score(tasks) + cautions(seen)


def _error(stored: Mapping[str, Any], tasks: Sequence["AfricaTask"], series: Sequence[Series]) -> float:
    """The one that a report gives."""
    family, specs = tasks[0].plan.spec.family, {task.plan.spec for task in tasks}
    key = f"{family.primary}_stderr,none"
    for group, members in family.groups.items():
        if set(members) == specs and key in stored.get(group, {}):
            return stored[group][key]
    if series[0].aggregation.pooled or family.benchmark.parallel:
        return stderr(combine(series, bootstrap(series)))
    return error_of_mean([stored[task.task_name][key] for task in tasks])


def _listed(scores: Mapping[str, float]) -> str:
    named = {code: f"{code}={100 * value:.1f}" for code, value in sorted(scores.items())}
    if len(scores) <= _MOST_LISTED:
        return " ".join(named.values())
    ranked = [named[code] for code in sorted(scores, key=scores.__getitem__)]
    return f"Lowest: {' '.join(ranked[:3])}. Highest: {' '.join(ranked[-3:])}."


def _why_no_benchmark_score(tasks: Sequence["AfricaTask"]) -> list[str]:
    plan = tasks[0].plan
    if plan.spec.language == SAMPLE:
        reason = "these are sample rows"
    elif plan.options.split != "test":
        reason = f"this is the {plan.options.split} split"
    elif any(len(task.scored) < len(task.plan.documents) for task in tasks):
        reason = "only some rows were scored"
    elif not all(task.plan.is_benchmark for task in tasks):
        reason = "the data is not the benchmark's"
    else:
        return []
    return [f"Not a benchmark score: {reason}."]


def _seen(task: "AfricaTask", stored: Mapping[str, Any]) -> Seen:
    """With several processes, the predictions and causes are those of the first one's share."""
    scores = {metric: stored[f"{metric},none"] for metric in task.values}
    gold = Counter(document[task.plan.shape.gold_key] for document in task.scored)
    predicted = Counter(label for label in task.predicted.values() if label != INVALID)
    invalid = (request for request in task.instances if task.values["invalid"][request.doc["id"]])
    causes: Counter[str] = Counter()
    for request in islice(invalid, _CAUSES_SOUGHT):
        is_cut_off = bool(task.prompt_of(request).diagnostics.get("cut_off"))
        causes[task.cause(request.doc, request.arguments[1], request.resps[0], is_cut_off)] += 1
    return Seen(scores, gold, predicted, causes)
