"""Results gathered into the rows of a table: one model under one set of settings, over languages."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from lm_eval_africa.catalog.tasks import Family
from lm_eval_africa.documents import digest
from lm_eval_africa.identity.steps import in_step_order
from lm_eval_africa.metrics.resampling import bootstrap, combine, point, stderr
from lm_eval_africa.results import merging
from lm_eval_africa.results.naming import labels
from lm_eval_africa.results.runs import Estimate, Result


@dataclass(eq=False)
class SystemRow:
    results: dict[str, Result]
    label: str
    # Whether another row has other data under the same task's name.
    has_rival_data: bool

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def marks(self) -> list[str]:
        """Why these figures are not benchmark scores."""
        results = self.results.values()
        split = self.first.settings["split"]
        found = {
            "sample rows": self.first.is_sample,
            "partial": any(result.is_partial for result in results),
            f"{sum(result.refused for result in results):,} rows refused": any(result.refused for result in results),
            split: split != "test",
            f"data #{digest([r.settings['data'] for r in results])[:6]}": self.has_rival_data,
            "other data": split == "test" and not self.first.is_sample and not all(r.is_benchmark for r in results),
        }
        return [mark for mark, applies in found.items() if applies]

    def mean(self, metric: str, languages: Container[str]) -> Estimate | None:
        """As a group of these languages reports it. None where that takes samples that were not logged."""
        results = [result for code, result in self.results.items() if code in languages]
        if len(results) < 2:
            return results[0].scores[metric] if results else None
        scores = [result.scores[metric] for result in results]
        rows = sum(score.rows for score in scores)
        if len({result.path for result in results}) == 1:
            stored = results[0].group_scores(result.spec for result in results)
            if metric in stored:
                return stored[metric]._replace(rows=rows)
        if all(result.samples_path for result in results):
            series = [result.series(metric) for result in results]
            return Estimate(point(series), stderr(combine(series, bootstrap(series))), rows)
        if self.first.spec.family.aggregations[metric].pooled:
            return None
        errors = [score.stderr for score in scores]
        # Translations err together. Without samples, take them to do so fully, which can only widen the interval.
        parallel = len({result.spec.population for result in results}) == 1
        error = fmean(errors) if parallel else math.hypot(*errors) / len(errors)
        return Estimate(fmean(score.value for score in scores), error, rows)


def by_family(results: Iterable[Result]) -> dict[Family, list[SystemRow]]:
    families: dict[Family, list[list[Result]]] = defaultdict(list)
    for row in in_step_order(merging.rows(results), lambda row: row[0].step):
        families[row[0].spec.family].append(row)
    return {family: _labelled(families[family]) for family in sorted(families, key=lambda family: family.name)}


def _labelled(found: list[list[Result]]) -> list[SystemRow]:
    versions = defaultdict(set)
    for result in chain.from_iterable(found):
        # Rows that a benchmark's hash shows to be others have a mark of their own.
        if result.is_benchmark or result.settings["split"] != "test":
            versions[result.spec, result.settings["split"]].add(result.settings["data"])
    return [
        SystemRow(
            {result.spec.language: result for result in row},
            label,
            any(len(versions[result.spec, result.settings["split"]]) > 1 for result in row),
        )
        for row, label in zip(found, labels(found), strict=True)
    ]
