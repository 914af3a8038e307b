"""The task families in task_configs/, expanded over languages and groups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from lm_eval_africa.documents import SAMPLE
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.masakhanews import languages
from lm_eval_africa.massive import locales
from lm_eval_africa.metrics.aggregations import AGGREGATIONS, Aggregation

LANGUAGES: dict[str, Mapping[str, languages.Language | locales.Locale]] = {
    "masakhanews": languages.WITH_SAMPLE,
    "massive": locales.WITH_SAMPLE,
}
GROUPS = {"masakhanews": languages.GROUPS, "massive": locales.GROUPS}
TITLES = {"masakhanews": "MasakhaNEWS", "massive": "MASSIVE"}
# Metrics that describe the run and not the model's answers. They need a tokenizer or a server.
DIAGNOSTICS = ("truncated", "article_kept", "cut_off", "unknown_tokens")


def shipped(name: str) -> Path:
    """A folder that lies inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    config: dict[str, Any]

    @property
    def benchmark(self) -> str:
        return self.config["dataset_path"]

    @property
    def ranks(self) -> bool:
        return self.config["output_type"] == "multiple_choice"

    @property
    def aggregations(self) -> dict[str, Aggregation]:
        """By metric, the primary one first."""
        return {entry["metric"]: AGGREGATIONS[entry["aggregation"]] for entry in self.config["metric_list"]}

    @property
    def primary(self) -> str:
        return self.config["metric_list"][0]["metric"]

    def task(self, language: str) -> str:
        return self.config["task"].format(language=language)


@dataclass(frozen=True)
class Spec:
    """One task: a family in a language."""

    family: Family
    language: str

    @property
    def name(self) -> str:
        return self.family.task(self.language)

    @property
    def population(self) -> str:
        """Tasks of one population share their ids: an id names the same example in each."""
        parallel = self.family.benchmark == "massive" and self.language != SAMPLE
        return self.family.benchmark if parallel else f"{self.family.benchmark}/{self.language}"


@cache
def families() -> dict[str, Family]:
    paths = sorted(shipped("task_configs").glob("*.yaml"))
    return {path.stem: Family(path.stem, yaml.safe_load(path.read_text(encoding="utf-8"))) for path in paths}


@cache
def tasks() -> dict[str, Spec]:
    specs = [Spec(family, code) for family in families().values() for code in LANGUAGES[family.benchmark]]
    return {spec.name: spec for spec in specs}


@cache
def groups() -> dict[str, list[Spec]]:
    """Within a family, each group comes after those that it holds."""
    return {
        family.task(group): [Spec(family, code) for code in codes]
        for family in families().values()
        for group, codes in GROUPS[family.benchmark].items()
    }


def is_ours(name: object) -> bool:
    return isinstance(name, str) and (name in tasks() or name in groups())


def expand(names: Iterable[str]) -> list[Spec]:
    """The tasks that task and group names stand for, each once."""
    specs = []
    for name in names:
        if not is_ours(name):
            raise UserError(unknown("task", name, [*tasks(), *groups()]))
        specs += groups()[name] if name in groups() else [tasks()[name]]
    return list(dict.fromkeys(specs))


def split_names(names: str | Iterable[str]) -> list[str]:
    """Task names as lm-eval takes them: a list, commas, or both."""
    listed = [names] if isinstance(names, str) else names
    return [name.strip() for entry in listed for name in str(entry).split(",") if name.strip()]
