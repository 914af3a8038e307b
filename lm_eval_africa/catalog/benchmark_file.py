"""From a benchmark's YAML file, in the short forms that people write, to a checked `Benchmark`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import astuple

from lm_eval_africa.catalog.benchmark import Benchmark, Without, shipped
from lm_eval_africa.catalog.tasks import families_of
from lm_eval_africa.documents import SAMPLE, label_key
from lm_eval_africa.errors import unknown
from lm_eval_africa.files.yaml_file import QuickTextLoader, TextLoader, YamlFile, lower_keys

_SLOTS_KEYS = ("intents", "slots", "scored_by")
_COMMON_KEYS = [key for key in Benchmark.__struct_encode_fields__ if key not in ("path", *_SLOTS_KEYS)]
_KEYS = {"classification": _COMMON_KEYS, "slots": [*_COMMON_KEYS, *_SLOTS_KEYS]}
_COLUMNS = {
    "classification": ("text", "label", "headline", "original", "id", "language", "split"),
    "slots": ("text", "intent", "spans", "original", "id", "language", "split"),
}
_HINTS = {
    "benchmark": "one_word",
    "files": '"data/{language}/{split}.tsv"',
    "languages": "[zul, xho]` or `languages: {zul: {name: Zulu, lacks: [validation], not_shots: [4, 9]}}",
    "quoting": "strict`, `loose` or `none",
    "source": "{url: https://…, hashes: {zul/test.tsv: 64 lower-case hex digits}}",
    "columns": "{text: body, label: desk}",
    "labels": "{crime: theft, sports: {definition: games, spellings: [sport]}}",
    "slots": "[amount, person]",
    "groups": "{nguni: [zul, xho]}",
    "metrics": "[acc, weighted_f1]",
}


def read_benchmark(path: Path) -> Benchmark:
    file = YamlFile(path, QuickTextLoader if path.parent == shipped("task_configs") else TextLoader)
    benchmark = file.convert(_in_full(file) | {"path": str(path)}, Benchmark, _HINTS)
    for check in (_file_faults, _language_faults, _label_faults, _metric_faults):
        for key, fault in check(benchmark):
            raise file.error(key if key in file.content else "intents", fault)
    return benchmark


def _in_full(file: YamlFile) -> dict[str, Any]:
    content = {key: value for key, value in file.content.items() if value != ""}
    if "license" in content:
        content["licence"] = content.pop("license")
    shape = content["shape"] = str(content.get("shape", "")).lower()
    if shape not in _KEYS:
        raise file.error("shape", f"Write `shape: {'` or `shape: '.join(_KEYS)}`.")
    file.check_keys(content, _KEYS[shape], f"key of a {shape} benchmark")
    if "intents" in content:
        content["labels"] = content.pop("intents")
    for key, name, short in (
        ("languages", "code", "name"),
        ("labels", "name", "definition"),
        ("slots", "name", "definition"),
    ):
        if key in content:
            _check_commas(file, key, content[key])
            content[key] = _entries(content[key], name, short)
    if isinstance(content.setdefault("columns", {}), dict):
        content["columns"] = _columns(file, content["columns"], shape)
    return content


def _check_commas(file: YamlFile, key: str, given: Any) -> None:
    """In `{crime: theft, murder}`, YAML takes "murder" for a key."""
    if isinstance(given, dict) and any(given.values()):
        for name, value in given.items():
            if not value and not file.line_of(name):
                raise file.error(
                    key, f"'{name}' follows a comma. If it is part of the text before it, put that in quotes."
                )


def _entries(given: Any, name: str, short: str) -> Any:
    """From a list of names, or a map from each name to its `short` field or to its fields."""
    if isinstance(given, str):
        given = [part.strip() for part in given.split(",")]
    if isinstance(given, dict):
        given = [{key: value} for key, value in given.items()]
    entries = []
    for entry in given:
        if isinstance(entry, dict) and len(entry) == 1:
            [(key, value)] = entry.items()
            entries.append({name: key} | (value if isinstance(value, dict) else {short: value}))
        else:
            entries.append({name: entry} if isinstance(entry, str) else entry)
    return entries


def _columns(file: YamlFile, given: dict[str, Any], shape: str) -> dict[str, Any]:
    columns = lower_keys(given)
    file.check_keys(columns, _COLUMNS[shape], "key under columns")
    if shape == "slots":
        columns.setdefault("spans", "spans")
        columns["label"] = columns.pop("intent", "intent")
    return {role: name.strip().lower() if isinstance(name, str) else name for role, name in columns.items()}


def _file_faults(benchmark: Benchmark) -> Iterator[tuple[str, str]]:
    for name in re.findall(r"\{([^{}]*)\}", benchmark.files):
        if name not in ("language", "split"):
            yield "files", unknown("placeholder", name, ["language", "split"])
    for name in re.findall(r"\{([^{}]*)\}", " ".join(filter(None, astuple(benchmark.columns)))):
        if name != "language":
            yield "columns", unknown("placeholder", name, ["language"])
    tells_languages_apart = "{language}" in benchmark.files + benchmark.columns.text or benchmark.columns.language
    if len(benchmark.codes) > 1 and not tells_languages_apart:
        yield "files", "Put {language} in it, or name the column of each row's language under columns."
    for column in _repeated([benchmark.columns.text, benchmark.columns.label, benchmark.columns.headline]):
        yield "columns", f"The column {column} is named twice. Give each its own."
    if benchmark.source and not (benchmark.labels and (benchmark.slots or benchmark.shape != "slots")):
        yield "source", "List the labels and any slots, so that a run need not download every file to find them."


def _language_faults(benchmark: Benchmark) -> Iterator[tuple[str, str]]:
    for name in _repeated([*benchmark.codes, *benchmark.groups, "all", SAMPLE]):
        yield "languages", f"'{name}' stands twice among the languages, the groups, 'all' and '{SAMPLE}'. Rename one."
    for name in _repeated(language.file_code for language in benchmark.languages):
        yield "languages", f"Two languages would read the files of '{name}'. Correct in_files."
    for name, given in benchmark.groups.items():
        for code in given.without if isinstance(given, Without) else given:
            if code not in benchmark.codes:
                yield "groups", unknown("language", code, benchmark.codes)
        if not benchmark.members[name]:
            yield "groups", f"The group {name} has no language. Remove it."


def _label_faults(benchmark: Benchmark) -> Iterator[tuple[str, str]]:
    for key, labels in ("labels", benchmark.labels), ("slots", benchmark.slots):
        for name in _repeated(spelling for label in labels for spelling in (label.name, *label.spellings)):
            yield key, f"'{name}' stands twice. Keep one."
    names = [label.name for label in benchmark.labels]
    for language in benchmark.languages:
        for name in language.labels:
            if name not in names:
                yield "languages", f"{language.code}: {unknown('label', name, names)} List it under labels too."


def _metric_faults(benchmark: Benchmark) -> Iterator[tuple[str, str]]:
    offered = [name for family in families_of(benchmark.replace(metrics=())) for name in family.scores]
    for name in benchmark.metrics:
        if name not in offered:
            yield "metrics", unknown("metric", name, offered)
    families = families_of(benchmark)
    for family in families:
        if not family.scores:
            yield "metrics", f"None of them is a metric of {family.task('*')}. Add intent_acc."
    if board := benchmark.afrobench:
        if not all(board.metric in family.scores for family in families):
            yield (
                "afrobench",
                f"Not all of the benchmark's tasks have the metric {board.metric}. Name one that they have.",
            )
        for code in board.columns.values():
            if code not in benchmark.codes:
                yield "afrobench", unknown("language", code, benchmark.codes)


def _repeated(names: Iterable[str]) -> list[str]:
    counts = Counter(label_key(name) for name in names if name)
    return [name for name, count in counts.items() if count > 1]
