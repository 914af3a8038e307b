"""`ablate`: planning a grid, and taking this shard's models one at a time."""

import multiprocessing
import os
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from lm_eval_africa import secrets
from lm_eval_africa.ablation.grid_file import GridFile, read_grid
from lm_eval_africa.ablation.planning import Planner
from lm_eval_africa.ablation.running import Share, run_model, table_lock, write_table
from lm_eval_africa.ablation.summary import summary
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.writing import check_folder
from lm_eval_africa.harness.runner import without_notices
from lm_eval_africa.identity.fingerprints import SERVING_ENGINES
from lm_eval_africa.results.grid import MANIFEST, DamagedGridError, Grid


def ablate(
    path: Path, include_path: list[Path], output: Path | None, shard: tuple[int, int], dry_run: bool
) -> tuple[str, bool]:
    """Runs this shard's cells. Gives a table of them all, and whether a model has failed."""
    file = read_grid(path, include_path)
    # Some back ends print their progress.
    with without_notices(), redirect_stdout(sys.stderr):
        planners = _planners(file)
        folder = output or planners[0].runner.config.output_path
        if not (folder or dry_run):
            raise UserError(f"{path}: Say where the runs go, with --output_path.")
        grid = _grid(file, planners, Path(folder or os.devnull))
        if dry_run:
            return summary(grid, planners), any(planner.failure for planner in planners)
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            raise UserError("Start one `ablate --shard I/N` for each GPU, not several processes under a launcher.")
        check_folder(grid.folder / "cells")
        shares = {planner: _share(place, len(planners), shard) for place, planner in enumerate(planners)}
        _take_over(grid)
        for planner, share in shares.items():
            if share:
                _take(file, planner, grid, share)
        write_table(grid)
    return summary(grid, planners), any(share and grid.failure(planner.model) for planner, share in shares.items())


def _planners(file: GridFile) -> list[Planner]:
    memo: dict[object, Any] = {}
    planners = []
    for model in file.models:
        try:
            planners.append(Planner(file, model, memo))
        except UserError as error:
            raise UserError(f"{file.path}: {f'model {model}: ' if model else ''}{error}") from None
    return planners


def _grid(file: GridFile, planners: list[Planner], folder: Path) -> Grid:
    return Grid(
        folder,
        [spec.name for spec in planners[0].specs],
        [cell for planner in planners for cell in planner.cells],
        [cell for planner in planners for cell in planner.finals],
        bundles={name: factor.keys for name, factor in file.factors.items() if factor.is_named},
    )


def _share(model: int, models: int, shard: tuple[int, int]) -> Share | None:
    """A model is split only where there are more shards than models. None if this shard has no part in it."""
    number, count = shard
    own = (number - 1) % count
    having = range(model, count, models) if count > models else [model % count]
    return Share(having.index(own), len(having), f"shard{number % count}") if own in having else None


def _take_over(grid: Grid) -> None:
    with table_lock(grid):
        # A damaged list is simply written anew.
        with suppress(DamagedGridError):
            earlier = Grid.read(grid.folder) if (grid.folder / MANIFEST).is_file() else None
            if earlier and earlier.format < grid.format:
                earlier.set_aside()
        grid.write_manifest()
        grid.write_table()


def _take(file: GridFile, planner: Planner, grid: Grid, share: Share) -> None:
    if not planner.model:
        run_model(planner, grid, share)
        return
    grid.record_failure(planner.model, planner.failure)
    is_due = any(map(grid.needs_a_run, grid.current(planner.model) + grid.selected(planner.model)))
    if planner.runner.config.model in SERVING_ENGINES and len(file.models) > 1 and is_due and not planner.failure:
        # Only the end of a process is sure to free such an engine's memory.
        process = multiprocessing.get_context("spawn").Process(
            target=_apart, args=(file, planner.model, grid.folder, share)
        )
        process.start()
        process.join()
        if process.exitcode and not grid.failure(planner.model):
            grid.record_failure(planner.model, f"Its process ended with the status {process.exitcode}.")
    elif not planner.failure:
        _guarded(planner, grid, share)
    if reason := grid.failure(planner.model):
        print(f"{planner.model} failed: {reason}")


def _apart(file: GridFile, model: str, folder: Path, share: Share) -> None:
    with without_notices(), redirect_stdout(sys.stderr), suppress(KeyboardInterrupt):
        # An engine's own processes write to the descriptor.
        os.dup2(sys.stderr.fileno(), 1)
        _guarded(Planner(file, model, {}), Grid.read(folder), share)


def _guarded(planner: Planner, grid: Grid, share: Share) -> None:
    try:
        run_model(planner, grid, share)
    except Exception as error:  # A model can fail in any way, and the others go on.
        config = planner.runner.config
        reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        grid.record_failure(planner.model, secrets.Scrubber(config.model_args, config.gen_kwargs)(reason))
    planner.runner.unload()
