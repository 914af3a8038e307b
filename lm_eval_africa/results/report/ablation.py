"""What the report shows of a grid."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results import sensitivity
from lm_eval_africa.results.effects import effects
from lm_eval_africa.results.grid import Grid


def grid_view(grid: Grid) -> dict[str, Any]:
    done = grid.finished()
    curves: dict[str, dict[object, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    heat: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for cell in done:
        results = grid.results(cell)
        scores = [100 * result.scores[result.spec.family.primary].value for result in results]
        # The real number, which for the paper's sampler is not the one asked for.
        shots = fmean(result.settings["shots"] for result in results)
        curves[cell.spelled(without=("num_fewshot", "seed")) or "score"][cell.levels.get("num_fewshot")].append(
            (shots, 100 * grid.score(cell))
        )
        prompt = [spelled(cell.levels[factor]) for factor in grid.random_factors if factor != "seed"]
        for result, score in zip(results, scores, strict=True):
            heat[" · ".join(filter(None, [cell.model, *prompt])) or "default"][result.spec.name].append(score)
    selected = grid.selected()
    with_samples = all(result.samples_path for cell in done for result in grid.results(cell))
    return {
        "name": grid.folder.resolve().name,
        "split": " and ".join(dict.fromkeys(cell.split for cell in grid.cells)),
        "metric": " and ".join(dict.fromkeys(r.spec.family.primary for cell in done[:1] for r in grid.results(cell))),
        "cells": len(grid.cells),
        "done": len(done),
        "skipped": [
            (cell.spelled(), reason) for cell in grid.cells + selected if (reason := grid.skipped(grid.last_run(cell)))
        ],
        "dropped": sum(grid.status(cell) == "dropped" for cell in grid.cells),
        "failed": [(model, reason) for model in grid.models if (reason := grid.failure(model))],
        "tables": sensitivity.tables(grid) if with_samples else [],
        "selected": list(dict.fromkeys(cell.setting for cell in selected)),
        "curves": [
            {
                "name": name,
                "points": sorted([seeds[0][0], [score for _, score in seeds]] for seeds in by_shots.values()),
            }
            for name, by_shots in curves.items()
        ],
        "heat": {
            "prompts": list(heat),
            "tasks": grid.tasks,
            "scores": [[fmean(by_task[task]) for task in grid.tasks] for by_task in heat.values()],
        },
        "effects": [asdict(effect) for effect in effects(grid) if effect.factor not in ("seed", "model")]
        if with_samples
        else [],
    }
