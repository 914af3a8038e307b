"""What logged samples add to a table: the marks of ties with the best, and the majority class."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lm_eval_africa.metrics.resampling import Series, point
from lm_eval_africa.metrics.ties import Contender, against_the_first, averaged
from lm_eval_africa.results.parallel import of_each_file
from lm_eval_africa.results.runs import Result
from lm_eval_africa.results.samples import read_samples
from lm_eval_africa.results.tables.table import WITHOUT_SOURCE, Entry, Row, Table
from lm_eval_africa.shapes.shape import Shape

LEVEL = 0.05


def has_samples(row: Row) -> bool:
    return row.entrant is not None and all(system.has_samples for system in row.entrant.seeds)


def mark_ties(table: Table) -> None:
    series: dict[tuple[Row, str], Series] = {}

    def contender(row: Row, column: str) -> Contender:
        assert row.entrant is not None
        entry = row.entries[column]
        for code in entry.languages:
            if (row, code) not in series:
                seeds = [system.results[code].series(table.metric) for system in row.entrant.seeds]
                series[row, code] = averaged(seeds)
        return Contender([series[row, code] for code in entry.languages], [value / 100 for value in entry.values])

    contests, tested = [], []
    for column, rows in table.contests():
        logged = list(filter(has_samples, rows))
        best = next((row for row in logged if row.entries[column].is_best), None)
        behind = [row for row in logged if not row.entries[column].is_best]
        if best and behind:
            contests.append([contender(row, column) for row in (best, *behind)])
            tested.append([row.entries[column] for row in behind])
        elif best is None:
            table.untested.append(column)
    for entries, p_values in zip(tested, against_the_first(contests), strict=True):
        for entry, p in zip(entries, p_values, strict=True):
            entry.is_tied = p >= LEVEL
    table.is_tested = bool(contests)


def add_majority(tables: Sequence[Table]) -> None:
    """To the tables of one board: a row that always answers each language's commonest label, and no slots."""
    board = tables[0].board
    assert board is not None
    logged = {code: one for system in board.systems for code, one in system.results.items() if one.samples_path}
    metrics = [table.metric for table in tables]
    jobs = [(result.samples_path, result.shape, _commonest(result), metrics) for result in logged.values()]
    by_language = dict(zip(logged, of_each_file(_constant_series, jobs), strict=True))
    for table in tables:
        series = {code: by_metric[table.metric] for code, by_metric in by_language.items()}
        columns = {name: entry.languages for row in table.rows for name, entry in row.entries.items()}
        entries = {
            name: Entry([100 * point([series[code] for code in codes])])
            for name, codes in columns.items()
            if name != WITHOUT_SOURCE and set(codes) <= series.keys()
        }
        table.majority = Row("Majority class", entries) if entries else None


def _commonest(result: Result) -> str:
    counts = Counter(result.outcomes.gold)
    return max(sorted(counts), key=counts.__getitem__)


def _constant_series(path: Path, shape: Shape, label: str, metrics: Sequence[str]) -> dict[str, Series]:
    documents = (sample.document for sample in read_samples(path))
    values = {document["id"]: shape.values(document, shape.label_alone(document, label)) for document in documents}
    return {
        metric: shape.spec.series(metric, {name: row[metric] for name, row in values.items()}) for metric in metrics
    }
