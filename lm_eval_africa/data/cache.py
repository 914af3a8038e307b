"""A cache that holds only whole, verified downloads."""

from collections.abc import Callable
from pathlib import Path

from lm_eval_africa.files.writing import check_folder, staging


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
