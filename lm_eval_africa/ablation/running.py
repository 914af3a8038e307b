"""Running one model's cells that are left, beside any other shards that share the folder."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from lm_eval_africa.ablation.planning import PlannedRun, Planner
from lm_eval_africa.errors import UserError, WindowError
from lm_eval_africa.files.writing import write_text
from lm_eval_africa.harness.runner import Run
from lm_eval_africa.results.cells import Cell
from lm_eval_africa.results.grid import SKIPPED, Grid


class Share(NamedTuple):
    """Among the shards that have a model, this one's place and their number."""

    place: int
    shards: int
    # Of this shard's file of answers.
    name: str


def run_model(planner: Planner, grid: Grid, share: Share) -> None:
    session = planner.runner.session
    session.folder, session.lasting_name = grid.folder, share.name
    _check_finished_cells(planner, grid)
    done: list[Cell] = []
    while (cells := _distinct(grid.current(planner.model))) != done:
        _run(planner, grid, cells[share.place :: share.shards])
        if grid.races:
            # The next round needs all of this one. Other shards may never start, so none waits for them.
            _run(planner, grid, cells, waits=False)
            _run(planner, grid, cells)
        done = cells
    # Empty until the model's last shard has finished, which so runs them all.
    _run(planner, grid, _distinct(grid.selected(planner.model)))


def _check_finished_cells(planner: Planner, grid: Grid) -> None:
    """A server's finished cells stand only if it still gives their answers. Running one from the store finds out."""
    every_run = (one for cell in planner.cells for one in (cell, *map(cell.in_round, range(len(cell.rounds)))))
    if planner.runner.session.needs_check and (finished := next(filter(grid.results, every_run), None)):
        _evaluate(planner, finished)


def _distinct(cells: Sequence[Cell]) -> list[Cell]:
    """The first cell of each run."""
    first: dict[str, Cell] = {}
    for cell in cells:
        first.setdefault(cell.run, cell)
    return list(first.values())


def _run(planner: Planner, grid: Grid, cells: Sequence[Cell], waits: bool = True) -> None:
    """Unless it `waits`, it passes over the cells that another shard is running."""
    for number, cell in enumerate(cells, 1):
        folder = grid.folder / cell.run
        # The system frees the lock of a process that is killed.
        with suppress(Timeout), FileLock(folder.with_name(f".{folder.name}.lock"), timeout=-1 if waits else 0):
            if grid.needs_a_run(cell) and cell.run not in planner.tried:
                planner.tried.add(cell.run)
                places = planner.runs[cell.run].changes.get("samples")
                rows = f"{sum(map(len, places.values())):,} rows of " if places else ""
                print(f"Run {number} of {len(cells)} on {rows}{cell.split}: {cell.spelled()}", flush=True)
                _run_one(planner, grid, cell)
                write_table(grid)


def _run_one(planner: Planner, grid: Grid, cell: Cell) -> None:
    folder, refused_before = grid.folder / cell.run, grid.refused(cell)
    if not refused_before:
        # What a killed run left.
        shutil.rmtree(folder, ignore_errors=True)
    try:
        run = _evaluate(planner, cell)
    except WindowError as error:
        print(f"Skipped: {error}")
        write_text(folder / SKIPPED, f"{error}\n")
        return
    _check_unchanged(run, planner.runs[cell.run])
    if not refused_before or run.refused < refused_before:
        run.save(folder)
        grid.forget(cell)


def _evaluate(planner: Planner, cell: Cell) -> Run:
    planned = planner.runs[cell.run]
    run = planner.runner.evaluate(planned.options, planned.num_fewshot, planned.seed, planned.changes)
    assert run is not None
    return run


def _check_unchanged(run: Run, planned: PlannedRun) -> None:
    for task, protocol in planned.protocols.items():
        ours = run.results["configs"][task]["metadata"]["africa"]
        from_files = ("prompt", "data", "shot_set") if ours["prompted"] else ("data",)
        if any(ours["settings"].get(name) != protocol.get(name) for name in from_files):
            raise UserError(f"The template or data of {task} changed while the grid ran. Start it again.")


def table_lock(grid: Grid) -> FileLock:
    """Cells are read and the table is written under one lock, so that the last writer has seen every finished cell."""
    return FileLock(grid.folder / "cells" / ".table.lock")


def write_table(grid: Grid) -> None:
    with table_lock(grid):
        grid.write_table()
