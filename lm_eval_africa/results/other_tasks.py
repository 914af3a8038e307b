"""The results of lm-eval's other tasks, which a run may hold beside ours."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from lm_eval_africa.documents import digest
from lm_eval_africa.identity.arguments import deciding, shown_name
from lm_eval_africa.metrics.aggregations import AGGREGATIONS
from lm_eval_africa.metrics.resampling import Series
from lm_eval_africa.results.finding import given_arguments
from lm_eval_africa.results.naming import in_folder, with_suffixes
from lm_eval_africa.results.runs import Estimate, Result, marks_of, name_of, results_in
from lm_eval_africa.results.samples import decoded, samples_file

_NAMES_A_SHARE = re.compile(r"acc|f1|exact_match")


@dataclass(frozen=True, eq=False)
class OtherResult:
    """A task, or a group that has scores."""

    name: str
    path: Path
    file: dict[str, Any]
    # Our tasks in the same file.
    ours: list[Result]

    @property
    def sibling(self) -> Result | None:
        """It knows the system."""
        return self.ours[0] if self.ours else None

    @property
    def marks(self) -> list[str]:
        """A user's group may hold our tasks."""
        of_ours = marks_of([result for result in self.ours if result.spec.name in self._tasks])
        return list(dict.fromkeys([*of_ours, "partial"] if self.is_partial else of_ours))

    @cached_property
    def _arguments(self) -> dict[str, Any]:
        return deciding(given_arguments(self.file))

    @property
    def system_name(self) -> str:
        if self.sibling:
            return self.sibling.system_name
        return shown_name(self.file.get("config", {}).get("model") or "model", self._arguments)

    @property
    def identity(self) -> tuple[str, ...]:
        return self.sibling.identity if self.sibling else (self.system_name, digest(self._arguments))

    @property
    def is_group(self) -> bool:
        return self.name not in self.file["configs"]

    @property
    def is_in_a_scored_group(self) -> bool:
        groups = self.file.get("group_subtasks", {})
        return any(self.name in members and _scores(self.file, group) for group, members in groups.items())

    @cached_property
    def _tasks(self) -> list[str]:
        return list(tasks_under(self.file, self.name))

    def _count(self, kind: str) -> int:
        return sum(self.file["n-samples"][task][kind] for task in self._tasks)

    @property
    def rows(self) -> int:
        return self._count("effective")

    @property
    def is_partial(self) -> bool:
        return self.rows < self._count("original")

    @property
    def shots(self) -> int:
        return max(self.file["n-shot"].get(task) or 0 for task in self._tasks)

    @property
    def _config(self) -> dict[str, Any]:
        return self.file["configs"][self._tasks[0]]

    @property
    def split(self) -> str:
        return self._config.get("test_split") or self._config.get("validation_split") or ""

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """In the order of the task's file. A name ends in its filter's, if any. An unknown standard error is NaN."""
        stored = _scores(self.file, self.name)
        places = {entry.get("metric"): place for place, entry in enumerate(self._config.get("metric_list") or [])}
        metrics = sorted(stored, key=lambda metric: places.get(metric.partition(",")[0], len(places)))
        return {metric: Estimate(*stored[metric], self.rows) for metric in metrics}

    def is_share(self, metric: str) -> bool:
        """Whether it may be shown in percent, unlike a perplexity or BLEU."""
        name = metric.partition(",")[0]
        listed = self._config.get("metric_list") or []
        is_a_mean = any(entry.get("metric") == name and entry.get("aggregation") == "mean" for entry in listed)
        is_of_that_kind = is_a_mean or bool(_NAMES_A_SHARE.search(name))
        return is_of_that_kind and 0 <= self.scores[metric].value <= 1

    def series(self, metric: str) -> Series | None:
        """None unless the score is the mean of the logged samples. Equal ids stand for the same document."""
        path = samples_file(self.path, self.name)
        if not path.is_file():
            return None
        name, _, chosen = metric.partition(",")
        values = {
            f"{sample['doc_id']}#{sample['doc_hash']}": sample.get(name)
            for sample, _ in decoded(path, msgspec.json.Decoder())
            if sample.get("filter") == (chosen or "none")
        }
        if len(values) != self.rows or not all(isinstance(value, int | float) for value in values.values()):
            return None
        if not math.isclose(fmean(values.values()), self.scores[metric].value, abs_tol=1e-9):
            return None
        return Series.of(self.name, values, AGGREGATIONS["africa_mean"])


def tasks_under(file: dict[str, Any], name: str) -> Iterator[str]:
    if name in file["configs"]:
        yield name
    else:
        for member in file.get("group_subtasks", {}).get(name, []):
            yield from tasks_under(file, member)


def _scores(file: dict[str, Any], name: str) -> dict[str, tuple[float, float]]:
    stored = file["results"].get(name, {})
    found = {}
    for key, value in stored.items():
        metric, comma, chosen = key.partition(",")
        is_score = comma and metric != "bypass" and not metric.endswith("_stderr")
        if is_score and isinstance(value, int | float) and math.isfinite(value):
            error = stored.get(f"{metric}_stderr,{chosen}")
            found[key.removesuffix(",none")] = (value, error if isinstance(error, int | float) else math.nan)
    return found


def others_in(path: Path, file: dict[str, Any]) -> list[OtherResult]:
    ours = results_in(path, file)
    taken = {name for result in ours for name in (result.spec.name, *result.spec.family.groups)}
    # A file of an early lm-eval does not count its rows.
    counted = file.get("n-samples", {}).keys()
    tasks = {name: set(tasks_under(file, name)) for name in file["results"] if name not in taken}
    names = [name for name, under in tasks.items() if under and under <= counted]
    return [OtherResult(name, path, file, ours) for name in names if _scores(file, name)]


def rows_of(results: Iterable[OtherResult]) -> dict[str, dict[str, OtherResult]]:
    """By the name of a table's row, and by task. A task that a system ran twice, with other scores, opens a new row."""
    # Each row's results as they came, and by task.
    rows: list[tuple[list[OtherResult], dict[str, OtherResult]]] = []
    for result in results:
        own = (row for row in rows if row[0][0].identity == result.identity)
        row = next((row for row in own if _figures(row[1].get(result.name, result)) == _figures(result)), None)
        if row is None:
            row = [], {}
            rows.append(row)
        row[0].append(result)
        row[1][result.name] = result
    names = with_suffixes([_name(members) for members, _ in rows], [members[0] for members, _ in rows], _SUFFIXES)
    return {name: by_task for name, (_, by_task) in zip(names, rows, strict=True)}


def _name(results: Sequence[OtherResult]) -> str:
    siblings = [result.sibling for result in results if result.sibling]
    return name_of(siblings) if siblings else results[0].system_name


_SUFFIXES: list[Callable[[OtherResult], str]] = [
    lambda result: f", {result.shots}-shot",
    lambda result: f", seed {result.file.get('config', {}).get('fewshot_seed')}" if result.shots else "",
    lambda result: in_folder(result.path),
    lambda result: f", {result.path.name}",
]


def _figures(result: OtherResult) -> object:
    return result.shots, result.rows, {metric: score.value for metric, score in result.scores.items()}
