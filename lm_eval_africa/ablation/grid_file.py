"""Reading a grid file."""

import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from lm_eval_africa.catalog.names import split_names
from lm_eval_africa.catalog.options import OPTION_TYPES
from lm_eval_africa.files.yaml_file import TypedLoader, YamlFile, lower_keys

MAX_CELLS = 10_000

_Count = Annotated[int, Meta(ge=0)]
_Value = str | int | float | bool | None
_Levels = Annotated[list[_Value | dict[str, _Value]], Meta(min_length=1)]
_HINTS = {
    "grid": "{num_fewshot: [0, 5], prompt: [default, question]}",
    "select_on": "validation",
    "limit": "40",
    "num_fewshot": "5",
}


class _Checked(msgspec.Struct):
    """The keys that we read. lm-eval checks the others."""

    grid: Annotated[dict[str, _Levels], Meta(min_length=1)]
    # A setting that is chosen on test overstates its score.
    select_on: Literal["validation"] | None = None
    tasks: str | list[str] = ""
    include_path: str | list[str] | None = None
    limit: Annotated[float, Meta(gt=0)] | None = None
    num_fewshot: _Count | None = None


@dataclass(frozen=True)
class GridFile:
    path: Path
    # The keys of lm-eval's own --config file.
    settings: dict[str, Any]
    factors: dict[str, list[Any]]
    selects: bool

    def combinations(self) -> list[dict[str, Any]]:
        return [dict(zip(self.factors, levels, strict=True)) for levels in product(*self.factors.values())]


def read_grid(path: Path, include_path: list[Path]) -> GridFile:
    file = YamlFile(path, TypedLoader)
    settings = {name: _whole(value) for name, value in file.content.items()}
    if isinstance(settings.get("grid"), dict):
        settings["grid"] = {
            name: list(map(_whole, _listed(given))) for name, given in lower_keys(settings["grid"]).items()
        }
    checked = file.convert(settings, _Checked, _HINTS)
    file.check_keys(checked.grid, [*OPTION_TYPES, "num_fewshot", "seed"], "grid key")
    for name, levels in checked.grid.items():
        if len(set(map(repr, levels))) < len(levels):
            raise file.error(name, f"grid.{name} has a level twice. Keep one.")
        if name not in OPTION_TYPES and not all(type(level) is int and level >= 0 for level in levels):
            raise file.error(name, f"grid.{name} must be a list of whole numbers, as in [1, 2, 3].")
    cells = math.prod(map(len, checked.grid.values()))
    if cells > MAX_CELLS:
        raise file.error("grid", f"{cells:,} cells pass the limit of {MAX_CELLS:,}. Split the grid.")
    folders = [beside(path, folder) for folder in _listed(checked.include_path or [])]
    settings = {name: value for name, value in settings.items() if name not in ("grid", "select_on")}
    settings |= {"tasks": split_names(checked.tasks), "include_path": [*folders, *map(str, include_path)]}
    settings |= {"limit": _whole(checked.limit), "num_fewshot": checked.num_fewshot}
    return GridFile(path, settings, checked.grid, checked.select_on is not None)


def beside(grid_file: Path, name: object) -> str:
    """A path in a grid is looked for beside its file first."""
    path = grid_file.parent / str(name)
    return str(path if path.exists() else name)


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _whole(value: Any) -> Any:
    """A script or a spreadsheet writes 2 as 2.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
