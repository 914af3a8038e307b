"""What the report shows of a grid."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.effects import effects
from lm_eval_africa.results.grid import Grid


def grid_view(grid: Grid) -> dict[str, Any]:
    done = [cell for cell in grid.cells if grid.results(cell)]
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
        for result, score in zip(results, scores, strict=True):
            heat[spelled(cell.levels.get("prompt", "default"))][result.spec.name].append(score)
    selected = grid.selected()
    with_samples = all(result.samples_path for cell in done for result in grid.results(cell))
    return {
        "name": grid.folder.resolve().name,
        "split": " and ".join(dict.fromkeys(cell.split for cell in grid.cells)),
        "metric": " and ".join(dict.fromkeys(r.spec.family.primary for cell in done[:1] for r in grid.results(cell))),
        "cells": len(grid.cells),
        "done": len(done),
        "skipped": [(cell.spelled(), reason) for cell in grid.cells + selected if (reason := grid.skipped(cell))],
        "selected": selected[0].spelled(without=("seed",)) if selected else "",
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
        "effects": [asdict(effect) for effect in effects(grid) if effect.factor != "seed"] if with_samples else [],
    }
