"""What each factor of a grid does to the primary metric."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import scipy

from lm_eval_africa.metrics.aggregations import Array
from lm_eval_africa.metrics.studies import mean_draws
from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.cells import Cell
from lm_eval_africa.results.grid import Grid


@dataclass(frozen=True)
class Effect:
    factor: str
    level: str
    against: str
    value: float
    low: float
    high: float


def effects(grid: Grid) -> list[Effect]:
    """Each level less the factor's first, over the pairs of finished cells that differ in nothing else."""
    cells = grid.finished()
    scores = _scores(grid, cells)
    found = []
    for factor in grid.factors:
        levels: dict[str, dict[str, Cell]] = defaultdict(dict)
        for cell in cells:
            levels[spelled(cell.levels[factor])][cell.spelled(without=(factor,))] = cell
        shown = {spelled(cell.levels[factor]): grid.shown_levels(cell)[factor] for cell in cells}
        first, *others = levels or [""]
        for level in others:
            by_seed = defaultdict(list)
            for rest, cell in levels[level].items():
                if rest in levels[first]:
                    by_seed[cell.levels.get("seed")].append(scores[cell.run] - scores[levels[first][rest].run])
            if by_seed:
                gaps = np.array([np.mean(seed_gaps, axis=0) for seed_gaps in by_seed.values()])
                value, margin = float(gaps[:, 0].mean()), _margin(gaps)
                found.append(Effect(factor, shown[level], shown[first], value, value - margin, value + margin))
    return found


def _scores(grid: Grid, cells: list[Cell]) -> dict[str, Array]:
    """By run: the mean over tasks, followed by the same in every resample."""
    runs = {cell.run: cell for cell in cells}
    groups = [
        [
            replace(one, population=f"{one.population}/{cell.split}")
            for one in (result.series(result.spec.family.primary) for result in grid.results(cell))
        ]
        for cell in runs.values()
    ]
    return dict(zip(runs, mean_draws(groups), strict=True))


def _margin(gaps: Array) -> float:
    """Both the rows and the shots could have been others, so the two variances add."""
    seeds = len(gaps)
    of_rows = gaps[:, 1:].mean(axis=0).var(ddof=1)
    of_seeds = gaps[:, 0].var(ddof=1) / seeds if seeds > 1 else 0.0
    # Satterthwaite: few seeds give a poor estimate of their spread.
    freedom = (seeds - 1) * ((of_rows + of_seeds) / of_seeds) ** 2 if of_seeds > 1e-18 else 1e9
    return float(scipy.special.stdtrit(freedom, 0.975) * np.sqrt(of_rows + of_seeds))
