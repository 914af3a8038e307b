"""What the page says of a grid."""

from typing import Any

from lm_eval_africa.results import sensitivity
from lm_eval_africa.results.cells import Cell, by_setting
from lm_eval_africa.results.figures import of_grids
from lm_eval_africa.results.grid import Grid


def grid_view(grid: Grid) -> dict[str, Any]:
    selected = grid.selected()
    skipped = {_spelled(grid, cell): grid.skipped(grid.last_run(cell)) for cell in grid.cells + selected}
    return {
        "name": grid.name,
        "split": " and ".join(dict.fromkeys(cell.split for cell in grid.cells)),
        "metric": grid.metric,
        "cells": len(grid.cells),
        "done": len(grid.finished()),
        "skipped": [(cell, reason) for cell, reason in skipped.items() if reason],
        "dropped": sum(grid.status(cell) == "dropped" for cell in grid.cells),
        "failed": [(model, reason) for model in grid.models if (reason := grid.failure(model))],
        "tables": sensitivity.tables(grid) if grid.has_samples else [],
        # Each chosen setting, and whether all its runs on test have finished.
        "selected": [
            (_spelled(grid, cells[0], without="seed"), all(map(grid.results, cells)))
            for cells in by_setting(selected).values()
        ],
        "charts": [chart for draw in of_grids.CHARTS.values() if (chart := draw(grid))],
    }


def _spelled(grid: Grid, cell: Cell, without: str = "") -> str:
    return ", ".join(f"{factor}={level}" for factor, level in grid.shown_levels(cell).items() if factor != without)
