"""Running the cells that are left, beside any other shards that share the folder."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

from filelock import FileLock
from tabulate import tabulate

from lm_eval_africa.ablation.grid_file import read_grid
from lm_eval_africa.ablation.planning import PlannedRun, Planner
from lm_eval_africa.errors import UserError, WindowError
from lm_eval_africa.files.writing import check_folder, write_text
from lm_eval_africa.harness.runner import Run, Runner
from lm_eval_africa.results.grid import MANIFEST, SKIPPED, Cell, DamagedGridError, Grid


def ablate(path: Path, include_path: list[Path], output: Path | None, shard: tuple[int, int], dry_run: bool) -> str:
    """Runs this shard's cells, and gives a table of them all."""
    file = read_grid(path, include_path)
    try:
        runner = Runner(file.settings)
        runner.check_model()
        planner = Planner(file, runner)
        folder = output or runner.config.output_path
        if not (folder or dry_run):
            raise UserError("Say where the runs go, with --output_path.")
        grid = planner.grid(Path(folder or os.devnull))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if not dry_run:
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            raise UserError("Start one `ablate --shard I/N` for each GPU, not several processes under a launcher.")
        check_folder(grid.folder / "cells")
        number, count = shard
        runner.session.folder, runner.session.lasting_name = grid.folder, f"shard{number % count}"
        # Some back ends print their progress.
        with redirect_stdout(sys.stderr):
            _check_finished_cells(runner, planner, grid)
            _take_over(grid)
            _run(runner, planner, grid, _distinct(grid.cells)[(number - 1) % count :: count])
            # Empty until the last shard has finished, which so runs them all.
            _run(runner, planner, grid, _distinct(grid.selected()))
    return _summary(grid, planner)


def _check_finished_cells(runner: Runner, planner: Planner, grid: Grid) -> None:
    """A server's finished cells stand only if it still gives their answers. Running one from the store finds out."""
    finished = next((cell for cell in grid.cells if grid.results(cell)), None)
    if finished and runner.session.needs_check:
        planned = planner.runs[finished.run]
        runner.evaluate(planned.options, planned.num_fewshot, planned.seed)


def _take_over(grid: Grid) -> None:
    with _table_lock(grid):
        # A damaged list is simply written anew.
        with suppress(DamagedGridError):
            earlier = Grid.read(grid.folder) if (grid.folder / MANIFEST).is_file() else None
            if earlier and earlier.format < grid.format:
                earlier.set_aside()
        grid.write_manifest()
        grid.write_table()


def _distinct(cells: Sequence[Cell]) -> list[Cell]:
    """The first cell of each run."""
    first: dict[str, Cell] = {}
    for cell in cells:
        first.setdefault(cell.run, cell)
    return list(first.values())


def _run(runner: Runner, planner: Planner, grid: Grid, cells: Sequence[Cell]) -> None:
    for number, cell in enumerate(cells, 1):
        folder, planned = grid.folder / cell.run, planner.runs[cell.run]
        # The system frees the lock of a process that is killed.
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            refused_before = grid.refused(cell)
            if grid.is_settled(cell) and not refused_before:
                continue
            if not refused_before:
                # What a killed run left.
                shutil.rmtree(folder, ignore_errors=True)
            print(f"Run {number} of {len(cells)} on {cell.split}: {cell.spelled()}")
            try:
                run = runner.evaluate(planned.options, planned.num_fewshot, planned.seed)
            except WindowError as error:
                print(f"Skipped: {error}")
                write_text(folder / SKIPPED, f"{error}\n")
            else:
                assert run is not None
                _check_unchanged(run, planned)
                if not refused_before or run.refused < refused_before:
                    run.save(folder)
                    grid.forget(cell)
        with _table_lock(grid):
            grid.write_table()


def _check_unchanged(run: Run, planned: PlannedRun) -> None:
    for task, protocol in planned.protocols.items():
        used = run.results["configs"][task]["metadata"]["africa"]["settings"]
        if any(used.get(name) != protocol.get(name) for name in ("prompt", "data", "shot_set")):
            raise UserError(f"The template or data of {task} changed while the grid ran. Start it again.")


def _table_lock(grid: Grid) -> FileLock:
    """Cells are read and the table is written under one lock, so that the last writer has seen every finished cell."""
    return FileLock(grid.folder / "cells" / ".table.lock")


def _summary(grid: Grid, planner: Planner) -> str:
    first: dict[str, int] = {}
    rows = []
    for number, cell in enumerate(grid.cells + grid.selected(), 1):
        requests = f"as {first[cell.run]}" if cell.run in first else planner.runs[cell.run].requests
        first.setdefault(cell.run, number)
        rows.append([number, cell.spelled(), cell.split, requests, _state(grid, cell), cell.run])
    table = tabulate(rows, ["cell", "setting", "split", "requests", "score", "run"], disable_numparse=True)
    total = sum(planner.runs[run].requests for run in first)
    summary = f"{table}\n\n{len(rows)} cells, {len(first)} runs, {total:,} requests."
    if grid.finals and not all(map(grid.is_settled, grid.cells)):
        summary += " The best setting is then scored on test."
    return summary


def _state(grid: Grid, cell: Cell) -> str:
    if grid.skipped(cell):
        return "skipped"
    return f"{100 * grid.score(cell):.1f}" if grid.results(cell) else "to run"
