"""An ablation folder: its list of cells, their runs, the selected setting and cells.csv."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import read_text
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.runs import Result, read_run, results_files

GRID_FORMAT = 2
MANIFEST, SKIPPED, TABLE = "grid.json", "skipped.txt", "cells.csv"
# Where the list and the table of a format-1 grid go when the folder is used again. Its runs stay where they are.
EARLIER = "format-1"


class DamagedGridError(UserError):
    """The list of cells cannot be read."""


@dataclass(frozen=True)
class Cell:
    levels: dict[str, Any]
    split: str
    # The run's folder, named by a hash of all that decides it. Cells with identical requests share one.
    run: str

    def spelled(self, without: tuple[str, ...] = ()) -> str:
        return ", ".join(f"{name}={spelled(level)}" for name, level in self.levels.items() if name not in without)


@dataclass
class Grid:
    folder: Path
    tasks: list[str]
    cells: list[Cell]
    # With select_on: the same cells on test, of which only the selected ones run.
    finals: list[Cell]
    format: int = GRID_FORMAT
    _finished: dict[str, list[Result]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        try:
            stored = json.loads(read_text(path))
            if stored["format"] > GRID_FORMAT:
                raise UserError(f"{path} was written by a later lm-eval-africa. Upgrade to read it.")
            cells, finals = ([Cell(**cell) for cell in stored[key]] for key in ("cells", "finals"))
            return cls(folder, stored["tasks"], cells, finals, stored["format"])
        except (json.JSONDecodeError, KeyError, TypeError):
            raise DamagedGridError(
                f"{path} is damaged. Run `ablate` again: it rewrites it and keeps finished cells."
            ) from None

    @classmethod
    def read_all(cls, folder: Path) -> list[Self]:
        """The folder's grid, and the one that it has set aside."""
        return [cls.read(place) for place in (folder, folder / EARLIER) if (place / MANIFEST).is_file()]

    def set_aside(self) -> None:
        """Keep this grid readable, in a folder of its own, before another takes its list and its table."""

        def from_there(cells: list[Cell]) -> list[Cell]:
            return [replace(cell, run=f"../{cell.run}") for cell in cells]

        folder = self.folder / EARLIER
        if (self.folder / TABLE).is_file():
            write_text(folder / TABLE, read_text(self.folder / TABLE))
        Grid(folder, self.tasks, from_there(self.cells), from_there(self.finals), self.format).write_manifest()

    def write_manifest(self) -> None:
        cells = {"cells": list(map(asdict, self.cells)), "finals": list(map(asdict, self.finals))}
        write_text(
            self.folder / MANIFEST,
            json.dumps({"format": self.format, "tasks": self.tasks, **cells}, indent=1),
        )

    @property
    def factors(self) -> list[str]:
        return list(self.cells[0].levels)

    def results(self, cell: Cell) -> list[Result]:
        """Empty until the cell has finished."""
        if cell.run not in self._finished and results_files(self.folder / cell.run):
            by_name = {result.spec.name: result for result in read_run(self.folder / cell.run)}
            self._finished[cell.run] = [by_name[name] for name in self.tasks]
        return self._finished.get(cell.run, [])

    def refused(self, cell: Cell) -> int:
        return sum(result.refused for result in self.results(cell))

    def forget(self, cell: Cell) -> None:
        """After its run has been replaced."""
        self._finished.pop(cell.run, None)

    def score(self, cell: Cell) -> float:
        """A finished cell's primary metric, averaged over its tasks."""
        return fmean(result.scores[result.spec.family.primary].value for result in self.results(cell))

    def skipped(self, cell: Cell) -> str:
        path = self.folder / cell.run / SKIPPED
        return read_text(path).strip() if path.exists() else ""

    def is_settled(self, cell: Cell) -> bool:
        return bool(self.results(cell) or self.skipped(cell))

    def selected(self) -> list[Cell]:
        """The test cells of the best setting on validation, over tasks and seeds. Empty until all are settled."""
        if not self.finals or not all(map(self.is_settled, self.cells)):
            return []
        settings = defaultdict(list)
        for cell in self.cells:
            settings[cell.spelled(without=("seed",))].append(cell)
        scores = {
            setting: fmean(map(self.score, cells))
            for setting, cells in settings.items()
            if all(map(self.results, cells))
        }
        # A tie goes to the setting that is listed first.
        best = max(scores, key=scores.__getitem__, default=None)
        return [cell for cell in self.finals if cell.spelled(without=("seed",)) == best]

    def write_table(self) -> None:
        factors = [name for name in self.factors if name != "split"]
        header = [
            "task",
            *factors,
            "split",
            "shots",
            "metric",
            "value",
            "ci_low",
            "ci_high",
            "stderr",
            "rows",
        ]
        rows = [
            [task, *(_level(cell.levels[name]) for name in factors), cell.split, *rest, cell.run]
            for cell in self.cells + self.selected()
            for task, *rest in self._rows(cell)
        ]
        write_text(self.folder / TABLE, csv_text([[*header, "status", "reason", "run"], *rows]))

    def _rows(self, cell: Cell) -> Iterator[list[Any]]:
        for result in self.results(cell):
            note = f"{result.refused} rows refused" if result.refused else ""
            for metric, score in result.scores.items():
                # Rounded, so that the last bits of a sum cannot differ between machines.
                numbers = [round(number, 12) for number in (score.value, *score.interval, score.stderr)]
                yield [result.spec.name, result.settings["shots"], metric, *numbers, score.rows, "done", note]
        if not self.results(cell):
            reason = self.skipped(cell)
            yield from ([task, *[""] * 7, "skipped" if reason else "pending", reason] for task in self.tasks)


def _level(level: object) -> object:
    return level if type(level) is int else spelled(level)
