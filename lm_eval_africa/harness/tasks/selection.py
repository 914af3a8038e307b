"""Finding our tasks among those that a run names, before the model loads, and checking what is asked of them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from lm_eval.api.group import Group
from lm_eval.api.task import Task
from lm_eval.tasks import _factory
from lm_eval.tasks._yaml_loader import load_yaml

from lm_eval_africa.catalog import options
from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.harness.patches.factory import build_if_ours
from lm_eval_africa.harness.patches.index import catalog_of
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.tasks.task import AfricaTask


@dataclass
class Selection:
    # What to hand to lm-eval: built already where it holds our tasks alone.
    items: list[Any] = field(default_factory=list)
    # By name. Those of others may be stand-ins.
    tasks: dict[str, Any] = field(default_factory=dict)
    # The names of each group's tasks.
    groups: dict[str, list[str]] = field(default_factory=dict)

    @property
    def ours(self) -> dict[str, AfricaTask]:
        return {name: task for name, task in self.tasks.items() if isinstance(task, AfricaTask)}

    def add(self, item: Any) -> list[Any]:
        """Note a task, a group or a tag's list, and give the tasks in it."""
        if not isinstance(item, Group | list):
            self.tasks[item.task_name] = item
            return [item]
        members = [task for child in item for task in self.add(child)]
        if isinstance(item, Group):
            self.groups[item.name] = [task.task_name for task in members]
        return members

    def check(self, model_args: Mapping[str, Any], predict_only: bool) -> None:
        tasks = list(self.ours.values())
        for task in tasks:
            options.check_placement(task.metadata, model_args, beside_others=len(tasks) < len(self.tasks))
            for name, value in task.given.items():
                options.check({name: value}, [other.plan.spec for other in tasks if name in other.given])
            if not predict_only:
                task.plan.require_labels("Add --predict_only.")

    def samples_by_task(self, samples: Any) -> Any:
        """--samples, with a group's numbers given to each of its tasks."""
        if not samples:
            return samples
        if not isinstance(samples, Mapping):
            raise UserError('--samples must be a map from task to row numbers, as in {"TASK": [0, 5]}.')
        found: dict[str, Any] = {}
        # The narrower a name, the later it has its say.
        for name in sorted(samples, key=lambda name: -len(self.groups.get(name, []))):
            found |= dict.fromkeys(self.groups.get(name, [name]), samples[name])
        strange = [name for name in found if name not in self.tasks]
        for name, task in self.ours.items():
            if name in found:
                found[name] = _row_numbers(task, found[name])
            elif strange:
                raise UserError(f"--samples: {unknown('task', strange[0], [*self.tasks, *self.groups])}")
        return found


def _row_numbers(task: AfricaTask, given: Any) -> list[int]:
    last = len(task.eval_docs) - 1
    is_list = isinstance(given, list | tuple | range) and len(given) > 0
    if not (is_list and all(number in range(last + 1) for number in given)):
        raise UserError(f"{task.task_name}: --samples takes a list of numbers from 0 to {last}.")
    # lm-eval scores them in rising order, and logs each under the number at its place in this list.
    return sorted(set(map(int, given)))


def select(manager: Any, specs: Sequence[Any], metadata: Mapping[str, Any]) -> Selection:
    """Builds our tasks alone. lm-eval builds the others later, after it has set its seeds."""
    selection = Selection()
    catalog = catalog_of(manager._factory)
    catalog.check_not_broken(specs)
    for spec in _widest(catalog, _without_wildcards(manager, catalog, specs)):
        if isinstance(spec, Task | Group):
            selection.items.append(spec)
            selection.add(spec)
            continue
        with _others_left_unbuilt(manager._factory), with_metadata(manager, metadata):
            built = manager._load_spec(_read_if_a_file(manager, spec))
        if all(isinstance(task, AfricaTask) for task in selection.add(built)):
            selection.items += built if isinstance(built, list) else [built]
        else:
            selection.items.append(spec)
    for task in selection.ours.values():
        task.take_metadata(metadata)
    return selection


@contextmanager
def with_metadata(manager: Any, metadata: Mapping[str, Any]) -> Iterator[None]:
    """lm-eval ignores `metadata` when it is given a task manager."""
    ours = {"africa": metadata["africa"]} if "africa" in metadata else {}
    with patched(manager._factory, _meta=options.merged_metadata(manager._factory._meta, ours)):
        yield


@contextmanager
def _others_left_unbuilt(factory: Any) -> Iterator[None]:
    def build(entry: Any, overrides: Any) -> Any:
        return build_if_ours(factory, entry, overrides) or SimpleNamespace(task_name=entry.name)

    def build_inline(config: dict[str, Any]) -> Any:
        return SimpleNamespace(task_name=config["task"])

    with patched(factory, _build_task=build), patched(_factory, ConfigurableTask=build_inline):
        yield


def _read_if_a_file(manager: Any, spec: Any) -> Any:
    """As on the command line. In Python, lm-eval would take a group's list of tasks for its name."""
    is_file = isinstance(spec, str) and spec not in manager.task_index and Path(spec).is_file()
    return load_yaml(Path(spec), resolve_func=True) if is_file else spec


def _without_wildcards(manager: Any, catalog: Catalog, specs: Sequence[Any]) -> list[Any]:
    """As on the command line. lm-eval's Python interface takes no wildcard."""
    expanded: list[Any] = []
    for spec in specs:
        matches = manager.match_tasks([spec]) if isinstance(spec, str) and set(spec) & set("*?[") else []
        expanded += matches if any(match in catalog for match in matches) else [spec]
    return expanded


def _widest(catalog: Catalog, specs: Sequence[Any]) -> list[Any]:
    """Leave out what a wider group of ours reports anyway: lm-eval would refuse the overlap."""
    held = {spec: set(catalog.expand([spec])) for spec in specs if spec in catalog}
    inner = {name for name, tasks in held.items() if any(tasks < others for others in held.values())}
    return [spec for spec in specs if not (spec in catalog and spec in inner)]
