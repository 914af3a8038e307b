"""Scoring predictions that were made elsewhere, as an ordinary run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.engines.predictions import read_predictions
from lm_eval_africa.files.writing import check_folder
from lm_eval_africa.harness.runner import Runner
from lm_eval_africa.prompting.plan import Plan, plans_for


def score(
    path: Path,
    tasks: Sequence[str],
    include_path: list[Path],
    options: Mapping[str, Any],
    output: Path,
    is_partial: bool,
) -> str:
    """Writes the run and gives its table."""
    plans = plans_for(Catalog.including(include_path).expand(tasks), options)
    plans[0].require_labels()
    predictions = read_predictions(path, plans, is_partial)
    check_folder(output)

    # Only now, so that a mistake in the file is reported at once.
    from lm_eval_africa.harness.backends.models import ReplayModel

    # No seeds: nothing is random, and lm-eval would import torch to set one.
    settings: dict[str, Any] = {
        "model": "africa-predictions",
        "model_args": {"model": plans[0].options.name or path.stem, "contents": predictions.contents},
        "tasks": list(tasks),
        "include_path": include_path,
        "seed": None,
    }
    if is_partial:
        places = {plan.spec.name: _places(plan, predictions.outputs.get(plan.spec.name, {})) for plan in plans}
        settings["samples"] = {name: found for name, found in places.items() if found}
        if not all(places.values()):
            settings["tasks"] = list(predictions.outputs)
    run = Runner(settings, ReplayModel(predictions.outputs)).evaluate(options)
    if run is None:
        return ""
    run.save(output)
    return run.table()


def _places(plan: Plan, outputs: Mapping[str, str]) -> list[int]:
    return [place for place, document in enumerate(plan.documents) if document["id"] in outputs]
