"""Finding lm-eval's results files, and opening them."""

import json
import os
import re
from pathlib import Path
from typing import Any

from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import read_text
from lm_eval_africa.files.writing import STAGE_PREFIX

_RESULTS_FILE = re.compile(r".*_(\d{4}-\d\d-\d\dT[\d.-]+)\.json|results.*\.json")


def given_arguments(file: dict[str, Any]) -> dict[str, Any]:
    """The model's, which lm-eval stores as a map or as they were typed."""
    given = file.get("config", {}).get("model_args") or {}
    return dict(pair.partition("=")[::2] for pair in given.split(",") if pair) if isinstance(given, str) else given


def is_run(path: Path) -> bool:
    return path.is_dir() or _is_results_file(path)


def _is_results_file(path: Path) -> bool:
    """A file of predictions may have such a name too."""
    try:
        return bool(_RESULTS_FILE.fullmatch(path.name)) and "configs" in json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def results_files(folder: Path) -> list[Path]:
    """Oldest first. A hidden folder counts, since lm-eval saves `./ckpt` under `.__ckpt`."""
    visible = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(STAGE_PREFIX)]
        visible += [Path(parent, name) for name in names if _RESULTS_FILE.fullmatch(name)]
    return sorted(visible, key=lambda path: (path.stem.rpartition("_")[2], path))


def read_files(run: Path) -> list[tuple[Path, dict[str, Any]]]:
    """The results files of a folder, the oldest first, or the one that is named."""
    if not run.exists():
        raise UserError(f"{run} does not exist. Name a folder that was given to --output_path.")
    files = [(path, _read_file(path)) for path in (results_files(run) if run.is_dir() else [run])]
    files = [(path, file) for path, file in files if isinstance(file, dict) and {"configs", "results"} <= file.keys()]
    if not files:
        raise UserError(f"{run} holds no results of lm-eval. Name a folder that was given to --output_path.")
    return files


def _read_file(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError):
        raise UserError(f"{path} is not a whole results file. Remove it and run its tasks again.") from None
