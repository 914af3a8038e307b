"""Whether runs, or the models of grids, really differ."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate

from lm_eval_africa.errors import UserError, first_few, unknown
from lm_eval_africa.metrics.resampling import Difference, Series, differences, holm, point
from lm_eval_africa.results.example_rows import write_differing
from lm_eval_africa.results.finding import read_files
from lm_eval_africa.results.grid import MANIFEST, Grid
from lm_eval_africa.results.merging import distinct
from lm_eval_africa.results.naming import bracketed
from lm_eval_africa.results.other_tasks import OtherResult, others_in, rows_of
from lm_eval_africa.results.runs import Result, differing, marks_of, results_in
from lm_eval_africa.results.sensitivity import Side, duel

Pair = tuple[Result, Result]
# The figures, and the results that they come from, each pair with its cell in a grid.
Compared = tuple[dict[str, Any], list[tuple[str, Pair]]]


class _Run(NamedTuple):
    folder: Path
    # Each by task.
    ours: dict[str, Result]
    others: dict[str, OtherResult]


def compare(runs: Sequence[Path], metric: str | None = None, examples: Path | None = None) -> dict[str, Any]:
    """Each later system less each earlier one, as fractions. Several comparisons stand under "pairs"."""
    grids = [run for run in runs if (run / MANIFEST).is_file()]
    if grids and len(grids) < len(runs):
        raise UserError(f"{grids[0]} is a grid, and not all the others are. Name the folder of one of its cells.")
    if grids:
        found = [_of_grids(first, second, metric) for first, second in combinations(_sides(grids), 2)]
    else:
        found = [_of_runs(first, second, metric) for first, second in combinations(list(map(_read, runs)), 2)]
    if not found:
        raise UserError("Name two runs or more, or a grid with several models.")
    for comparison, pairs in found:
        comparison["marks"] = {side: marks_of([pair[place] for _, pair in pairs]) for place, side in enumerate("ab")}
    comparisons = [comparison for comparison, _ in found]
    for part in "tasks", "overall":
        rows = [row for comparison in comparisons for row in comparison[part]]
        for row, adjusted in zip(rows, holm([row["p"] for row in rows]), strict=True):
            row["p_holm"] = adjusted
    if examples:
        write_differing(examples, [(one["a"], one["b"], cell, *pair) for one, pairs in found for cell, pair in pairs])
    return comparisons[0] if len(comparisons) == 1 else {"pairs": comparisons}


def _sides(folders: Sequence[Path]) -> list[Side]:
    sides = [Side(grid, model) for grid in map(Grid.read, folders) for model in grid.models]
    for grid, model in (side for side in sides if not side.finished):
        reason = grid.failure(model) or "Its cells have yet to run."
        raise UserError(
            f"{grid.folder}: {model or 'the model'} has no finished cell. {reason} Run `ablate` again, or without it."
        )
    return sides


def _of_grids(first: Side, second: Side, metric: str | None) -> Compared:
    a, b = (" ".join([str(side.grid.folder), side.model]).strip() for side in (first, second))
    cells = [{cell.spelled(without=("model",)) for cell in side.grid.cells} for side in (first, second)]
    if cells[0] != cells[1] or set(first.grid.tasks) != set(second.grid.tasks):
        raise UserError(f"{a} and {b} do not have the same tasks and cells. Name the folder of one cell of each.")
    ours, theirs = first.finished, second.finished
    pairs = []
    for name in filter(theirs.__contains__, ours):
        by_task = first.by_task(ours[name]), second.by_task(theirs[name])
        pairs += [(name, pair) for pair in _pairs(*by_task)]
    families: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for _, (one, other) in pairs:
        _check_rows(one, other)
        if metric in (None, *one.scores):
            families[one.spec.family.name, metric or one.spec.family.primary][one.spec.name] = one.rows

    def row(name: str, scored_by: str, tasks: dict[str, int]) -> dict[str, Any]:
        found = duel(first, second, list(tasks), scored_by)
        if found is None:
            raise UserError(f"{a} and {b} have no setting that both have finished.")
        shares = {"settings": found.settings, "a_wins": found.first_wins, "b_wins": found.second_wins}
        return _figures(name, scored_by, sum(tasks.values()), found.first, found.second, found.difference) | shares

    if pairs and not families:
        raise UserError(unknown("metric", metric, pairs[0][1][0].scores))
    tasks = [row(task, name, {task: rows}) for (_, name), members in families.items() for task, rows in members.items()]
    overall = [row(f"{family} overall", name, members) for (family, name), members in families.items()]
    left_out = sorted(cells[0] - (ours.keys() & theirs.keys()))
    return {"a": a, "b": b, "tasks": tasks, "overall": overall, "settings_that_differ": {}, "left_out": left_out}, pairs


def _of_runs(first: _Run, second: _Run, metric: str | None) -> Compared:
    pairs = _pairs(first.ours, second.ours)
    other_pairs = [(a, second.others[name]) for name, a in first.others.items() if name in second.others]
    others_rows = {pair: row for pair in other_pairs if (row := _of_other_task(*pair, metric))}
    if not (pairs or others_rows):
        raise UserError(
            f"{first.folder} and {second.folder} have no task in common. A paired test needs the same rows, "
            "and --log_samples."
        )
    blocks = defaultdict(list)
    for a, b in pairs:
        _check_rows(a, b)
        shared = [name for name in a.scores if name in b.scores]
        if not shared:
            raise UserError(f"{a.spec.name} has no scores in one of the runs. Run it without --predict_only.")
        if metric is None or metric in shared:
            blocks[a.spec.family.name, metric or shared[0]].append((a, b))
    if not (blocks or others_rows):
        raise UserError(unknown("metric", metric, {name: "" for a, _ in pairs for name in a.scores}))
    tasks, overall = [], []
    for (family, name), block in blocks.items():
        ones, others = ([pair[side].series(name) for pair in block] for side in (0, 1))
        *each, together = differences(ones, others)
        for (a, b), one, other, difference in zip(block, ones, others, each, strict=True):
            task = " / ".join(dict.fromkeys([a.spec.name, b.spec.name]))
            tasks.append(_row(task, name, [one], [other], difference))
        overall.append(_row(f"{family} overall", name, ones, others, together))
    compared = {result for block in (*blocks.values(), others_rows) for pair in block for result in pair}
    held = [item for run in (first, second) for item in (run.ours | run.others).items()]
    varied = {name: values for pair in pairs for name, values in differing(pair).items()}
    varied |= {f"shots of {a.name}": [str(a.shots), str(b.shots)] for a, b in others_rows if a.shots != b.shots}
    comparison = {
        "a": str(first.folder),
        "b": str(second.folder),
        "tasks": [*tasks, *others_rows.values()],
        "overall": overall,
        "settings_that_differ": varied,
        "left_out": sorted({name for name, result in held if result not in compared}),
    }
    return comparison, [("", pair) for block in blocks.values() for pair in block]


def _of_other_task(a: OtherResult, b: OtherResult, metric: str | None) -> dict[str, Any] | None:
    """By the first metric that is a mean over the same logged rows in both."""
    for name in (name for name in a.scores if name in b.scores and metric in (None, name)):
        one, other = a.series(name), b.series(name)
        if one and other and one.ids == other.ids:
            row = _row(a.name, name, [one], [other], differences([one], [other])[0])
            return row | {"is_share": a.is_share(name) and b.is_share(name)}
    return None


def _cells(row: dict[str, Any]) -> list[str]:
    def shown(name: str, sign: str = "") -> str:
        return f"{100 * row[name]:{sign}.1f}" if row["is_share"] else f"{row[name]:{sign}.4g}"

    return [
        row["task"],
        row["metric"],
        shown("a"),
        shown("b"),
        shown("difference", "+"),
        f"[{shown('ci_low', '+')}, {shown('ci_high', '+')}]",
        *(f"{row[name]:.4f}" for name in ("p", "p_holm")),
        *(f"{row[name]:.0%}" for name in ("a_wins", "b_wins") if name in row),
    ]


def as_table(comparison: dict[str, Any]) -> str:
    if "pairs" in comparison:
        return "\n\n\n".join(map(as_table, comparison["pairs"]))
    rows = list(map(_cells, comparison["tasks"] + comparison["overall"]))
    header = ["task", "metric", "A", "B", "B - A", "95% interval", "p", "p (Holm)", "A wins", "B wins"]
    lines = [
        *(f"{side.upper()}: {comparison[side]}{bracketed(comparison['marks'][side])}" for side in "ab"),
        "",
        tabulate(rows, header[: max(map(len, rows), default=0)], disable_numparse=True),
        "",
    ]
    lines += [f"{name} differs: A has {a}, B has {b}" for name, (a, b) in comparison["settings_that_differ"].items()]
    if comparison["left_out"]:
        lines.append(f"Not compared: {'; '.join(comparison['left_out'])}")
    return "\n".join(lines).rstrip()


def _read(run: Path) -> _Run:
    files = read_files(run)
    results: dict[str, Result] = {}
    for result in distinct(result for path, file in files for result in results_in(path, file)):
        if (other := results.setdefault(result.spec.name, result)) is not result:
            varied = first_few(differing([other, result])) or "rows or scores"
            raise UserError(
                f"{run} holds {result.spec.name} more than once, with other {varied}. "
                f"Name the folder of one run, or one results file such as {result.path}."
            )
    others = rows_of(other for path, file in files for other in others_in(path, file) if not other.is_group)
    # Of a task that is there twice with other scores, neither is the run's.
    counts = Counter(name for row in others.values() for name in row)
    once = {name: other for row in others.values() for name, other in row.items() if counts[name] == 1}
    return _Run(run, results, once)


def _pairs(first: dict[str, Result], second: dict[str, Result]) -> list[Pair]:
    """By name. Failing that, by language, so that a ranking task can be held against its generation task."""
    if pairs := [(result, second[name]) for name, result in sorted(first.items()) if name in second]:
        return pairs
    return [
        (a, b)
        for _, a in sorted(first.items())
        for b in second.values()
        if (a.spec.population, a.spec.language) == (b.spec.population, b.spec.language)
    ]


def _check_rows(a: Result, b: Result) -> None:
    for name in ("split", "data", "rows"):
        if a.settings[name] != b.settings[name]:
            raise UserError(
                f"{a.spec.name} was run on different rows ({name}: {a.settings[name]} against {b.settings[name]}). "
                "A paired test needs the same data, split and --limit."
            )


def _row(task: str, metric: str, a: list[Series], b: list[Series], difference: Difference) -> dict[str, Any]:
    return _figures(task, metric, sum(len(one.ids) for one in a), point(a), point(b), difference)


def _figures(task: str, metric: str, rows: int, a: float, b: float, difference: Difference) -> dict[str, Any]:
    return {
        "task": task,
        "metric": metric,
        "rows": rows,
        "a": a,
        "b": b,
        "difference": difference.value,
        "ci_low": difference.low,
        "ci_high": difference.high,
        "p": difference.p,
        "is_share": True,
    }
