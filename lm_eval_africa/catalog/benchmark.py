"""The schema of a benchmark's file. docs/own-data.md says what each key does."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, field

from lm_eval_africa.documents import SAMPLE, label_key, language_key
from lm_eval_africa.files.reading import Quoting

# These become parts of task names and of file names.
Code = Annotated[str, Meta(pattern=r"^\w[\w-]*$", max_length=64)]
Line = Annotated[str, Meta(pattern=r"^\S(.*\S)?\Z", max_length=200)]
Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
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
    # What {language} stands for in the names of files and columns, if not the code.
    in_files: Code = ""
    # Empty if it has all of the benchmark's.
    labels: tuple[str, ...] = ()
    # Of the parsed test rows: what tells the benchmark from other data in its layout.
    test_hash: str = ""
    by_character: bool = False
    lacks: tuple[Literal["train", "validation"], ...] = ()
    # Whether its train file also holds the test rows, which are then left out of it.
    test_in_train: bool = False
    # The ids of train rows that repeat a row of another split in other words.
    not_shots: tuple[str, ...] = ()

    @property
    def file_code(self) -> str:
        return self.in_files or self.code

    @property
    def learning_split(self) -> str:
        """That of its shots, and of a baseline's training rows."""
        return "validation" if "train" in self.lacks else "train"


class Columns(_Part, frozen=True):
    """Each is the name of a column in the files, in lower case. Empty if there is none."""

    text: str = "text"
    label: str = "label"
    headline: str = ""
    spans: str = ""
    # What a row was translated from. Rows may lack it.
    original: str = ""
    # None for the column `id` of a file that has one.
    id: str | None = None
    language: str = ""
    split: str = ""

    def of(self, language: Language) -> Self:
        named = {role: name for role, name in msgspec.structs.asdict(self).items() if name}
        code = language.file_code.lower()
        return msgspec.structs.replace(self, **{role: name.replace("{language}", code) for role, name in named.items()})


class Source(_Part, frozen=True):
    """A data set on the Hugging Face Hub at a commit, a tar archive with its hash, or files with a hash each."""

    hub: str = ""
    revision: Annotated[str, Meta(pattern="^[0-9a-f]{40}$")] = ""
    archive: str = ""
    sha256: Sha256 = ""
    url: str = ""
    # By the file's name, less the folders that all files share.
    hashes: dict[str, Sha256] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if sum(map(all, [(self.hub, self.revision), (self.archive, self.sha256), (self.url, self.hashes)])) != 1:
            raise ValueError("Give hub and revision, or archive and sha256, or url and hashes")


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
    # The language of each column, where the board does not have every code as it is.
    columns: dict[str, str] = field(default_factory=dict)


class PublishedSystem(_Part, frozen=True):
    name: str
    # By metric, and then by language, group or "mean".
    scores: dict[str, dict[str, float]]
    setting: str = ""


class Published(_Part, frozen=True):
    source: str
    systems: tuple[PublishedSystem, ...]
    # How its protocol and its mean differ from ours.
    note: str = ""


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
    quoting: Quoting = "strict"
    skip_empty: bool = False
    parallel: bool = False
    scored_by: Literal["words", "tokens"] = "words"
    # Empty for all that the shape has.
    metrics: tuple[str, ...] = ()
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
    published: tuple[Published, ...] = ()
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
    def code_by_key(self) -> dict[str, str]:
        """By the key of each name that a row may give its language."""
        return {language_key(name): one.code for one in self.languages for name in (one.file_code, one.code)}

    @cached_property
    def columns_by_code(self) -> dict[str, Columns]:
        return {code: self.columns.of(language) for code, language in self.by_code.items()}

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

    def file_names(self, pattern: str, language: str, split: str) -> list[str]:
        """The usual one first."""
        of_the_language = pattern.replace("{language}", self.by_code[language].file_code)
        return [of_the_language.replace("{split}", name) for name in self.split_names(split)]

    def splits_of(self, language: str) -> list[str]:
        """Those with labels."""
        return [split for split in ("train", "validation", "test") if split not in self.by_code[language].lacks]

    @property
    def short_files(self) -> str:
        """The pattern without the folders that all files share, as `download` lays them out."""
        return re.sub(r"^([^{}/]*/)+", "", self.files)


def by_spelling(labels: tuple[Label, ...]) -> dict[str, str]:
    """Each label's name, by the key of each way to write it."""
    return {label_key(spelling): label.name for label in labels for spelling in (label.name, *label.spellings)}
