"""A grid's factors, whose levels are plain values or named bundles of settings."""

from typing import Any, NamedTuple

from lm_eval_africa.catalog.options import OPTION_TYPES
from lm_eval_africa.files.yaml_file import YamlFile, lower_keys

# lm-eval's own keys that a level may set.
PROMPTING = ("apply_chat_template", "system_instruction", "fewshot_as_multiturn")
_COUNTS = ("num_fewshot", "seed")
_KEYS = [*OPTION_TYPES, *_COUNTS, *PROMPTING]
# The options whose value is itself a map.
_MAPS = ("label_words", "by_language")
# The other columns of cells.csv.
_TAKEN = ("task", "model", "shots", "metric", "value", "ci_low", "ci_high", "stderr", "rows", "status", "reason", "run")


class Level(NamedTuple):
    # What tables show.
    shown: Any
    settings: dict[str, Any]


class Factor(NamedTuple):
    levels: list[Level]
    is_named: bool

    @property
    def keys(self) -> list[str]:
        """Those that any of its levels sets."""
        return list(dict.fromkeys(key for level in self.levels for key in level.settings))


def read_factors(file: YamlFile, grid: dict[str, Any]) -> dict[str, Factor]:
    factors = {name: _factor(file, name, given) for name, given in lower_keys(grid).items()}
    set_by: dict[str, str] = {}
    for name, factor in factors.items():
        if not factor.levels:
            raise file.error(name, f"grid.{name} has no level. Give it one, or remove it.")
        if len({repr(level.shown) for level in factor.levels}) < len(factor.levels):
            raise file.error(name, f"grid.{name} has a level twice. Keep one.")
        for key in factor.keys:
            if set_by.setdefault(key, name) != name:
                raise file.error(name, f"grid.{set_by[key]} and grid.{name} both set {key}. Leave it to one of them.")
        for level in factor.levels:
            _check_level(file, name, level)
    return factors


def _factor(file: YamlFile, name: str, given: Any) -> Factor:
    if name in ("model", "models", "model_args"):
        raise file.error(name, "Models go under `models:`, beside grid, as in `models: {mine: {model_args: …}}`.")
    if name in ("race", "select_on", "tasks", "limit"):
        raise file.error(name, f"{name} stands beside grid, not under it. Take its indent away.")
    if name not in _KEYS and isinstance(given, list) and all(isinstance(level, dict) for level in given):
        raise file.error(name, f"Named levels are a map, as in `{name}: {{plain: {{}}, short: {{max_words: 40}}}}`.")
    if not _has_named_levels(name, given):
        file.check_keys([name], _KEYS, "grid key")
        values = map(whole, given if isinstance(given, list) else [given])
        return Factor([Level(value, {name: value}) for value in values], is_named=False)
    if name in _TAKEN:
        raise file.error(name, f"cells.csv has a column {name} already. Give the factor another name.")
    return Factor([Level(str(shown), _bundle(file, name, value)) for shown, value in given.items()], is_named=True)


def _has_named_levels(name: str, given: Any) -> bool:
    if not isinstance(given, dict) or name == "by_language":
        return False
    return name not in _MAPS or all(value is None or isinstance(value, dict) for value in given.values())


def _bundle(file: YamlFile, name: str, given: Any) -> dict[str, Any]:
    """Under an option's own name, a level may be just its value."""
    is_bundle = given is None or (isinstance(given, dict) and (name not in _MAPS or set(given) <= set(_KEYS)))
    if not is_bundle and name not in _KEYS:
        raise file.error(name, f"Each level of grid.{name} must be a map of options, as in `short: {{max_words: 40}}`.")
    settings = lower_keys(given or {}) if is_bundle else {name: given}
    file.check_keys(settings, [key for key in _KEYS if key != "seed" or name == "seed"], f"key in a level of {name}")
    return {key: whole(value) for key, value in settings.items()}


def _check_level(file: YamlFile, name: str, level: Level) -> None:
    for key, value in level.settings.items():
        if key in _COUNTS and not (type(value) is int and value >= 0):
            raise file.error(name, f"grid.{name}: {key} takes whole numbers, as in [1, 2, 3].")
        if key == "system_instruction" and not isinstance(value, str | None):
            raise file.error(name, f"grid.{name}: {key} takes a text, or null.")
        if key in PROMPTING and key != "system_instruction" and not isinstance(value, bool):
            raise file.error(name, f"grid.{name}: {key} takes true or false.")


def whole(value: Any) -> Any:
    """A script or a spreadsheet writes 2 as 2.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
