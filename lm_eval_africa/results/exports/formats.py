"""Choosing a run's results, and writing them in one of the formats."""

from collections.abc import Sequence
from pathlib import Path

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.errors import UserError
from lm_eval_africa.results.exports import afrobench, hub, massive
from lm_eval_africa.results.merging import distinct
from lm_eval_africa.results.runs import Result, read_run


def export(form: str, runs: Sequence[Path], output: Path, tasks: Sequence[str], ids: hub.Ids) -> list[str]:
    """Gives what was written, for the user to read."""
    if any(ids) and form != "eval-results":
        raise UserError(f"--dataset_id and --task_id are for eval-results. Remove them for {form}.")
    results = _chosen(runs, tasks)
    if form == "afrobench":
        return afrobench.afrobench(results, output)
    if form == "evalai":
        massive.evalai(results, output)
    elif form == "model-card":
        hub.model_card(results, output)
    else:
        hub.eval_results(results, output, ids)
    return [str(output)]


def _chosen(runs: Sequence[Path], tasks: Sequence[str]) -> list[Result]:
    results = [result for run in runs for result in read_run(run)]
    if tasks:
        benchmarks = [*Catalog.including().benchmarks.values(), *(result.spec.benchmark for result in results)]
        wanted, held = Catalog(benchmarks).expand(tasks), {result.spec for result in results}
        if absent := [spec.name for spec in wanted if spec not in held]:
            raise UserError(f"The run does not hold {absent[0]}. Correct --tasks.")
        results = [result for result in results if result.spec in wanted]
    return _without_trials(distinct(results))


def _without_trials(results: Sequence[Result]) -> list[Result]:
    """A run with --limit is no obstacle once the same system has run the whole task in the same way."""

    def kind(result: Result) -> object:
        return result.spec, result.identity, tuple(result.shared_settings.items())

    whole = {kind(result) for result in results if not result.is_partial}
    return [result for result in results if not (result.is_partial and kind(result) in whole)]
