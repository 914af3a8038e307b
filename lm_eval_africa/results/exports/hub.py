"""Scores in the Hugging Face Hub's two formats, merged into what a file already holds."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from lm_eval_africa.catalog.benchmark import Benchmark
from lm_eval_africa.catalog.tasks import DIAGNOSTICS
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.writing import update_text
from lm_eval_africa.results.exports.checks import objections, unless
from lm_eval_africa.results.exports.yaml_lists import with_items
from lm_eval_africa.results.runs import Result, name_of

_METADATA = re.compile(r"\ufeff?\s*---[ \t]*\r?\n(?P<yaml>.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_MALFORMED = (yaml.YAMLError, KeyError, TypeError, AttributeError, ValueError)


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


def eval_results(results: Sequence[Result], path: Path) -> None:
    from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml, parse_eval_result_entries

    results = unless(objections(results), results)
    entries = [
        EvalResultEntry(
            dataset_id=_dataset(result.spec.benchmark),
            dataset_revision=_revision(result.spec.benchmark),
            task_id=result.spec.name,
            value=round(100 * result.scores[result.spec.family.primary].value, 2),
            notes=f"{result.spec.family.primary}; lm-eval-africa {result.signature}",
        )
        for result in results
    ]
    ours = {entry.task_id for entry in entries}
    new = eval_result_entries_to_yaml(entries)

    def is_ours(item: Any) -> bool:
        return parse_eval_result_entries([item])[0].task_id in ours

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
