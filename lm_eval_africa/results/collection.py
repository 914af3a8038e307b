"""All that some runs and grids hold, gathered into rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lm_eval_africa.catalog.tasks import Family
from lm_eval_africa.errors import UserError
from lm_eval_africa.results.finding import read_files
from lm_eval_africa.results.grid import MANIFEST, Grid
from lm_eval_africa.results.other_tasks import OtherResult, others_in, rows_of
from lm_eval_africa.results.runs import results_in
from lm_eval_africa.results.systems import SystemRow, by_family


@dataclass(frozen=True)
class Collection:
    families: dict[Family, list[SystemRow]]
    # lm-eval's other tasks, by the row's name and the task's.
    others: dict[str, dict[str, OtherResult]]
    grids: list[Grid]

    @classmethod
    def read(cls, runs: Sequence[Path]) -> Self:
        results, others, grids = [], [], []
        for run in runs:
            if (run / MANIFEST).is_file():
                for grid in Grid.read_all(run):
                    grids.append(grid)
                    results += [one for cell in grid.selected() + grid.finished() for one in grid.named_results(cell)]
            else:
                for path, file in read_files(run):
                    results += results_in(path, file)
                    others += others_in(path, file)
        families = by_family(result for result in results if result.scores)
        if not (families or others):
            raise UserError(f"{runs[0]} holds no scores: no cell has finished, or it was run with --predict_only.")
        return cls(families, rows_of(others), grids)

    @property
    def systems(self) -> list[SystemRow]:
        return [system for systems in self.families.values() for system in systems]

    @property
    def metrics(self) -> list[str]:
        results = [result for system in self.systems for result in system.results.values()]
        others = [other for row in self.others.values() for other in row.values()]
        return list(dict.fromkeys(metric for found in (results, others) for one in found for metric in one.scores))
