"""The task and group names of the built-in benchmarks, and of those under --include_path."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Self

from lm_eval_africa.catalog.benchmark import Benchmark, shipped
from lm_eval_africa.catalog.benchmark_file import read_benchmark
from lm_eval_africa.catalog.tasks import Spec, families_of
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.yaml_file import MAX_YAML_BYTES

IncludePath = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

# Found in the text, since a file that is broken must be known for one of ours too.
_NAMED = re.compile(r"""^[\s{]*["']?benchmark["']? *: *["']?([\w-]*)""", re.IGNORECASE | re.MULTILINE)
_HAS_SHAPE = re.compile(r"^shape *: *(classification|slots)", re.IGNORECASE | re.MULTILINE)
_IS_LM_EVALS = re.compile(r"^(task|group|include|dataset_path|output_type|metadata) *:", re.MULTILINE)


class Catalog:
    def __init__(self, benchmarks: Iterable[Benchmark], faults: dict[str, str] | None = None) -> None:
        """Of two benchmarks with one name, the later wins."""
        self.benchmarks = {benchmark.name: benchmark for benchmark in benchmarks}
        # By the name of each benchmark whose file is broken, the message.
        self.faults = faults or {}
        self.families = {one.name: one for benchmark in self.benchmarks.values() for one in families_of(benchmark)}
        self.tasks = {name: spec for family in self.families.values() for name, spec in family.tasks.items()}
        self.groups = {name: specs for family in self.families.values() for name, specs in family.groups.items()}

    @classmethod
    def including(cls, include_path: IncludePath = None) -> Self:
        """A user's benchmark takes the place of a built-in one with its name, also if its file is broken."""
        own: dict[str, Benchmark] = {}
        faults = {}
        for name, path in _benchmark_files(include_path):
            try:
                benchmark = read_benchmark(path)
                _check_names(benchmark, own.values())
                own[benchmark.name] = benchmark
            except UserError as error:
                faults[name] = str(error)
        benchmarks = [*_built_in(), *own.values()]
        return cls([benchmark for benchmark in benchmarks if benchmark.name not in faults], faults)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name in self.tasks or name in self.groups)

    def check_not_broken(self, names: Iterable[object]) -> None:
        """Refuse a name, or a wildcard, that is meant for a benchmark whose file is broken."""
        for name in names:
            for benchmark, fault in self.faults.items():
                if isinstance(name, str) and name not in self and name.startswith((f"{benchmark}_", f"{benchmark}*")):
                    raise UserError(fault)

    def unknown(self, name: str) -> UserError:
        hint = "" if name.startswith(tuple(self.benchmarks)) else " Your own benchmarks need --include_path."
        return UserError(" ".join([unknown("task", name, [*self.tasks, *self.groups]) + hint, *self.faults.values()]))

    def expand(self, names: Iterable[str]) -> list[Spec]:
        """The tasks that task and group names stand for, each once."""
        specs = []
        for name in names:
            self.check_not_broken([name])
            if name not in self:
                raise self.unknown(name)
            specs += self.groups[name] if name in self.groups else [self.tasks[name]]
        return list(dict.fromkeys(specs))


@cache
def _built_in() -> list[Benchmark]:
    return [read_benchmark(path) for path in sorted(shipped("task_configs").glob("*.yaml"))]


def _benchmark_files(include_path: IncludePath) -> Iterator[tuple[str, Path]]:
    """Each with the name of its benchmark, or of the file if that gives none."""
    given = [include_path] if isinstance(include_path, str | os.PathLike) else include_path or []
    found = {path.resolve() for folder in given for path in Path(folder).expanduser().rglob("*.y*ml")}
    for path in sorted(found):
        # Jupyter keeps copies of the files that it edits.
        if ".ipynb_checkpoints" in path.parts:
            continue
        text = ""
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            # Without the zeros of UTF-16, so that such a file gets its message.
            text = file.read(MAX_YAML_BYTES).replace("\0", "").lstrip("\ufffd")
        named = _NAMED.search(text)
        if _HAS_SHAPE.search(text) or (named and not _IS_LM_EVALS.search(text)):
            yield (named[1] if named else "") or path.stem, path


def _check_names(benchmark: Benchmark, earlier: Iterable[Benchmark]) -> None:
    names = _names(benchmark)
    for other in [*earlier, *(one for one in _built_in() if one.name != benchmark.name)]:
        if other.name == benchmark.name or not names.isdisjoint(_names(other)):
            raise UserError(f"{other.path} and {benchmark.path} give their tasks the same names. Rename one benchmark.")


def _names(benchmark: Benchmark) -> set[str]:
    return {name for family in families_of(benchmark) for name in (family.name, *family.tasks, *family.groups)}


def split_names(names: str | Iterable[str]) -> list[str]:
    """Task names as lm-eval takes them: a list, commas, or both."""
    listed = [names] if isinstance(names, str) else names
    return [name.strip() for entry in listed for name in str(entry).split(",") if name.strip()]
