"""A benchmark's task families, from its shape's file in task_configs/shapes/, and their tasks."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self

import yaml

from lm_eval_africa.catalog.benchmark import Benchmark, Language, Variant, shipped
from lm_eval_africa.documents import SAMPLE
from lm_eval_africa.metrics.aggregations import AGGREGATIONS, Aggregation
from lm_eval_africa.metrics.resampling import Series

# Metrics that describe the run and not the model's answers. They need a tokenizer or a server.
DIAGNOSTICS = ("truncated", "article_kept", "cut_off", "unknown_tokens")
# Every task reports these, whichever metrics its benchmark chooses.
NOT_SCORES = (*DIAGNOSTICS, "invalid")


@dataclass(frozen=True)
class Family:
    """The tasks that differ only in their language. Those of two runs are equal if their names and shapes are."""

    # The tasks' name, with {language} in it.
    pattern: str
    shape: str
    benchmark: Benchmark = field(compare=False)
    # In lm-eval's keys.
    config: dict[str, Any] = field(compare=False)
    # The options whose default differs in this family.
    defaults: dict[str, Any] = field(compare=False)

    @property
    def name(self) -> str:
        return self.pattern.replace("_{language}", "")

    @property
    def ranks(self) -> bool:
        return self.config["output_type"] == "multiple_choice"

    @property
    def writes_slots(self) -> bool:
        return self.shape == "slots" and not self.ranks

    @property
    def aggregations(self) -> dict[str, Aggregation]:
        """By metric, the primary one first."""
        return {entry["metric"]: AGGREGATIONS[entry["aggregation"]] for entry in self.config["metric_list"]}

    @property
    def scores(self) -> list[str]:
        """The metrics that say how good the answers are."""
        return [entry["metric"] for entry in self.config["metric_list"] if entry["metric"] not in NOT_SCORES]

    @property
    def primary(self) -> str:
        return self.scores[0]

    def task(self, language: str) -> str:
        return self.pattern.replace("{language}", language)

    @cached_property
    def tasks(self) -> "dict[str, Spec]":
        return {self.task(code): Spec(self, code) for code in self.benchmark.by_code}

    @cached_property
    def groups(self) -> "dict[str, list[Spec]]":
        """The smallest first."""
        members = self.benchmark.members
        return {self.task(group): [Spec(self, code) for code in codes] for group, codes in members.items()}


@dataclass(frozen=True)
class Spec:
    """One task: a family in a language."""

    family: Family
    language: str

    @cached_property
    def name(self) -> str:
        return self.family.task(self.language)

    @property
    def benchmark(self) -> Benchmark:
        return self.family.benchmark

    @property
    def entry(self) -> Language:
        """What the benchmark's file says of this language."""
        return self.benchmark.by_code[self.language]

    @property
    def population(self) -> str:
        """Tasks of one population share their ids: an id names the same example in each."""
        if self.benchmark.parallel and self.language != SAMPLE:
            return self.benchmark.name
        return f"{self.benchmark.name}/{self.language}"

    @property
    def config(self) -> dict[str, Any]:
        """As lm-eval lists it."""
        names = {"task": self.name, "dataset_path": self.benchmark.name, "dataset_name": self.language}
        return self.family.config | names | {"test_split": "test", "fewshot_split": self.entry.learning_split}

    def series(self, metric: str, values: dict[str, Any]) -> Series:
        """From each example's value, by its id."""
        return Series.of(self.population, values, self.family.aggregations[metric])

    def with_benchmark(self, benchmark: Benchmark) -> Self:
        return replace(self, family=replace(self.family, benchmark=benchmark))


@cache
def _shapes_families(shape: str) -> list[dict[str, Any]]:
    text = (shipped("task_configs") / "shapes" / f"{shape}.yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def families_of(benchmark: Benchmark) -> list[Family]:
    """The shape's own, and then the benchmark's variants."""
    configs = _shapes_families(benchmark.shape)
    families = [_family(benchmark, config, config["task"], Variant()) for config in configs]
    writing = next(config for config in configs if config["output_type"] == "generate_until")
    for name, variant in benchmark.variants.items():
        families.append(_family(benchmark, writing, f"{writing['task']}_{name}", variant))
    return families


def _family(benchmark: Benchmark, of_the_shape: dict[str, Any], pattern: str, variant: Variant) -> Family:
    config = deepcopy(of_the_shape)
    own_prompt = benchmark.ranking_prompt if config["output_type"] == "multiple_choice" else variant.prompt
    config["doc_to_text"] = own_prompt or benchmark.prompt or config["doc_to_text"]
    if benchmark.version is not None:
        config["metadata"]["version"] = benchmark.version
    if benchmark.scored_by != "tokens":
        config["metric_list"] = [entry for entry in config["metric_list"] if entry["metric"] != "slot_token_f1"]
    if benchmark.metrics:
        entries = {entry["metric"]: entry for entry in config["metric_list"]}
        chosen = dict.fromkeys([*benchmark.metrics, *(name for name in entries if name in NOT_SCORES)])
        config["metric_list"] = [entries[name] for name in chosen if name in entries]
    return Family(pattern.replace("{benchmark}", benchmark.name), benchmark.shape, benchmark, config, variant.options)
