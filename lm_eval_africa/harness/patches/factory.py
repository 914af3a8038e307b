"""Wraps lm-eval's TaskFactory, so that a task of ours is built alike however it is reached.

Options are merged one by one: a group's, then an inner group's, then the task's, then the command line's.
"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from lm_eval_africa.catalog.options import merged_metadata
from lm_eval_africa.harness.hook import require_on
from lm_eval_africa.harness.patches.index import catalog_of
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.tasks.task import AfricaTask

# The metadata of the groups that are being built, the outermost first. lm-eval hands none of it to their tasks.
_of_groups: ContextVar[tuple[Any, ...]] = ContextVar("of_groups", default=())


def load_config(original: Callable[..., Any], factory: Any, entry: Any, overrides: Any = None) -> dict[str, Any]:
    """lm-eval would let the command line's options replace all of a file's."""
    config = original(factory, entry, overrides)
    if "africa" in factory._meta:
        with patched(factory, _meta={}):
            own = original(factory, entry, overrides)["metadata"]
        config["metadata"] = merged_metadata(own, config["metadata"])
    return config


def build_group(
    original: Callable[..., Any], factory: Any, group_name: str, raw_cfg: Any, overrides: Any, registry: Any
) -> Any:
    token = _of_groups.set((*_of_groups.get(), raw_cfg.get("metadata"), (overrides or {}).get("metadata")))
    try:
        return original(factory, group_name, raw_cfg, overrides, registry)
    finally:
        _of_groups.reset(token)


def build_task(original: Callable[..., Any], factory: Any, entry: Any, overrides: Any) -> Any:
    return build_if_ours(factory, entry, overrides) or original(factory, entry, overrides)


def build_if_ours(factory: Any, entry: Any, overrides: Mapping[str, Any] | None) -> AfricaTask | None:
    """A user's file with one of our names is a task of its own if it brings data. Otherwise it adjusts ours."""
    spec = catalog_of(factory).tasks.get(entry.name)
    if spec is None:
        return None
    config = factory._load_full_config(entry, overrides)
    brings_data = "custom_dataset" in config or "class" in config or "dataset_path" in config
    is_our_entry = entry.yaml_path is None and entry.cfg == spec.config
    if brings_data and not is_our_entry:
        return None
    require_on()
    own = factory._load_full_config(entry)["metadata"]
    metadata = merged_metadata(*_of_groups.get(), own, config["metadata"])
    return AfricaTask(spec, config | {"task": entry.name, "metadata": metadata})
