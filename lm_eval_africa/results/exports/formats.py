"""Choosing a run's results, and writing them in one of the formats."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean

from lm_eval_africa.errors import UserError
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.masakhanews import languages
from lm_eval_africa.massive import locales
from lm_eval_africa.massive.answers import Annotation
from lm_eval_africa.massive.submission import submission_row
from lm_eval_africa.prompting import catalog
from lm_eval_africa.results.exports import hub
from lm_eval_africa.results.exports.checks import missing, names, objections
from lm_eval_africa.results.merging import distinct
from lm_eval_africa.results.runs import Result, name_of, read_run


def export(form: str, runs: Sequence[Path], output: Path, tasks: Sequence[str] = ()) -> None:
    wanted = catalog.expand(tasks)
    results = [result for run in runs for result in read_run(run) if not wanted or result.spec in wanted]
    if not results or (absent := [spec.name for spec in wanted if all(r.spec != spec for r in results)]):
        raise UserError(f"The run does not hold {absent[0] if results else wanted[0].name}. Correct --tasks.")
    _FORMATS[form](_without_trials(distinct(results)), output)


def _without_trials(results: Sequence[Result]) -> list[Result]:
    """A run with --limit is no obstacle once the same system has run the whole task in the same way."""

    def kind(result: Result) -> object:
        return result.spec, result.identity, tuple(result.shared_settings.items())

    whole = {kind(result) for result in results if not result.is_partial}
    return [result for result in results if not (result.is_partial and kind(result) in whole)]


def _unless(reasons: Sequence[str], results: Iterable[Result]) -> list[Result]:
    """One result for each task, unless there is a reason to refuse."""
    if reasons:
        raise UserError("This run cannot be exported:" + "".join(f"\n- {reason}" for reason in reasons))
    return sorted({result.spec: result for result in results}.values(), key=lambda result: result.spec.name)


def _families(results: Iterable[Result]) -> list[list[Result]]:
    families = defaultdict(list)
    for result in results:
        families[result.spec.family.name].append(result)
    return [families[name] for name in sorted(families)]


def _evalai(results: Sequence[Result]) -> Iterable[str]:
    results = [r for r in results if r.spec.family.benchmark == "massive" and not r.spec.family.ranks]
    reasons = objections(results, needs_scores=False)
    families = _families(results)
    if len(families) != 1:
        reasons.append("it must hold massive_paper or massive_paper_t2t, and just one (choose with --tasks)")
    reasons += [reason for family in families for reason in missing(family, locales.GROUPS["paper"])]
    if bare := [result for result in results if not result.samples_path]:
        reasons.append(f"the predictions were not logged (--log_samples): {names(bare)}")
    return (
        json.dumps(submission_row(sample.document, Annotation(**sample.prediction)), ensure_ascii=False) + "\n"
        for result in _unless(reasons, results)
        if result.spec.language in locales.GROUPS["paper"]
        for sample in result.samples
    )


def _afrobench(results: Sequence[Result]) -> str:
    results = [result for result in results if result.spec.family.benchmark == "masakhanews"]
    reasons = objections(results) if results else ["it holds no MasakhaNEWS task"]
    reasons += [reason for family in _families(results) for reason in missing(family, languages.LANGUAGES)]
    if fewer := [result for result in results if result.settings["labels"] != "all"]:
        reasons.append(f"the board offers all seven topics in every language (labels: all): {names(fewer)}")
    african = languages.GROUPS["africa"]
    columns = [code for code in languages.LANGUAGES if code not in african] + african
    rows: list[list[object]] = [["model", "prompt", *columns, "avg_score"]]
    for family in _families(_unless(reasons, results)):
        first = family[0]
        accuracy = {result.spec.language: 100 * result.scores["acc"].value for result in family}
        shots = f"/{first.settings['num_fewshot']}-shot" if first.settings["num_fewshot"] else ""
        prompt = f"lm-eval-africa/{first.spec.family.name}/{first.settings['prompt']}{shots}"
        average = fmean(accuracy[code] for code in african)
        rows.append([name_of(family), prompt, *(round(accuracy[code], 2) for code in columns), round(average, 1)])
    return csv_text(rows)


_FORMATS: dict[str, Callable[[Sequence[Result], Path], None]] = {
    "evalai": lambda results, output: write_text(output, _evalai(results)),
    "afrobench": lambda results, output: write_text(output, _afrobench(results)),
    "model-card": lambda results, output: hub.model_card(_unless(objections(results), results), output),
    "eval-results": lambda results, output: hub.eval_results(_unless(objections(results), results), output),
}
