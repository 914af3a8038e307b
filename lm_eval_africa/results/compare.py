"""Whether two runs really differ."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from tabulate import tabulate

from lm_eval_africa.errors import UserError, first_few, unknown
from lm_eval_africa.metrics.resampling import Difference, Series, differences, holm, point
from lm_eval_africa.results.merging import distinct
from lm_eval_africa.results.runs import Result, differing, read_run

Pair = tuple[Result, Result]


def compare(first: Path, second: Path, metric: str | None = None) -> dict[str, Any]:
    """`second` less `first`, as fractions."""
    runs = _by_task(first), _by_task(second)
    pairs = _pairs(*runs)
    if not pairs:
        raise UserError(f"{first} and {second} have no task in common, so they were not run on the same rows.")
    blocks = defaultdict(list)
    for a, b in pairs:
        _check_rows(a, b)
        shared = [name for name in a.scores if name in b.scores]
        if not shared:
            raise UserError(f"{a.spec.name} has no scores in one of the runs. Run it without --predict_only.")
        if metric is None or metric in shared:
            blocks[a.spec.family.name, metric or shared[0]].append((a, b))
    if not blocks:
        raise UserError(unknown("metric", metric, {name: "" for a, _ in pairs for name in a.scores}))
    tasks, overall = [], []
    for (family, name), block in blocks.items():
        ones, others = ([pair[side].series(name) for pair in block] for side in (0, 1))
        *each, together = differences(ones, others)
        for (a, b), one, other, difference in zip(block, ones, others, each, strict=True):
            task = " / ".join(dict.fromkeys([a.spec.name, b.spec.name]))
            tasks.append(_row(task, name, [one], [other], difference))
        overall.append(_row(f"{family} overall", name, ones, others, together))
    for rows in tasks, overall:
        for row, adjusted in zip(rows, holm([row["p"] for row in rows]), strict=True):
            row["p_holm"] = adjusted
    compared = {result for block in blocks.values() for pair in block for result in pair}
    return {
        "a": str(first),
        "b": str(second),
        "tasks": tasks,
        "overall": overall,
        "settings_that_differ": {name: values for pair in pairs for name, values in differing(pair).items()},
        "left_out": sorted({name for run in runs for name, result in run.items() if result not in compared}),
    }


def as_table(comparison: dict[str, Any]) -> str:
    rows = [
        [
            row["task"],
            row["metric"],
            *(f"{100 * row[side]:.1f}" for side in "ab"),
            f"{100 * row['difference']:+.1f}",
            f"[{100 * row['ci_low']:+.1f}, {100 * row['ci_high']:+.1f}]",
            *(f"{row[name]:.4f}" for name in ("p", "p_holm")),
        ]
        for row in comparison["tasks"] + comparison["overall"]
    ]
    header = ["task", "metric", "A", "B", "B - A", "95% interval", "p", "p (Holm)"]
    lines = [
        f"A: {comparison['a']}",
        f"B: {comparison['b']}",
        "",
        tabulate(rows, header, disable_numparse=True),
        "",
    ]
    lines += [f"{name} differs: A has {a}, B has {b}" for name, (a, b) in comparison["settings_that_differ"].items()]
    if comparison["left_out"]:
        lines.append(f"Not compared: {', '.join(comparison['left_out'])}")
    return "\n".join(lines).rstrip()


def _by_task(run: Path) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for result in distinct(read_run(run)):
        if (other := results.setdefault(result.spec.name, result)) is not result:
            varied = first_few(differing([other, result])) or "rows or scores"
            raise UserError(
                f"{run} holds {result.spec.name} more than once, with other {varied}. "
                f"Name the folder of one run, or one results file such as {result.path}."
            )
    return results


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
    return {
        "task": task,
        "metric": metric,
        "rows": sum(len(one.ids) for one in a),
        "a": point(a),
        "b": point(b),
        "difference": difference.value,
        "ci_low": difference.low,
        "ci_high": difference.high,
        "p": difference.p,
    }
