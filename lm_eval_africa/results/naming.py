"""What to call each row of a table: the system's name, and all that tells the row from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from lm_eval_africa.documents import digest
from lm_eval_africa.prompting.signature import spelled
from lm_eval_africa.results.runs import Result, differing, name_of

T = TypeVar("T")
Row = Sequence[Result]

OF_SHOTS = frozenset({"sampler", "shot_language", "shot_words", "multiturn", "seed"})
# Settings that differ between any two models.
_OF_THE_MODEL = ("model", "fingerprint", "window", "special_tokens", "chat", "reasoning", "generation")
_AS_A_SETTING = {"apply_chat_template": "chat", "system_instruction": "system", "fewshot_as_multiturn": "multiturn"}
_OF_THE_INPUT = {"input", "max_words", "labels", "gold", "split"}
_LONGEST_MAP = 24


def labels(rows: Sequence[Row]) -> list[str]:
    """With the systems' whole names. No two are the same."""
    return told_apart(described(rows, {name_of(row): name_of(row) for row in rows}), rows)


def described(rows: Sequence[Row], names: Mapping[str, str], unsaid: Iterable[str] = ()) -> list[str]:
    """Each row's name from `names`, its shots, and the settings in which the rows differ, but for the `unsaid`."""
    heads = [_head(row) for row in rows]
    by_name = defaultdict(list)
    for head in heads:
        by_name[head.system_name].append(head)
    among_namesakes = {name: set(differing(namesakes)) for name, namesakes in by_name.items()}
    among_all = _varied_in_protocol(heads)
    # The shots' options are set whenever there are shots, so they tell nothing unless they vary among those runs.
    varied_with_shots = differing(head for head in heads if head.settings["shots"])
    silent = {"model", "fingerprint", "num_fewshot", *unsaid} | OF_SHOTS.difference(varied_with_shots)
    prompts = prompt_names(head.shared_settings["prompt"] for head in heads)
    samplings = {head.sampling for head in heads if head.is_prompted}

    found = []
    for row, head in zip(rows, heads, strict=True):
        setup = head.setup | {"prompt": prompts[head.shared_settings["prompt"]]}
        setup |= {name: briefly(value) for name, value in head.shared_values.items() if isinstance(value, dict)}
        varied = (among_namesakes[head.system_name] | among_all) - silent
        varied -= {_AS_A_SETTING.get(key, key) for _, keys in head.levels.values() for key in keys}
        if not head.is_prompted:
            varied -= head.shared_settings.keys() - _OF_THE_INPUT - {"version", "labels_hash", "window"}
        parts = [shots(row)] if head.is_prompted and "shots" not in silent else []
        parts += [f"{factor} {name}" for factor, (name, _) in head.levels.items()]
        parts += [_said(name, value) for name, value in setup.items() if name in varied and not _is_off(name, value)]
        if head.sampling and samplings != {head.sampling} and "generation" not in varied:
            parts.append(head.sampling)
        found.append(names[head.system_name] + (f" ({', '.join(parts)})" if parts else ""))
    return found


def _is_off(name: str, value: str) -> bool:
    """A model's argument may well be on where it is not given."""
    return value in ("false", "none") and not name.startswith("model_args.")


def _said(name: str, value: str) -> str:
    name = name.removeprefix("model_args.")
    return name if value == "true" else f"{name} {value}"


def told_apart(labels: Sequence[str], rows: Sequence[Row]) -> list[str]:
    return with_suffixes(labels, rows, _SUFFIXES)


def with_suffixes(labels: Sequence[str], items: Sequence[T], suffixes: Iterable[Callable[[T], str]]) -> list[str]:
    """Equal labels get the first of the suffixes in which their items differ."""
    for suffix in suffixes:
        seen = defaultdict(set)
        for label, item in zip(labels, items, strict=True):
            seen[label].add(suffix(item))
        pairs = zip(labels, items, strict=True)
        labels = [label + suffix(item) if len(seen[label]) > 1 else label for label, item in pairs]
    return list(labels)


def in_folder(results_file: Path) -> str:
    """That of --output_path, by its name alone, since a page may be published."""
    return f" in {results_file.resolve().parent.parent.name}"


def short_names(names: Iterable[str], chosen: Iterable[str] = ()) -> dict[str, str]:
    """As few of a path's last parts as tell it from the others. The names that a user has `chosen` stay whole."""
    whole = set(chosen)
    parts = {name: re.split(r"[/\\]", name.removeprefix("africa-baseline-").rstrip("/\\")) for name in names}

    def ending(name: str, count: int) -> str:
        return name if name in whole else "/".join(parts[name][-count:])

    def shortest(name: str) -> str:
        for count in range(1, len(parts[name]) + 1):
            if all(ending(name, count) != ending(other, count) for other in parts if other != name):
                return ending(name, count)
        return name

    return {name: shortest(name) or name for name in parts}


def prompt_names(prompts: Iterable[str]) -> dict[str, str]:
    """A prompt's hash matters only where two prompts have one name."""
    stems = {prompt: prompt.partition("#")[0] for prompt in prompts}
    counts = Counter(stems.values())
    return {prompt: stem if counts[stem] == 1 else prompt for prompt, stem in stems.items()}


def briefly(value: object) -> str:
    """Of a long map, its start and a hash."""
    if not isinstance(value, dict):
        return spelled(value)
    text = " ".join(f"{name}={briefly(item)}" for name, item in value.items()) or "none"
    return text if len(text) <= _LONGEST_MAP else f"{text[: _LONGEST_MAP - 6].rstrip()}… #{digest(value)[:4]}"


def bracketed(marks: Sequence[str]) -> str:
    """To follow a name or a title."""
    return f" [{', '.join(marks)}]" if marks else ""


def shots(results: Iterable[Result]) -> str:
    counts = sorted({result.settings["shots"] for result in results})
    return f"{counts[0]}-shot" if len(counts) == 1 else f"{counts[0]} to {counts[-1]} shots"


def _head(row: Row) -> Result:
    return next(result for result in row if result.system_name == name_of(row))


def _varied_in_protocol(heads: Sequence[Result]) -> set[str]:
    prompted = differing(head for head in heads if head.is_prompted)
    return {name for name in prompted if not name.startswith(_OF_THE_MODEL)} | _OF_THE_INPUT.intersection(
        differing(heads)
    )


_SUFFIXES: list[Callable[[Row], str]] = [
    lambda row: f" #{row[0].setup['fingerprint']}" if "fingerprint" in row[0].setup else "",
    lambda row: f", {max(result.rows for result in row):,} rows" if row[0].is_partial else "",
    lambda row: in_folder(row[0].path),
    lambda row: f", {row[0].path.name}",
]
