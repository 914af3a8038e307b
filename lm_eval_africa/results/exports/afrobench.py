"""The CSV file of the AfroBench leaderboard."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.results.exports.checks import by_family, missing, names, objections, unless
from lm_eval_africa.results.runs import Result, name_of


def afrobench(results: Sequence[Result], output: Path) -> None:
    results = [result for result in results if result.spec.benchmark.afrobench]
    if len({result.spec.benchmark.name for result in results}) != 1:
        listed = [one.shown_name for one in Catalog.including().benchmarks.values() if one.afrobench]
        raise UserError(f"This run cannot be exported: it must hold one benchmark of the board ({', '.join(listed)}).")
    benchmark = results[0].spec.benchmark
    board = benchmark.afrobench
    assert board is not None
    reasons = objections(results)
    for family in by_family(results):
        reasons += missing(family, benchmark.codes)
    for option, value in board.options.items():
        if others := [result for result in results if result.settings.get(option) != value]:
            reasons.append(f"the board's protocol has the option {option}: {value}, unlike {names(others)}")
    african = benchmark.members["africa"]
    columns = [code for code in benchmark.codes if code not in african] + african
    rows: list[list[object]] = [["model", "prompt", *columns, "avg_score"]]
    for family in by_family(unless(reasons, results)):
        first = family[0]
        scores = {result.spec.language: 100 * result.scores[board.metric].value for result in family}
        shots = f"/{first.settings['num_fewshot']}-shot" if first.settings["num_fewshot"] else ""
        prompt = f"lm-eval-africa/{first.spec.family.name}/{first.settings['prompt']}{shots}"
        average = fmean(scores[code] for code in african)
        rows.append([name_of(family), prompt, *(round(scores[code], 2) for code in columns), round(average, 1)])
    write_text(output, csv_text(rows))
