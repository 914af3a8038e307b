"""The options under `metadata["africa"]`: their values, and the tasks that each applies to."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec

from lm_eval_africa.catalog.tasks import Family, Spec
from lm_eval_africa.errors import UserError, unknown


class Options(msgspec.Struct, frozen=True):
    data_dir: str | None = None
    split: Literal["test", "validation", "heldout"] = "test"
    prompt: str = "default"
    sampler: Literal["balanced", "random", "nearest", "paper"] = "balanced"
    shot_language: str | None = None
    input: Literal["headline_text", "headline", "text"] = "headline_text"
    max_words: Annotated[int, msgspec.Meta(ge=1)] | None = None
    shot_words: Annotated[int, msgspec.Meta(ge=0)] = 60
    labels: Literal["language", "all"] = "language"
    label_words: dict[str, str] | None = None
    calibrate: bool = False
    format: Literal["spans", "brackets", "tags"] = "spans"
    gold: Literal["annotated", "official"] = "annotated"
    constrain: bool = False
    fast: bool | Literal["all"] = True
    name: str | None = None
    # From a language's code to options for it alone.
    by_language: dict[str, dict[str, Any]] | None = None


OPTION_TYPES = {field.name: field.type for field in msgspec.structs.fields(Options)}

_OF_THE_WHOLE_RUN = ("by_language", "name", "fast", "split")
_EXAMPLE = """--metadata '{"africa": {"split": "validation"}}'"""


class _Scope(NamedTuple):
    name: str
    holds: Callable[[Family], bool]


def _tags_characters(family: Family) -> bool:
    benchmark = family.benchmark
    has_characters = any(language.by_character for language in benchmark.languages)
    return family.writes_slots and benchmark.scored_by == "tokens" and has_characters


_CLASSIFICATION = _Scope("classification tasks", lambda family: family.shape == "classification")
_SCOPES = {
    "input": _Scope("tasks with a headline column", lambda family: bool(family.benchmark.columns.headline)),
    **dict.fromkeys(["max_words", "shot_words", "labels", "label_words"], _CLASSIFICATION),
    "format": _Scope("slot generation tasks", lambda family: family.writes_slots),
    "gold": _Scope("slot generation tasks whose benchmark tags characters", _tags_characters),
    "calibrate": _Scope("ranking tasks", lambda family: family.ranks),
    "constrain": _Scope("generation tasks", lambda family: not family.ranks),
}


def applies(name: str, family: Family) -> bool:
    return name not in _SCOPES or _SCOPES[name].holds(family)


def merged_metadata(*layers: object) -> dict[str, Any]:
    """lm-eval's metadata, in which a later layer wins option by option."""
    merged: dict[str, Any] = {}
    for layer in layers:
        if not isinstance(layer, Mapping):
            continue
        earlier, later = merged.get("africa"), layer.get("africa")
        merged |= layer
        if isinstance(earlier, Mapping) and isinstance(later, Mapping):
            merged["africa"] = merged_options(earlier, later)
    return merged


def merged_options(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """The later wins, and under by_language too only option by option."""
    merged = {**earlier, **later}
    first, second = earlier.get("by_language"), later.get("by_language")
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        both = {code: [first[code], second[code]] for code in first.keys() & second.keys()}
        joined = {
            code: {**a, **b} for code, (a, b) in both.items() if isinstance(a, Mapping) and isinstance(b, Mapping)
        }
        merged["by_language"] = {**first, **second, **joined}
    return merged


def is_fast_for_all(metadata: Mapping[str, Any] | None) -> bool:
    """The one option that counts in a run with none of our tasks."""
    options = (metadata or {}).get("africa")
    return isinstance(options, Mapping) and _value("fast", options.get("fast", True)) == "all"


def check_placement(metadata: Mapping[str, Any], model_args: Mapping[str, Any], beside_others: bool = False) -> None:
    """Refuse options that stand outside `africa`, where they would be ignored.

    lm-eval merges the model's arguments into the metadata. Other tasks may take metadata with an option's name.
    """
    for key, value in metadata.items():
        word = str(key).strip().lower()
        if key == "africa" or (key in model_args and model_args[key] == value):
            continue
        if difflib.get_close_matches(word.partition(".")[0], ["africa", "lm_eval_africa"], cutoff=0.8):
            raise UserError(f'The metadata has the key {key!r}. Options go under "africa", as in {_EXAMPLE}.')
        if word in OPTION_TYPES and not (beside_others and "africa" in metadata):
            otherwise = ' If it is meant for another task, add "africa": {}.' if beside_others else ""
            raise UserError(f'The option {word} must stand under "africa", as in {_EXAMPLE}.{otherwise}')


def check(given: object, specs: Sequence[Spec]) -> None:
    """Refuse options that are wrong, or that would do nothing to any of these tasks."""
    options = _parse(given)
    for name in options:
        if not any(applies(name, spec.family) for spec in specs):
            raise UserError(f"The option '{name}' applies to {_SCOPES[name].name}, and none is selected. Remove it.")
    # One map may serve several runs, so its languages need not be among this one's tasks.
    for code, own in (options.get("by_language") or {}).items():
        having = [spec for spec in specs if code in spec.benchmark.by_code]
        if not having:
            codes = [code for spec in specs for code in spec.benchmark.codes]
            raise UserError(f"by_language: {unknown('language', code, codes)}")
        check(own, having)


def options_for(spec: Spec, given: object, is_for_all_languages: bool = False) -> Options:
    family, benchmark = spec.family, spec.benchmark
    defaults: dict[str, Any] = {} if benchmark.columns.headline else {"input": "text"}
    chosen = _parse(family.defaults) | _parse(given)
    if not is_for_all_languages:
        chosen |= (chosen.get("by_language") or {}).get(spec.language, {})
    options = Options(**(defaults | {name: value for name, value in chosen.items() if applies(name, family)}))
    if options.sampler == "paper" and benchmark.paper_seed is None:
        raise UserError(f"{benchmark.shown_name} has no paper's sets of shots. Choose another sampler for {spec.name}.")
    if options.split == "heldout" and "heldout" not in benchmark.splits:
        raise UserError(f"{benchmark.shown_name} has no split heldout. Use test or validation for {spec.name}.")
    if options.shot_language not in (None, *benchmark.codes):
        raise UserError(f"{spec.name}: {unknown('shot_language', options.shot_language, benchmark.codes)}")
    return options


def _parse(given: object) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise UserError(f"Options must be a map, as in {_EXAMPLE}.")
    return {name: _value(name, value) for name, value in given.items()}


def _value(name: str, value: object) -> Any:
    if name not in OPTION_TYPES:
        raise UserError(unknown("option", name, OPTION_TYPES))
    kind = OPTION_TYPES[name]
    if get_origin(kind) is Literal and value not in get_args(kind):
        raise UserError(unknown(f"value of the option {name}:", value, get_args(kind)))
    # A checkpoint may well be called 500.
    is_text = isinstance(value, PurePath) or (name == "name" and type(value) in (int, float))
    if name == "fast":
        # msgspec would hold any text against "all", and not read "false".
        kind = Literal["all"] if value == "all" else bool
    try:
        parsed = msgspec.convert(str(value) if is_text else value, kind, strict=False)
    except msgspec.ValidationError as error:
        fix = "Use true, false or all" if name == "fast" else error
        raise UserError(f"The option {name} cannot be {value!r}. {fix}.") from None
    if name == "by_language" and parsed:
        return {code.strip(): _of_one_language(code, own) for code, own in sorted(parsed.items())}
    return _label_words(parsed) if name == "label_words" and parsed else parsed


def _of_one_language(code: str, given: dict[str, Any]) -> dict[str, Any]:
    for name in given.keys() & set(_OF_THE_WHOLE_RUN):
        raise UserError(f"by_language: {name} holds for the whole run. Move it out of {code}.")
    return _parse(given)


def _label_words(words: dict[str, str]) -> dict[str, str]:
    for label, word in words.items():
        if not word.strip() or "\n" in word:
            raise UserError(f"label_words: the word for {label} must be one line of text.")
    return {label: word.strip() for label, word in sorted(words.items())}
