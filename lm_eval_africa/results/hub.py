"""Scores in the Hugging Face Hub's two formats, merged into what a file already holds."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import read_text
from lm_eval_africa.masakhanews.download import REPOSITORY, REVISION
from lm_eval_africa.prompting.catalog import DIAGNOSTICS, TITLES
from lm_eval_africa.results.runs import Result

_DATASETS = {"masakhanews": (REPOSITORY, REVISION), "massive": ("AmazonScience/massive", None)}


def model_card(results: Sequence[Result], path: Path) -> str:
    from huggingface_hub import EvalResult, ModelCard
    from huggingface_hub.repocard_data import eval_results_to_model_index

    entries = [
        EvalResult(
            task_type="text-classification" if result.spec.family.ranks else "text-generation",
            task_name=result.spec.name,
            dataset_type=_DATASETS[result.spec.family.benchmark][0],
            dataset_revision=_DATASETS[result.spec.family.benchmark][1],
            dataset_name=TITLES[result.spec.family.benchmark],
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
    text = read_text(path) if path.exists() else "---\n{}\n---\n"
    try:
        card = ModelCard(text)
    except (ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path}: the card's metadata cannot be read ({error}). Mend it first.") from None
    # The classes would drop fields that they do not know, so the entries that are there stay as written.
    written = yaml.safe_load(text.removesuffix(card.text).strip().strip("-")) or {}
    index = written.get("model-index") or [{"name": results[0].model, "results": []}]
    ours = {result.spec.name for result in results}
    index[0]["results"] = [entry for entry in index[0]["results"] if entry["task"].get("name") not in ours]
    for name in sorted(ours):
        task = [entry for entry in entries if entry.task_name == name]
        index[0]["results"] += eval_results_to_model_index(index[0]["name"], task)[0]["results"]
    header = yaml.safe_dump(written | {"model-index": index}, sort_keys=False, allow_unicode=True)
    return f"---\n{header}---\n{card.text}"


def eval_results(results: Sequence[Result], path: Path) -> str:
    from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml, parse_eval_result_entries

    entries = [
        EvalResultEntry(
            dataset_id=_DATASETS[result.spec.family.benchmark][0],
            dataset_revision=_DATASETS[result.spec.family.benchmark][1],
            task_id=result.spec.name,
            value=round(100 * result.scores[result.spec.family.primary].value, 2),
            notes=f"{result.spec.family.primary}; lm-eval-africa {result.signature}",
        )
        for result in results
    ]
    ours = {entry.task_id for entry in entries}
    try:
        written = (yaml.safe_load(read_text(path)) if path.exists() else None) or []
        kept = [
            item
            for item, old in zip(written, parse_eval_result_entries(written), strict=True)
            if old.task_id not in ours
        ]
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is not a list of evaluation results. Mend it, or name another file.") from None
    return yaml.safe_dump(kept + eval_result_entries_to_yaml(entries), sort_keys=False, allow_unicode=True)
