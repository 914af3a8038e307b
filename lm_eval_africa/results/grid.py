"""An ablation folder: its list of cells, their runs, the selected setting and cells.csv."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import read_text
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.cells import Cell, Race, by_setting
from lm_eval_africa.results.finding import results_files
from lm_eval_africa.results.naming import briefly, prompt_names
from lm_eval_africa.results.runs import Result, read_run

GRID_FORMAT = 2
MANIFEST, SKIPPED, TABLE = "grid.json", "skipped.txt", "cells.csv"
# Where the list and the table of a format-1 grid go when the folder is used again. Its runs stay where they are.
EARLIER = "format-1"

Status = Literal["done", "dropped", "skipped", "failed", "pending"]


class DamagedGridError(UserError):
    """The list of cells cannot be read."""


@dataclass
class Grid:
    folder: Path
    tasks: list[str]
    cells: list[Cell]
    # With select_on: the same cells on test, of which only the selected ones run.
    finals: list[Cell]
    format: int = GRID_FORMAT
    # For each factor whose levels are named, the keys that they set.
    bundles: dict[str, list[str]] = field(default_factory=dict)
    _finished: dict[str, list[Result]] = field(default_factory=dict)
    _races: dict[str, Race] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        try:
            stored = json.loads(read_text(path))
            if stored["format"] > GRID_FORMAT:
                raise UserError(f"{path} was written by a later lm-eval-africa. Upgrade to read it.")
            cells, finals = ([Cell(**cell) for cell in stored[key]] for key in ("cells", "finals"))
            return cls(folder, stored["tasks"], cells, finals, stored["format"], stored.get("bundles", {}))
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
            json.dumps({"format": self.format, "tasks": self.tasks, "bundles": self.bundles, **cells}, indent=1),
        )

    @property
    def factors(self) -> list[str]:
        return list(self.cells[0].levels)

    @property
    def random_factors(self) -> list[str]:
        """Those whose levels stand for many others: the prompts and the seeds."""
        return [name for name in self.factors if {"prompt", "seed"} & set(self.bundles.get(name, [name]))]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(cell.model for cell in self.cells))

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def metric(self) -> str:
        """The primary ones of its tasks."""
        results = [result for cell in self.finished()[:1] for result in self.results(cell)]
        return " and ".join(dict.fromkeys(result.spec.family.primary for result in results))

    @property
    def has_samples(self) -> bool:
        return all(result.samples_path for cell in self.finished() for result in self.results(cell))

    @property
    def races(self) -> bool:
        return bool(self.cells[0].rounds)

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

    def needs_a_run(self, cell: Cell) -> bool:
        return bool(self.refused(cell)) or not (self.results(cell) or self.skipped(cell))

    def failure(self, model: str) -> str:
        """Why the model's latest try ended early, if it did."""
        path = self._failure_path(model)
        return read_text(path).strip() if path.exists() else ""

    def record_failure(self, model: str, reason: str) -> None:
        """An empty reason takes an earlier one back."""
        if reason:
            write_text(self._failure_path(model), f"{reason}\n")
        else:
            self._failure_path(model).unlink(missing_ok=True)

    def _failure_path(self, model: str) -> Path:
        return self.folder / "cells" / f"failed-{digest(model)}.txt"

    def _race(self, model: str) -> Race:
        """Where there are no rounds, it is over at once and has dropped nothing."""
        if model not in self._races:
            self._races[model] = Race([cell for cell in self.cells if cell.model == model], self.results, self.skipped)
        return self._races[model]

    def current(self, model: str) -> list[Cell]:
        """The model's cells, or in a race those of the round that it has come to."""
        return self._race(model).current()

    def last_run(self, cell: Cell) -> Cell:
        """The cell itself, or for one that has lost a race its last round."""
        last = self._race(cell.model).last_round(cell.setting) if cell.rounds else None
        return cell if last is None else cell.in_round(last)

    def status(self, cell: Cell) -> Status:
        last = self.last_run(cell)
        if self.results(last):
            return "done" if last is cell else "dropped"
        if self.skipped(last):
            return "skipped"
        return "failed" if self.failure(cell.model) else "pending"

    def reason(self, cell: Cell) -> str:
        """Why a cell has no score."""
        return self.failure(cell.model) if self.status(cell) == "failed" else self.skipped(self.last_run(cell))

    def finished(self) -> list[Cell]:
        return [cell for cell in self.cells if self.status(cell) == "done"]

    def selected(self, model: str | None = None) -> list[Cell]:
        """The test cells of each model's best setting on validation, over tasks and seeds, once all are settled."""
        if model is None:
            return [cell for one in self.models for cell in self.selected(one)]
        statuses = {cell.spelled(): self.status(cell) for cell in self.cells if cell.model == model and self.finals}
        if {"pending", "failed"} & set(statuses.values()):
            return []
        scores = {
            setting: fmean(map(self.score, cells))
            for setting, cells in by_setting(self.cells).items()
            if all(statuses.get(cell.spelled()) == "done" for cell in cells)
        }
        # A tie goes to the setting that is listed first.
        best = max(scores, key=scores.__getitem__, default=None)
        return [cell for cell in self.finals if cell.setting == best]

    def write_table(self) -> None:
        factors = [name for name in self.factors if name != "split"]
        header = ["task", *factors, "split", "shots", "metric", "value", "ci_low", "ci_high", "stderr", "rows"]
        rows = [
            [task, *(_level(cell.levels[name]) for name in factors), cell.split, *rest]
            for cell in self.cells + self.selected()
            for task, *rest in self._rows(cell)
        ]
        write_text(self.folder / TABLE, csv_text([[*header, "status", "reason", "run"], *rows]))

    def _rows(self, cell: Cell) -> Iterator[list[Any]]:
        status, last = self.status(cell), self.last_run(cell)
        if status not in ("done", "dropped"):
            yield from ([task, *[""] * 7, status, self.reason(cell), last.run] for task in self.tasks)
            return
        for result in self.results(last):
            note = f"{result.refused} rows refused" if result.refused else ""
            for metric, score in result.scores.items():
                # Rounded, so that the last bits of a sum cannot differ between machines.
                numbers = [round(number, 12) for number in (score.value, *score.interval, score.stderr)]
                yield [result.spec.name, result.settings["shots"], metric, *numbers, score.rows, status, note, last.run]

    def shown_levels(self, cell: Cell) -> dict[str, str]:
        """As a report calls them: a prompt by the name that its results have, and a map in brief."""
        shown = {factor: briefly(level) for factor, level in cell.levels.items()}
        if "prompt" in shown:
            shown["prompt"] = self._prompt_names.get(shown["prompt"], shown["prompt"])
        return shown

    @cached_property
    def _prompt_names(self) -> dict[str, str]:
        """By level. A level that the grid's file has named keeps that name."""
        if "prompt" in self.bundles:
            return {}
        used = {cell.levels["prompt"]: self.prompts(cell) for cell in self.finished()}
        names = prompt_names(prompt for prompts in used.values() for prompt in prompts)
        return {level: " and ".join(map(names.__getitem__, prompts)) for level, prompts in used.items()}

    def prompts(self, cell: Cell) -> list[str]:
        return list(dict.fromkeys(result.shared_settings["prompt"] for result in self.results(cell)))

    def named_results(self, cell: Cell) -> list[Result]:
        """With the names that the grid's file gives the model and the levels."""
        levels = {factor: (cell.levels[factor], keys) for factor, keys in self.bundles.items()}
        return [replace(result, given_name=cell.model, levels=levels) for result in self.results(cell)]


def _level(level: object) -> object:
    return level if type(level) is int else spelled(level)
