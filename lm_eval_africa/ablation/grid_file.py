"""Reading a grid file."""

import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.reading import read_text
from lm_eval_africa.prompting.catalog import split_names
from lm_eval_africa.prompting.options import OPTION_TYPES

MAX_CELLS = 10_000
MAX_GRID_BYTES = 2**20
_RUN_FACTORS = ("num_fewshot", "seed")


class _Loader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and lose the first without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value).lower()) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value} stands twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


@dataclass(frozen=True)
class GridFile:
    path: Path
    # The keys of lm-eval's own --config file.
    settings: dict[str, Any]
    factors: dict[str, list[Any]]
    selects: bool

    def combinations(self) -> list[dict[str, Any]]:
        return [dict(zip(self.factors, levels, strict=True)) for levels in product(*self.factors.values())]


def read_grid(path: Path) -> GridFile:
    try:
        settings = _lowered(path, "the file", yaml.load(read_text(path, MAX_GRID_BYTES), _Loader))
    except yaml.MarkedYAMLError as error:
        # Not the error's own text, which quotes the line, and that may hold a key.
        mark = error.context_mark or error.problem_mark
        raise UserError(f"{path}, line {mark.line + 1 if mark else 1}: {error.problem}. Mend the YAML there.") from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"{path} is not YAML. Write it as `key: value` lines.") from None
    settings = {name: _whole(value) for name, value in settings.items()}
    factors = _lowered(path, "grid", settings.pop("grid", None))
    factors = {name: _levels(path, name, levels) for name, levels in factors.items()}
    if (cells := math.prod(map(len, factors.values()))) > MAX_CELLS:
        raise UserError(f"{path}: {cells:,} cells pass the limit of {MAX_CELLS:,}. Split the grid.")
    select_on = settings.pop("select_on", None)
    if select_on not in (None, "validation"):
        raise UserError(f"{path}: select_on can only be `validation`: a setting chosen on test overstates its score.")
    settings["tasks"] = split_names(settings["tasks"] if isinstance(settings.get("tasks"), str | list) else [])
    for name, types in ("limit", (int, float)), ("num_fewshot", (int,)):
        value = settings.get(name)
        if value is not None and (type(value) not in types or value < 0 or (name == "limit" and not value)):
            raise UserError(f"{path}: {name} cannot be {value!r}. Give one number here, and lists under grid.")
    return GridFile(path, settings, factors, select_on is not None)


def _lowered(path: Path, what: str, mapping: object) -> dict[str, Any]:
    if not isinstance(mapping, dict) or not mapping:
        raise UserError(f"{path}: {what} must be a map of keys, as in `grid: {{num_fewshot: [0, 5]}}`.")
    return {str(key).strip().lower(): value for key, value in mapping.items()}


def _whole(value: Any) -> Any:
    """A script or a spreadsheet writes 2 as 2.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _levels(path: Path, name: str, given: object) -> list[Any]:
    if name not in (*OPTION_TYPES, *_RUN_FACTORS):
        raise UserError(f"{path}: {unknown('grid key', name, [*OPTION_TYPES, *_RUN_FACTORS])}")
    levels = [_whole(level) for level in (given if isinstance(given, list) else [given])]
    flat = all(
        not isinstance(part, list | dict)
        for level in levels
        for part in (level.values() if isinstance(level, dict) else [level])
    )
    if not levels or not flat or len(set(map(repr, levels))) < len(levels):
        raise UserError(f"{path}: grid.{name} must be a list of single values, each given once.")
    if name in _RUN_FACTORS and not all(type(level) is int and level >= 0 for level in levels):
        raise UserError(f"{path}: grid.{name} must be a list of whole numbers, as in [1, 2, 3].")
    return levels
