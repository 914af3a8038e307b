"""A grid's cells, and the race between their settings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lm_eval_africa.metrics.studies import is_behind, mean_draws
from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.runs import Result


@dataclass(frozen=True)
class Cell:
    levels: dict[str, Any]
    split: str
    # The run's folder, named by a hash of all that decides it. Cells with identical requests share one.
    run: str
    # In a race: the folders of its runs on ever more of the rows.
    rounds: Sequence[str] = ()

    def spelled(self, without: tuple[str, ...] = ()) -> str:
        return ", ".join(f"{name}={spelled(level)}" for name, level in self.levels.items() if name not in without)

    @property
    def model(self) -> str:
        """Empty in a grid without `models`."""
        return self.levels.get("model", "")

    @property
    def setting(self) -> str:
        return self.spelled(without=("seed",))

    def in_round(self, number: int) -> "Cell":
        return replace(self, run=self.rounds[number], rounds=())


def by_setting(cells: Iterable[Cell]) -> dict[str, list[Cell]]:
    settings = defaultdict(list)
    for cell in cells:
        settings[cell.setting].append(cell)
    return dict(settings)


class Race:
    """Among one model's cells. It follows from their finished runs alone, and so is the same in every process."""

    def __init__(
        self, cells: Sequence[Cell], results: Callable[[Cell], list[Result]], skipped: Callable[[Cell], str]
    ) -> None:
        self._results, self._skipped = results, skipped
        self._left, self._rounds, self._round = by_setting(cells), len(cells[0].rounds), 0
        # The cells of this round, and those among them that may not have run yet.
        self._playing: list[Cell] = []
        self._awaited: list[Cell] = []
        # By setting, the last round that it ran.
        self._dropped: dict[str, int] = {}

    def current(self) -> list[Cell]:
        """The cells of the first round that is not over, or else the whole cells of the settings that are left."""
        self._catch_up()
        return self._playing or [cell for cells in self._left.values() for cell in cells]

    def last_round(self, setting: str) -> int | None:
        """None unless it has been dropped."""
        self._catch_up()
        return self._dropped.get(setting)

    def _catch_up(self) -> None:
        while self._round < self._rounds and len(self._left) > 1:
            if not self._playing:
                self._playing = [cell.in_round(self._round) for cells in self._left.values() for cell in cells]
                self._awaited = list(self._playing)
            while self._awaited and (self._results(self._awaited[-1]) or self._skipped(self._awaited[-1])):
                self._awaited.pop()
            if self._awaited:
                return
            for name in self._losers(by_setting(self._playing)):
                self._dropped[name] = self._round
                del self._left[name]
            self._round, self._playing = self._round + 1, []

    def _losers(self, playing: dict[str, list[Cell]]) -> set[str]:
        """One with a cell that does not fit the window could never win."""
        series = {
            name: [result.series(result.spec.family.primary) for cell in cells for result in self._results(cell)]
            for name, cells in playing.items()
            if all(map(self._results, cells))
        }
        if not series:
            return set(playing)
        behind = is_behind(mean_draws(list(series.values())))
        return playing.keys() - {name for name, is_out in zip(series, behind, strict=True) if not is_out}
