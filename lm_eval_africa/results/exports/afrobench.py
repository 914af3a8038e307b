"""The CSV files of the AfroBench leaderboard, which has one for each benchmark."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from lm_eval_africa.catalog.benchmark import AfroBench, Benchmark
from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.results.exports.checks import by_family, missing, names, objections, unless
from lm_eval_africa.results.runs import Result, name_of

# The board puts these columns first.
_NOT_AVERAGED = ("eng", "fra")


def afrobench(results: Sequence[Result], output: Path) -> list[str]:
    """With several benchmarks, `output` is a folder."""
    results = [result for result in results if result.spec.benchmark.afrobench]
    if not results:
        listed = [one.shown_name for one in Catalog.including().benchmarks.values() if one.afrobench]
        raise UserError(f"This run cannot be exported: it holds no benchmark of the board ({', '.join(listed)}).")
    reasons = objections(results) + [reason for family in by_family(results) for reason in _objections(family)]
    by_benchmark = defaultdict(list)
    for result in unless(reasons, results):
        by_benchmark[result.spec.benchmark.name].append(result)
    if len(by_benchmark) > 1 and not output.is_dir() and (output.exists() or output.suffix.lower() == ".csv"):
        raise UserError(
            f"The board has a file for each of {', '.join(by_benchmark)}. Give -o a folder, or choose one with --tasks."
        )
    written = []
    for name, of_one in by_benchmark.items():
        path = output / f"{name}.csv" if len(by_benchmark) > 1 or output.is_dir() else output
        benchmark = of_one[0].spec.benchmark
        header = ["model", "prompt", *_columns(benchmark), "avg_score"]
        write_text(path, csv_text([header, *map(_row, by_family(of_one))]))
        written.append(f"{path}, whose cells hold {_board(benchmark).metric} in percent")
    return written


def _board(benchmark: Benchmark) -> AfroBench:
    assert benchmark.afrobench is not None
    return benchmark.afrobench


def _columns(benchmark: Benchmark) -> dict[str, str]:
    """Each with its language."""
    codes = sorted(benchmark.codes, key=lambda code: code not in _NOT_AVERAGED)
    return _board(benchmark).columns or {code: code for code in codes}


def _objections(family: Sequence[Result]) -> list[str]:
    benchmark = family[0].spec.benchmark
    reasons = missing(family, _columns(benchmark).values())
    for option, value in _board(benchmark).options.items():
        if others := [result for result in family if result.settings.get(option) != value]:
            reasons.append(f"the board's protocol has the option {option}: {value}, unlike {names(others)}")
    return reasons


def _row(family: Sequence[Result]) -> list[object]:
    first = family[0]
    benchmark = first.spec.benchmark
    scores = {result.spec.language: 100 * result.scores[_board(benchmark).metric].value for result in family}
    cells = {column: scores[code] for column, code in _columns(benchmark).items()}
    average = fmean(value for column, value in cells.items() if column not in _NOT_AVERAGED)
    shots = f"/{first.settings['num_fewshot']}-shot" if first.settings["num_fewshot"] else ""
    prompt = f"lm-eval-africa/{first.spec.family.name}/{first.shared_settings['prompt']}{shots}"
    return [name_of(family), prompt, *(round(value, 2) for value in cells.values()), round(average, 1)]
