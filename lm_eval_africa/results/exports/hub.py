"""Scores in the Hugging Face Hub's two formats, merged into what a file already holds."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lm_eval_africa.catalog.benchmark import Benchmark
from lm_eval_africa.catalog.tasks import DIAGNOSTICS
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.writing import update_text
from lm_eval_africa.results.exports.checks import objections, unless
from lm_eval_africa.results.exports.yaml_lists import with_items
from lm_eval_africa.results.runs import Result, name_of

_METADATA = re.compile(r"\ufeff?\s*---[ \t]*\r?\n(?P<yaml>.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_MALFORMED = (yaml.YAMLError, KeyError, TypeError, AttributeError, ValueError)


class Ids(NamedTuple):
    """What a benchmark on the Hub calls the data set and its tasks. Empty for our own names."""

    dataset: str = ""
    # May hold {language} and {task}.
    task: str = ""

    def of(self, result: Result) -> tuple[str, str]:
        spec = result.spec
        task = (self.task or "{task}").replace("{task}", spec.name).replace("{language}", spec.language)
        return self.dataset or _dataset(spec.benchmark), task

    def check(self, results: Sequence[Result]) -> None:
        if self.dataset and not re.fullmatch(r"[\w.-]+/[\w.-]+", self.dataset):
            raise UserError(f"--dataset_id cannot be {self.dataset!r}. Write it as owner/name.")
        if self.dataset and len({result.spec.benchmark.name for result in results}) > 1:
            raise UserError("--dataset_id names one data set, and the run holds several. Choose one with --tasks.")
        for name in re.findall(r"\{([^{}]*)\}", self.task):
            if name not in ("language", "task"):
                raise UserError(f"--task_id: {unknown('placeholder', name, ['language', 'task'])}")
        if len(set(map(self.of, results))) < len(results):
            raise UserError("--task_id gives several tasks one id. Put {language} in it, or choose fewer with --tasks.")


def model_card(results: Sequence[Result], path: Path) -> None:
    from huggingface_hub import EvalResult
    from huggingface_hub.repocard_data import eval_results_to_model_index

    results = unless(objections(results), results)
    entries = [
        EvalResult(
            task_type="text-classification" if result.spec.family.ranks else "text-generation",
            task_name=result.spec.name,
            dataset_type=_dataset(result.spec.benchmark),
            dataset_revision=_revision(result.spec.benchmark),
            dataset_name=result.spec.benchmark.shown_name,
            dataset_config=result.spec.language,
            dataset_split="test",
            metric_type=metric,
            metric_name=f"{metric} ({result.settings['shots']}-shot)",
            metric_value=round(100 * score.value, 2),
            metric_args={"signature": result.signature},
        )
        for result in results
        for metric, score in result.scores.items()
        if metric not in DIAGNOSTICS
    ]
    ours = sorted({result.spec.name for result in results})
    name = name_of(results)
    new = [
        item
        for task in ours
        for item in eval_results_to_model_index(name, [one for one in entries if one.task_name == task])[0]["results"]
    ]
    whole = {"model-index": [{"name": name, "results": new}]}

    def is_ours(item: Any) -> bool:
        return item["task"].get("name") in ours

    def change(text: str) -> str:
        if not _METADATA.match(text):
            mark = "\ufeff" if text.startswith("\ufeff") else ""
            text = f"{mark}---\n---\n{text.removeprefix(mark)}"
        found = _METADATA.match(text)
        assert found is not None
        try:
            metadata = with_items(found["yaml"], ["model-index", 0, "results"], is_ours, whole)
        except _MALFORMED as error:
            raise UserError(f"{path}: the card's metadata cannot be read ({error}). Mend it first.") from None
        return text[: found.start("yaml")] + metadata + text[found.end("yaml") :]

    update_text(path, change)


def eval_results(results: Sequence[Result], path: Path, ids: Ids) -> None:
    from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml, parse_eval_result_entries

    results = unless(objections(results), results)
    ids.check(results)
    ours = {ids.of(result): result for result in results}
    entries = [
        EvalResultEntry(
            dataset_id=dataset,
            dataset_revision=_revision(result.spec.benchmark) if dataset == _dataset(result.spec.benchmark) else None,
            task_id=task,
            value=round(100 * result.scores[result.spec.family.primary].value, 2),
            notes=f"{result.spec.family.primary}; lm-eval-africa {result.signature}",
        )
        for (dataset, task), result in ours.items()
    ]
    new = eval_result_entries_to_yaml(entries)

    def is_ours(item: Any) -> bool:
        [entry] = parse_eval_result_entries([item])
        return (entry.dataset_id, entry.task_id) in ours

    def change(text: str) -> str:
        try:
            return with_items(text, [], is_ours, new)
        except _MALFORMED:
            raise UserError(f"{path} is not a list of evaluation results. Mend it, or name another file.") from None

    update_text(path, change)


def _dataset(benchmark: Benchmark) -> str:
    return benchmark.dataset or (benchmark.source and benchmark.source.hub) or benchmark.name


def _revision(benchmark: Benchmark) -> str | None:
    return benchmark.source.revision if benchmark.source and benchmark.source.hub else None
