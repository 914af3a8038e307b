"""Results gathered into the rows of a table: one model under one set of settings, over languages."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import fmean

from lm_eval_africa.catalog.tasks import Family
from lm_eval_africa.documents import digest
from lm_eval_africa.identity.steps import in_step_order
from lm_eval_africa.metrics.resampling import bootstrap, combine, error_of_mean, point, stderr
from lm_eval_africa.results import merging
from lm_eval_africa.results.naming import labels
from lm_eval_africa.results.runs import Estimate, Result, marks_of, name_of


@dataclass(eq=False)
class SystemRow:
    results: dict[str, Result]
    # Its model's name and all that tells it from the family's other rows.
    label: str
    # The model's name alone, unless another row of the family has that too.
    name: str
    # Whether another row has other data under the same task's name.
    has_rival_data: bool

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def row(self) -> list[Result]:
        return list(self.results.values())

    @cached_property
    def model(self) -> str:
        return name_of(self.row)

    @property
    def has_samples(self) -> bool:
        return all(result.samples_path for result in self.row)

    @cached_property
    def marks(self) -> list[str]:
        """Why these figures are not benchmark scores."""
        data = digest([result.settings["data"] for result in self.row])[:6]
        return marks_of(self.row) + ([f"data #{data}"] if self.has_rival_data else [])

    def mean(self, metric: str, languages: Collection[str]) -> Estimate | None:
        """As a group of these languages reports it. None if one is missing, or the samples that it takes are."""
        results = [self.results[code] for code in languages if code in self.results]
        if len(results) < len(languages) or not all(metric in result.scores for result in results):
            return None
        scores = [result.scores[metric] for result in results]
        if len(scores) == 1:
            return scores[0]
        rows = sum(score.rows for score in scores)
        if len({result.path for result in results}) == 1:
            stored = results[0].group_scores(result.spec for result in results)
            if metric in stored:
                return stored[metric]._replace(rows=rows)
        is_pooled = self.first.spec.family.aggregations[metric].pooled
        is_parallel = len({result.spec.population for result in results}) == 1
        if (is_pooled or is_parallel) and all(result.samples_path for result in results):
            series = [result.series(metric) for result in results]
            return Estimate(point(series), stderr(combine(series, bootstrap(series))), rows)
        if is_pooled:
            return None
        errors = [score.stderr for score in scores]
        # Translations err together. Without samples, take them to do so fully, which can only widen the interval.
        error = fmean(errors) if is_parallel else error_of_mean(errors)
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
    namesakes = Counter(map(name_of, found))
    return [
        SystemRow(
            {result.spec.language: result for result in row},
            label,
            name_of(row) if namesakes[name_of(row)] == 1 else label,
            any(len(versions[result.spec, result.settings["split"]]) > 1 for result in row),
        )
        for row, label in zip(found, labels(found), strict=True)
    ]
