"""Wraps lm-eval's TaskManager, and adds our tasks and groups to its index."""

import logging
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import lm_eval.tasks
from lm_eval.tasks._index import Kind, TaskIndex

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.catalog.tasks import DIAGNOSTICS, Family
from lm_eval_africa.harness.hook import is_on

logger = logging.getLogger("lm_eval.africa")


def initialize(original: Callable[..., None], manager: Any, *args: Any, **kwargs: Any) -> None:
    original(manager, *args, **kwargs)
    if not is_on():
        return
    catalog = manager._factory.africa_catalog = Catalog.including(manager.include_path)
    for fault in catalog.faults.values():
        _warn_once(f"This benchmark is left out. {fault}")
    ours: dict[str, Any] = {}
    for family in catalog.families.values():
        for config in [*(spec.config for spec in family.tasks.values()), *_group_configs(family)]:
            TaskIndex.process_cfg(config, None, ours)
    index, lm_evals = manager._index, Path(lm_eval.tasks.__file__).parent
    for name, entry in ours.items():
        # A task under --include_path wins over ours.
        if name not in index or lm_evals in (index[name].yaml_path or Path()).parents:
            index[name] = entry
    manager._all_tasks = sorted(index)
    manager._all_groups = sorted(name for name in index if index[name].kind is Kind.GROUP)
    manager._all_subtasks = sorted(name for name in index if index[name].kind in (Kind.TASK, Kind.PY_TASK))


def catalog_of(factory: Any) -> Catalog:
    """Empty for a task manager that was made while the plugin was off."""
    return getattr(factory, "africa_catalog", None) or Catalog([])


def manager_for(specs: list[Any], include_path: Any, metadata: dict[str, Any] | None) -> Any:
    """A task manager without lm-eval's own 14,000 tasks, which take ten seconds to index. None if they are needed."""
    catalog = Catalog.including(include_path)
    catalog.check_not_broken(specs)
    if not all(spec in catalog for spec in specs):
        return None
    manager = lm_eval.tasks.TaskManager(include_path=include_path, include_defaults=False, metadata=metadata)
    # A user's group with one of our names may hold any task.
    entries = [manager.task_index.get(name) for name in catalog.groups]
    return None if any(entry is None or entry.yaml_path for entry in entries) else manager


def _group_configs(family: Family) -> Iterator[dict[str, Any]]:
    """lm-eval refuses two groups that share a task, so a group holds the widest of the narrower ones inside it."""
    metrics = [{"metric": name, "weight_by_size": False} for name in family.aggregations if name not in DIAGNOSTICS]
    narrower: dict[str, set[str]] = {}
    for name, specs in family.groups.items():
        inner, left = [], {spec.name for spec in specs}
        for other, tasks in reversed(narrower.items()):
            if tasks <= left:
                inner.append(other)
                left -= tasks
        yield {
            "group": name,
            "task": inner + [spec.name for spec in specs if spec.name in left],
            "aggregate_metric_list": metrics,
            "metadata": {"version": family.config["metadata"]["version"]},
        }
        narrower[name] = {spec.name for spec in specs}


@cache
def _warn_once(message: str) -> None:
    logger.warning(message)
