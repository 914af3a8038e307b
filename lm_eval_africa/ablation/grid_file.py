"""Reading a grid file."""

import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import Meta

from lm_eval_africa.ablation.factors import PROMPTING, Factor, Level, read_factors, whole
from lm_eval_africa.catalog.names import split_names
from lm_eval_africa.catalog.options import merged_metadata
from lm_eval_africa.files.yaml_file import TypedLoader, YamlFile, lower_keys
from lm_eval_africa.harness.runner import as_map
from lm_eval_africa.identity.steps import in_step_order, step_of

MAX_CELLS = 10_000

_OWN_KEYS = ("grid", "models", "select_on", "race")
_MODEL_KEYS = ("model", "model_args", "batch_size", "max_batch_size", "device", "trust_remote_code", "gen_kwargs")
_HINTS = {
    "grid": "{num_fewshot: [0, 5], prompt: [default, question]}",
    "models": "{mine: {model: vllm, model_args: {pretrained: ./ckpt}}}",
    "model": "hf`. Several go under `models:",
    "batch_size": "8",
    "apply_chat_template": "false",
    "select_on": "validation",
    "race": "true",
    "limit": "40",
    "num_fewshot": "5",
}


class _Loader(TypedLoader):
    """The names of models and of levels stay as they are written, such as 1.10 or off."""

    def construct_document(self, node: yaml.Node) -> Any:
        sections = {str(key.value).lower(): value for key, value in _entries(node)}
        for named in [sections.get("models"), *(levels for _, levels in _entries(sections.get("grid")))]:
            for key, _ in _entries(named):
                key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_document(node)


def _entries(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(key, value) for key, value in pairs if key.value != "<<"]


class _Model(msgspec.Struct):
    """The keys of a model that lm-eval would take in any form, and then fail on or misread."""

    model: str = "hf"
    model_args: str | dict[Any, Any] | None = None
    gen_kwargs: str | dict[Any, Any] | None = None
    batch_size: int | Annotated[str, Meta(pattern=r"^(auto(:\d+)?|\d+)$")] = 1
    # Any text names a template, and so switches one on.
    apply_chat_template: bool | Annotated[str, Meta(pattern="(?i)^(?!(false|no|off|none|0)$)")] | None = None


class _Checked(_Model):
    """The keys that we read. lm-eval checks the others."""

    grid: Annotated[dict[Any, Any], Meta(min_length=1)] = {}
    models: Annotated[dict[Any, dict[str, Any]], Meta(min_length=1)] = {}
    # A setting that is chosen on test overstates its score.
    select_on: Literal["validation"] | None = None
    race: bool = False
    tasks: str | list[str] = ""
    include_path: str | list[str] | None = None
    limit: Annotated[float, Meta(gt=0)] | None = None
    num_fewshot: Annotated[int, Meta(ge=0)] | None = None


@dataclass(frozen=True)
class GridFile:
    path: Path
    # For each model, the keys of lm-eval's own --config file. Without `models` there is one, whose name is empty.
    models: dict[str, dict[str, Any]]
    factors: dict[str, Factor]
    selects: bool
    races: bool

    def combinations(self) -> list[dict[str, Level]]:
        each = product(*(factor.levels for factor in self.factors.values()))
        return [dict(zip(self.factors, levels, strict=True)) for levels in each]


def read_grid(path: Path, include_path: list[Path]) -> GridFile:
    file = YamlFile(path, _Loader)
    settings = {name: whole(value) for name, value in file.content.items()}
    checked = file.convert(settings, _Checked, _HINTS)
    if not (checked.grid or checked.models):
        raise file.error("grid", f"Give `grid`, `models` or both. Write it as in `grid: {_HINTS['grid']}`.")
    factors = read_factors(file, checked.grid)
    cells = math.prod(len(factor.levels) for factor in factors.values()) * max(1, len(checked.models))
    if cells > MAX_CELLS:
        raise file.error("grid", f"{cells:,} cells pass the limit of {MAX_CELLS:,}. Split the grid.")
    given = checked.include_path or []
    folders = [beside(path, folder) for folder in (given if isinstance(given, list) else [given])]
    settings = {name: value for name, value in settings.items() if name not in _OWN_KEYS}
    settings |= {"tasks": split_names(checked.tasks), "include_path": [*folders, *map(str, include_path)]}
    settings |= {"limit": whole(checked.limit), "num_fewshot": checked.num_fewshot}
    models = {str(name): _with_entry(file, settings, str(name), entry) for name, entry in checked.models.items()}
    order = in_step_order(models, lambda name: step_of(name, models[name]["model_args"]))
    models = {name: models[name] for name in order} or {"": settings}
    return GridFile(path, models, factors, checked.select_on is not None, checked.race)


def _with_entry(file: YamlFile, shared: dict[str, Any], name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """The entry wins over the top-level keys, and in a map key by key."""
    if not name.strip():
        raise file.error("models", "A model's name is empty. Give it one.")
    entry = lower_keys(entry)
    if "pretrained" in entry:
        raise file.error(name, f"{name}: pretrained goes under model_args, as in `model_args: {{pretrained: ./ckpt}}`.")
    file.check_keys(entry, [*_MODEL_KEYS, *PROMPTING], f"key of the model {name}")
    try:
        msgspec.convert(entry, _Model)
    except msgspec.ValidationError as error:
        raise file.error(name, f"{name}: {error}. Correct it.".replace("`$.", "`")) from None
    settings = shared | entry
    for key in "model_args", "gen_kwargs":
        settings[key] = as_map(shared.get(key)) | as_map(entry.get(key))
    settings["metadata"] = merged_metadata({"africa": {}}, as_map(shared.get("metadata")), {"africa": {"name": name}})
    return settings


def beside(grid_file: Path, name: object) -> str:
    """A path in a grid is looked for beside its file first."""
    path = grid_file.parent / str(name)
    return str(path if path.exists() else name)
