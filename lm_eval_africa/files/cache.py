"""Where data lives: the user's folder, or a cache that holds only whole, verified downloads."""

import os
from collections.abc import Callable
from pathlib import Path

from lm_eval_africa.errors import UserError
from lm_eval_africa.files.writing import check_folder, staging


def local_folder(benchmark: str, data_dir: str | None) -> Path | None:
    """The folder that the user named, if any."""
    if data_dir is not None:
        folder = Path(data_dir).expanduser()
    elif root := os.environ.get("LM_EVAL_AFRICA_DATA"):
        folder = Path(root).expanduser() / benchmark
    else:
        return None
    if not folder.exists():
        source = "data_dir" if data_dir is not None else "LM_EVAL_AFRICA_DATA"
        raise UserError(f"{folder} does not exist. Correct {source}, or fill it with `lm-eval-africa download`.")
    return folder


def cached(name: str, produce: Callable[[Path], Path]) -> Path:
    """The cache entry `name`. One process makes it, in a scratch folder; the others wait."""
    from filelock import FileLock
    from huggingface_hub import constants

    entry = Path(constants.HF_ASSETS_CACHE) / "lm-eval-africa" / name
    if not entry.exists():
        check_folder(entry.parent)
        with FileLock(entry.with_name(f"{entry.name}.lock")):
            if not entry.exists():
                with staging(entry) as stage:
                    produce(stage).replace(entry)
    return entry


def download_failed(source: str, reason: object) -> UserError:
    return UserError(
        f"Could not download {source}: {reason}\n"
        "Try again, or run `lm-eval-africa download --to DIR` on a machine that is online "
        "and set LM_EVAL_AFRICA_DATA=DIR (or the data_dir option) here."
    )
