"""The schema of a benchmark's file. docs/own-data.md says what each key does."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, field

from lm_eval_africa.documents import SAMPLE, label_key

# These become parts of task names and of file names.
Code = Annotated[str, Meta(pattern=r"^\w[\w-]*$", max_length=64)]
Line = Annotated[str, Meta(pattern=r"^\S(.*\S)?\Z", max_length=200)]
Split = Literal["train", "validation", "test", "heldout"]

MAX_LABELS = 1000
_USUAL_SPLIT_NAMES = {
    "train": ["train"],
    "validation": ["dev", "validation", "valid", "val"],
    "test": ["test"],
    "heldout": [],
}


def shipped(name: str) -> Path:
    """A folder that lies inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Label(_Part, frozen=True):
    """A class, an intent or a slot type."""

    name: Line
    definition: str = ""
    spellings: tuple[Line, ...] = ()


class Language(_Part, frozen=True):
    code: Code
    name: str = ""
    # Empty if it has all of the benchmark's.
    labels: tuple[str, ...] = ()
    # Of the parsed test rows: what tells the benchmark from other data in its layout.
    test_hash: str = ""
    by_character: bool = False


class Columns(_Part, frozen=True):
    """Each is the name of a column in the files, in lower case. Empty if there is none."""

    text: str = "text"
    label: str = "label"
    headline: str = ""
    spans: str = ""
    # None for the column `id` of a file that has one.
    id: str | None = None
    language: str = ""
    split: str = ""


class Source(_Part, frozen=True):
    """A data set on the Hugging Face Hub at a commit, or a tar archive with its hash."""

    hub: str = ""
    revision: Annotated[str, Meta(pattern="^[0-9a-f]{40}$")] = ""
    archive: str = ""
    sha256: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")] = ""

    def __post_init__(self) -> None:
        if bool(self.hub and self.revision) == bool(self.archive and self.sha256):
            raise ValueError("Give hub and revision, or archive and sha256")


class Without(_Part, frozen=True):
    """A group of all languages but these."""

    without: tuple[str, ...]


class Variant(_Part, frozen=True):
    """The generation tasks again, with other defaults."""

    prompt: str = ""
    options: dict[str, Any] = field(default_factory=dict)


class AfroBench(_Part, frozen=True):
    """The metric in that leaderboard's cells, and the options that its protocol needs."""

    metric: str
    options: dict[str, str] = field(default_factory=dict)


class PublishedSystem(_Part, frozen=True):
    name: str
    setting: str
    # By metric, and then by language or "mean".
    scores: dict[str, dict[str, float]]


class Published(_Part, frozen=True):
    source: str = ""
    systems: tuple[PublishedSystem, ...] = ()


class Benchmark(_Part, frozen=True, eq=False, dict=True):
    name: Code = field(name="benchmark")
    shape: Literal["classification", "slots"]
    files: Annotated[str, Meta(min_length=1)]
    languages: Annotated[tuple[Language, ...], Meta(min_length=1)]
    columns: Columns = Columns()
    # Empty until they have been found in the files.
    labels: Annotated[tuple[Label, ...], Meta(max_length=MAX_LABELS)] = ()
    slots: Annotated[tuple[Label, ...], Meta(max_length=MAX_LABELS)] = ()
    splits: dict[Split, Code] = field(default_factory=dict)
    groups: dict[Code, tuple[str, ...] | Without] = field(default_factory=dict)
    quoted: bool = True
    parallel: bool = False
    scored_by: Literal["words", "tokens"] = "words"
    primary: str = ""
    prompt: str = ""
    ranking_prompt: str = ""
    variants: dict[Code, Variant] = field(default_factory=dict)
    paper_seed: Annotated[int, Meta(ge=0, lt=2**32)] | None = None
    version: int | None = None
    source: Source | None = None
    sample: str = ""
    title: str = ""
    citation: str = ""
    licence: str = ""
    dataset: str = ""
    afrobench: AfroBench | None = None
    published: Published = Published()
    # Of its file. Empty for a definition that was read from a run.
    path: str = ""

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def as_stored(self) -> dict[str, Any]:
        """What a run keeps, so that it can be reported without the file."""
        return msgspec.to_builtins(self.replace(path=""))

    @property
    def folder(self) -> Path:
        return Path(self.path).parent

    @cached_property
    def is_built_in(self) -> bool:
        return self.folder == shipped("task_configs")

    @property
    def shown_name(self) -> str:
        return self.title or self.name

    @cached_property
    def codes(self) -> list[str]:
        return [language.code for language in self.languages]

    @cached_property
    def by_code(self) -> dict[str, Language]:
        """With the language of the sample rows, if it has any."""
        languages = {language.code: language for language in self.languages}
        if self.sample:
            languages[SAMPLE] = Language(SAMPLE, "English")
        return languages

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The languages of each group, the smallest group first."""
        groups = {}
        for name, given in self.groups.items():
            if isinstance(given, Without):
                groups[name] = [code for code in self.codes if code not in given.without]
            else:
                groups[name] = [code for code in self.codes if code in given]
        groups["all"] = self.codes
        return dict(sorted(groups.items(), key=lambda group: len(group[1])))

    def split_names(self, split: str) -> list[str]:
        """What a file's name, or a row, may call this split."""
        own = [name for ours, name in self.splits.items() if ours == split]
        return own + _USUAL_SPLIT_NAMES[split]

    @property
    def short_files(self) -> str:
        """The pattern without the folders that all files share, as `download` lays them out."""
        return re.sub(r"^([^{}/]*/)+", "", self.files)


def by_spelling(labels: tuple[Label, ...]) -> dict[str, str]:
    """Each label's name, by the key of each way to write it."""
    return {label_key(spelling): label.name for label in labels for spelling in (label.name, *label.spellings)}
