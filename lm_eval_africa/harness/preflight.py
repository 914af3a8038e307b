"""Round `simple_evaluate`: find a user's mistakes before the model loads, and keep secrets out of the results."""

import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lm_eval.api.group import Group
from lm_eval.tasks import TaskManager
from lm_eval.utils import simple_parse_args_string

from lm_eval_africa import secrets
from lm_eval_africa.files.writing import check_folder
from lm_eval_africa.harness.evaluation import check_tasks
from lm_eval_africa.harness.models import BaselineModel
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.task import AfricaTask
from lm_eval_africa.prompting import catalog


def simple_evaluate(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    names = [given["tasks"]] if isinstance(given.get("tasks"), str) else given.get("tasks") or []
    if not any(map(catalog.is_ours, names)):
        return original(*args, **kwargs)
    model_args = given.get("model_args") or {}
    model_args = simple_parse_args_string(model_args) if isinstance(model_args, str) else model_args
    metadata = given.get("metadata") or {}
    # lm-eval's own 14,000 tasks take ten seconds to index.
    manager = given.get("task_manager") or TaskManager(
        include_defaults=not all(map(catalog.is_ours, names)), metadata=model_args | metadata
    )
    # lm-eval ignores `metadata` when it is given a task manager.
    options = {"africa": metadata["africa"]} if "africa" in metadata else {}
    with patched(manager._factory, _meta=manager._factory._meta | options):
        loaded = [manager._load_spec(name) if catalog.is_ours(name) else name for name in _widest(names)]
    members = [task for item in loaded for task in (item.get_all_tasks() if isinstance(item, Group) else [item])]
    ours = [task for task in members if isinstance(task, AfricaTask)]
    check_tasks(ours, bool(given.get("predict_only")))
    for task in ours:
        task.set_fewshot_seed(given.get("fewshot_random_seed"))
        task.plan.shots(given.get("num_fewshot") or 0, task.seed)
    tracker = given.get("evaluation_tracker")
    if output := getattr(tracker, "output_path", None):
        check_folder(Path(output).parent if Path(output).suffix == ".json" else Path(output))
    with _logs_without(model_args):
        results = original(**given | {"tasks": loaded, "task_manager": manager})
    if tracker is not None and (given["model"] == "africa-baseline" or isinstance(given["model"], BaselineModel)):
        # lm-eval would give the run's folder a random name.
        name = "-".join(["africa-baseline", *map(str, model_args.values())])
        tracker.general_config_tracker.model_name = tracker.general_config_tracker.model_name_sanitized = name
    if results is not None:
        _hide_secrets(results, model_args)
    return results


def _widest(names: list[Any]) -> list[Any]:
    """Leave out what a wider group of ours reports anyway: lm-eval would refuse the overlap."""
    held = {name: set(catalog.expand([name])) for name in names if catalog.is_ours(name)}
    return [
        name for name in names if not (catalog.is_ours(name) and any(held[name] < other for other in held.values()))
    ]


@contextmanager
def _logs_without(model_args: Mapping[str, Any]) -> Iterator[None]:
    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = secrets.scrub(record.getMessage(), model_args), ()
        return True

    logger = logging.getLogger("lm_eval.evaluator")
    logger.addFilter(hide)
    try:
        yield
    finally:
        logger.removeFilter(hide)


def _hide_secrets(results: dict[str, Any], model_args: Mapping[str, Any]) -> None:
    written = results["config"]["model_args"]
    results["config"]["model_args"] = (
        secrets.scrub(written, model_args) if isinstance(written, str) else secrets.redact(written)
    )
    hidden = secrets.redact(model_args)
    for config in results["configs"].values():
        metadata = config.get("metadata") or {}
        metadata.update(
            {name: hidden[name] for name in metadata.keys() & model_args if metadata[name] == model_args[name]}
        )
