"""What to call each row of a table: the system's name, and all that tells the row from the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from lm_eval_africa.results.runs import Result, differing, name_of

Row = Sequence[Result]

# Settings that differ between any two models.
_OF_THE_MODEL = ("model", "fingerprint", "window", "special_tokens", "chat", "reasoning", "generation")
_OF_SHOTS = {"sampler", "shot_language", "shot_words", "multiturn", "seed"}
_AS_A_SETTING = {"apply_chat_template": "chat", "system_instruction": "system", "fewshot_as_multiturn": "multiturn"}
_OF_THE_INPUT = {"input", "max_words", "labels", "gold", "split"}


def labels(rows: Sequence[Row]) -> list[str]:
    """No two are the same."""
    heads = [_head(row) for row in rows]
    by_name = defaultdict(list)
    for head in heads:
        by_name[head.system_name].append(head)
    among_namesakes = {name: set(differing(namesakes)) for name, namesakes in by_name.items()}
    among_all = _varied_in_protocol(heads)
    # The shots' options are set whenever there are shots, so they tell nothing unless they vary among those runs.
    varied_with_shots = differing(head for head in heads if head.settings["shots"])
    silent = {"model", "fingerprint", "num_fewshot"} | _OF_SHOTS.difference(varied_with_shots)
    # A prompt's hash matters only where two prompts have one name.
    stems = Counter(prompt.partition("#")[0] for prompt in {head.shared_settings["prompt"] for head in heads})

    found = []
    for row, head in zip(rows, heads, strict=True):
        stem = head.shared_settings["prompt"].partition("#")[0]
        setup = head.setup | ({"prompt": stem} if stems[stem] == 1 else {})
        varied = (among_namesakes[head.system_name] | among_all) - silent
        varied -= {_AS_A_SETTING.get(key, key) for _, keys in head.levels.values() for key in keys}
        if not head.is_prompted:
            varied.discard("prompt")
        parts = [_shots(row)] if head.is_prompted else []
        parts += [f"{factor} {name}" for factor, (name, _) in head.levels.items()]
        parts += [f"{name} {value}" for name, value in setup.items() if name in varied]
        found.append(f"{head.system_name} ({', '.join(parts)})" if parts else head.system_name)
    for suffix in _SUFFIXES:
        found = _told_apart(found, rows, suffix)
    return found


def _head(row: Row) -> Result:
    return next(result for result in row if result.system_name == name_of(row))


def _varied_in_protocol(heads: Sequence[Result]) -> set[str]:
    prompted = differing(head for head in heads if head.is_prompted)
    return {name for name in prompted if not name.startswith(_OF_THE_MODEL)} | _OF_THE_INPUT.intersection(
        differing(heads)
    )


def _shots(row: Row) -> str:
    counts = sorted({result.settings["shots"] for result in row})
    return f"{counts[0]}-shot" if len(counts) == 1 else f"{counts[0]} to {counts[-1]} shots"


def _told_apart(labels: Sequence[str], rows: Sequence[Row], suffix: Callable[[Row], str]) -> list[str]:
    """Add the suffix to equal labels, where it differs between them."""
    suffixes = defaultdict(set)
    for label, row in zip(labels, rows, strict=True):
        suffixes[label].add(suffix(row))
    return [label + suffix(row) if len(suffixes[label]) > 1 else label for label, row in zip(labels, rows, strict=True)]


_SUFFIXES: list[Callable[[Row], str]] = [
    lambda row: f" #{row[0].setup['fingerprint']}" if "fingerprint" in row[0].setup else "",
    lambda row: f", {sum(result.rows for result in row):,} rows" if row[0].is_partial else "",
    lambda row: f" in {row[0].path.parent}",
    lambda row: f", {row[0].path.name}",
]
