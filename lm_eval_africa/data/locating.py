"""Which file holds a split: one in the user's folder, one beside the benchmark's file, or a download."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from lm_eval_africa.catalog.benchmark import Benchmark
from lm_eval_africa.data.download import download, unpack
from lm_eval_africa.documents import SAMPLE
from lm_eval_africa.errors import MissingSplitError, UserError

# A file may have been saved in another of these forms than its pattern says.
_SUFFIXES = (".tsv", ".csv", ".jsonl")


def locate(benchmark: Benchmark, language: str, split: str, data_dir: str | None) -> Path:
    pattern = benchmark.sample if language == SAMPLE else benchmark.files
    if split in benchmark.by_code[language].lacks:
        raise MissingSplitError(
            f"{benchmark.shown_name} has no {split} split in {language}, and this needs it. Leave that language out."
        )
    if "{split}" not in pattern and not benchmark.columns.split and split != "test":
        raise MissingSplitError(
            f"{benchmark.path}: its files are a test split alone, and the {split} split is needed. "
            "Put {split} in files, or name the column of each row's split under columns."
        )
    names = benchmark.file_names(pattern, language, split)
    root = None if language == SAMPLE else _users_folder(benchmark, data_dir)
    if root:
        short = benchmark.file_names(benchmark.short_files, language, split)
        candidates = _in_any_layout(benchmark, root, names, short)
    elif benchmark.source and language != SAMPLE:
        candidates = [download(benchmark, language, split)]
    else:
        candidates = [benchmark.folder / Path(name).expanduser() for name in names]
    found = _existing(candidates) or _existing(path.with_suffix(end) for path in candidates for end in _SUFFIXES)
    if len(found) > 1:
        raise UserError(f"{found[0]} and {found[1]} could both be the {split} split of {language}. Keep one.")
    if not found:
        fix = "correct the data folder" if root else f"correct files in {benchmark.path}"
        raise MissingSplitError(f"{candidates[0]} does not exist. Put the {split} split of {language} there, or {fix}.")
    return found[0]


def _users_folder(benchmark: Benchmark, data_dir: str | None) -> Path | None:
    shared = os.environ.get("LM_EVAL_AFRICA_DATA")
    if data_dir is not None:
        folder, setting = Path(data_dir).expanduser(), "data_dir"
    elif shared and benchmark.source:
        folder, setting = Path(shared).expanduser() / benchmark.name, "LM_EVAL_AFRICA_DATA"
    else:
        return None
    if not folder.exists():
        raise UserError(f"{folder} does not exist. Correct {setting}, or fill it with `lm-eval-africa download`.")
    return folder


def _in_any_layout(benchmark: Benchmark, root: Path, names: Sequence[str], short: Sequence[str]) -> list[Path]:
    """The files themselves, what `download --to` fills, a clone, or an archive, packed or not."""
    if root.is_file():
        return [unpack(benchmark, root) / name for name in short]
    folders = [root, root / benchmark.name, root / "data", *root.glob("*/data")]
    candidates = [folder / name for folder in folders for name in short]
    candidates += [root / name for name in names if not Path(name).expanduser().is_absolute()]
    if benchmark.source and benchmark.source.archive and not _existing(candidates):
        archives = [path for folder in folders for path in folder.glob(f"*{benchmark.name}*.tar.gz")]
        candidates += [unpack(benchmark, archive) / name for archive in archives for name in short]
    return candidates


def _existing(candidates: Iterable[Path]) -> list[Path]:
    """Whatever the letter case of their names."""
    found = {}
    for candidate in candidates:
        for path in sorted(candidate.parent.glob("*")):
            if path.name.lower() == candidate.name.lower() and path.is_file():
                found[path.resolve()] = path
    return list(found.values())
