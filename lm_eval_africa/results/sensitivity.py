"""How much a model's score hangs on the prompt and the seed, and whether one model beats another whatever they are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from lm_eval_africa.metrics.resampling import Difference, Series, holm
from lm_eval_africa.metrics.studies import mean_draws, over_prompts_and_seeds
from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.cells import Cell, by_setting
from lm_eval_africa.results.grid import Grid
from lm_eval_africa.results.runs import Result


class Side(NamedTuple):
    """One model's cells in a grid."""

    grid: Grid
    model: str

    @property
    def finished(self) -> dict[str, Cell]:
        """By what they have in common with another model's."""
        return {cell.spelled(without=("model",)): cell for cell in self.grid.finished() if cell.model == self.model}

    def by_task(self, cell: Cell) -> dict[str, Result]:
        return {result.spec.name: result for result in self.grid.results(cell)}

    def series(self, cell: Cell, tasks: Sequence[str], metric: str | None) -> list[Series]:
        results = map(self.by_task(cell).__getitem__, tasks)
        return [result.series(metric or result.spec.family.primary) for result in results]


@dataclass(frozen=True)
class Spread:
    model: str
    factor: str
    # Each level's name and mean score.
    levels: list[tuple[str, float]]


@dataclass(frozen=True)
class Duel:
    """The second model less the first, over the cells that both have finished."""

    first: float
    second: float
    difference: Difference
    settings: int
    # The share of the settings, each averaged over its seeds.
    first_wins: float
    second_wins: float


def spreads(grid: Grid) -> list[Spread]:
    """Of each level's mean score, over the finished cells in which that factor has every level and changes the run."""
    found = []
    for model in grid.models:
        for factor in grid.random_factors:
            levels = {spelled(cell.levels[factor]) for cell in grid.cells}
            alike = defaultdict(list)
            for cell in Side(grid, model).finished.values():
                alike[cell.spelled(without=(factor,))].append(cell)
            whole = [cells for cells in alike.values() if len(cells) == len(levels) and len({c.run for c in cells}) > 1]
            if whole:
                by_level = list(zip(*whole, strict=True))
                means = [(grid.shown_levels(cells[0])[factor], fmean(map(grid.score, cells))) for cells in by_level]
                found.append(Spread(model, factor, means))
    return found


def duel(first: Side, second: Side, tasks: Sequence[str], metric: str | None = None) -> Duel | None:
    """None if they have no finished setting in common."""
    ours, theirs = first.finished, second.finished
    all_of_first = [cell for cell in first.grid.cells if cell.model == first.model]
    every_setting = [
        [cell.spelled(without=("model",)) for cell in cells] for cells in by_setting(all_of_first).values()
    ]
    settings = [names for names in every_setting if all(name in ours and name in theirs for name in names)]
    if not settings:
        return None
    sides = (first, ours), (second, theirs)
    groups = [side.series(cells[name], tasks, metric) for side, cells in sides for names in settings for name in names]
    # By side, setting and seed.
    draws = mean_draws(groups).reshape(2, len(settings), len(settings[0]), -1)
    gaps = draws[1] - draws[0]
    by_prompt = defaultdict(list)
    for names, of_one_setting in zip(settings, gaps, strict=True):
        levels = ours[names[0]].levels
        prompt = [spelled(levels[factor]) for factor in first.grid.random_factors if factor != "seed"]
        by_prompt[tuple(prompt)].append(of_one_setting)
    difference = over_prompts_and_seeds(np.array([np.mean(alike, axis=0) for alike in by_prompt.values()]))
    first_mean, second_mean = draws[..., 0].mean(axis=(1, 2)).tolist()
    margins = gaps[..., 0].mean(axis=1)
    wins = float(np.mean(margins < -1e-12)), float(np.mean(margins > 1e-12))
    return Duel(first_mean, second_mean, difference, len(settings), *wins)


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def tables(grid: Grid) -> list[Table]:
    """In percent, for the terminal and the page."""
    pairs = {(a, b): duel(Side(grid, a), Side(grid, b), grid.tasks) for a, b in combinations(grid.models, 2)}
    duels = {pair: one for pair, one in pairs.items() if one}
    corrected = holm([one.difference.p for one in duels.values()])
    found = [
        Table(
            "Sensitivity",
            ["model", "over", "mean", "standard deviation", "range"],
            list(map(_spread_row, spreads(grid))),
        ),
        Table(
            "Models, over rows, prompts and seeds",
            ["A", "B", "A's mean", "B's mean", "B - A", "95% interval", "p (Holm)", "settings", "A wins", "B wins"],
            [[*pair, *_duel_row(one, p)] for (pair, one), p in zip(duels.items(), corrected, strict=True)],
        ),
    ]
    return [table for table in found if table.rows]


def _spread_row(one: Spread) -> list[str]:
    means = [mean for _, mean in one.levels]
    span = f"{_percent(min(means))} to {_percent(max(means))}"
    over = f"{one.factor} ({len(means)})"
    return [one.model or "the model", over, _percent(fmean(means)), _percent(stdev(means)), span]


def _duel_row(one: Duel, p: float) -> list[str]:
    gap = one.difference
    return [
        _percent(one.first),
        _percent(one.second),
        f"{100 * gap.value:+.1f}",
        f"[{100 * gap.low:+.1f}, {100 * gap.high:+.1f}]",
        f"{p:.4f}",
        str(one.settings),
        f"{one.first_wins:.0%}",
        f"{one.second_wins:.0%}",
    ]


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"
