"""Choosing a run's results, and writing them in one of the formats."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.errors import UserError
from lm_eval_africa.results.exports import afrobench, hub, massive
from lm_eval_africa.results.merging import distinct
from lm_eval_africa.results.runs import Result, read_run

_FORMATS: dict[str, Callable[[Sequence[Result], Path], None]] = {
    "evalai": massive.evalai,
    "afrobench": afrobench.afrobench,
    "model-card": hub.model_card,
    "eval-results": hub.eval_results,
}


def export(form: str, runs: Sequence[Path], output: Path, tasks: Sequence[str] = ()) -> None:
    results = [result for run in runs for result in read_run(run)]
    if tasks:
        benchmarks = [*Catalog.including().benchmarks.values(), *(result.spec.benchmark for result in results)]
        wanted, held = Catalog(benchmarks).expand(tasks), {result.spec for result in results}
        if absent := [spec.name for spec in wanted if spec not in held]:
            raise UserError(f"The run does not hold {absent[0]}. Correct --tasks.")
        results = [result for result in results if result.spec in wanted]
    _FORMATS[form](_without_trials(distinct(results)), output)


def _without_trials(results: Sequence[Result]) -> list[Result]:
    """A run with --limit is no obstacle once the same system has run the whole task in the same way."""

    def kind(result: Result) -> object:
        return result.spec, result.identity, tuple(result.shared_settings.items())

    whole = {kind(result) for result in results if not result.is_partial}
    return [result for result in results if not (result.is_partial and kind(result) in whole)]
