"""Stored runs as pandas DataFrames. The package's `scores`, `examples` and `compare` lead here."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lm_eval_africa.errors import UserError
from lm_eval_africa.results import example_rows, tidy
from lm_eval_africa.results.collection import Collection
from lm_eval_africa.results.compare import compare as compare_runs


def scores(runs: Sequence[Any], means: bool) -> pd.DataFrame:
    frame = pd.DataFrame(tidy.scores(Collection.read(_paths(runs)), means), columns=tidy.Score._fields)
    return frame.astype({"seed": "Int64", "step": "Int64"} | dict.fromkeys(["stderr", "ci_low", "ci_high"], float))


def examples(runs: Sequence[Any]) -> pd.DataFrame:
    # One copy of a text serves all systems.
    texts: dict[str, str] = {}
    rows = [
        (system.name, *example._replace(text=texts.setdefault(example.text, example.text)))
        for system in Collection.read(_paths(runs)).systems
        for result in system.results.values()
        for example in example_rows.examples(result)
    ]
    return pd.DataFrame(rows, columns=["system", *example_rows.Example._fields])


def compare(runs: Sequence[Any], metric: str | None) -> pd.DataFrame:
    found = compare_runs(_paths(runs), metric)
    return pd.DataFrame(
        {"run_a": pair["a"], "run_b": pair["b"], "overall": part == "overall", **row}
        for pair in found.get("pairs", [found])
        for part in ("tasks", "overall")
        for row in pair[part]
    )


def _paths(runs: Sequence[Any]) -> list[Path]:
    """A list of runs, such as a glob's, may stand in the place of one."""
    listed = [one for run in runs for one in (run if _is_a_list(run) else [run])]
    if not listed or not all(isinstance(run, str | os.PathLike) for run in listed):
        raise UserError("Name one run or more: each a folder that was given to --output_path, or a results file.")
    return [Path(run).expanduser() for run in listed]


def _is_a_list(run: object) -> bool:
    return isinstance(run, Iterable) and not isinstance(run, str | dict)
