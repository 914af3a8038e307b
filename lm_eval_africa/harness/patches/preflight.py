"""Wraps `simple_evaluate`: finds a user's mistakes, and which system is meant, before the model loads."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any

from lm_eval.tasks import TaskManager

from lm_eval_africa.catalog.options import is_fast_for_all
from lm_eval_africa.files.writing import check_folder
from lm_eval_africa.harness.patches import hiding
from lm_eval_africa.harness.patches.index import manager_for
from lm_eval_africa.harness.patches.saving import Saving, output_folder
from lm_eval_africa.harness.runner import as_map
from lm_eval_africa.harness.session import Session, own_copy
from lm_eval_africa.harness.tasks.selection import select, with_metadata
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.identity.arguments import SOURCES
from lm_eval_africa.identity.fingerprints import identify


def simple_evaluate(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    if not given.get("tasks"):
        return original(*args, **kwargs)
    specs = given["tasks"] if isinstance(given["tasks"], list | tuple) else [given["tasks"]]
    model_args, gen_kwargs = as_map(given.get("model_args")), as_map(given.get("gen_kwargs"))
    metadata = given.get("metadata") or {}
    named = [spec for spec in specs if not isinstance(spec, AfricaTask)]
    manager = given.get("task_manager") or manager_for(named, None, model_args | metadata)
    manager = given["task_manager"] = manager or TaskManager(metadata=model_args | metadata)
    selection = select(manager, specs, metadata)
    if not selection.ours:
        with with_metadata(manager, metadata if is_fast_for_all(metadata) else {}):
            return original(**given)

    selection.check(model_args, bool(given.get("predict_only")))
    given |= {"tasks": selection.items, "samples": selection.samples_by_task(given.get("samples"))}
    for task in selection.ours.values():
        task.check_shots(given.get("num_fewshot"), given.get("fewshot_random_seed"))
    tracker = given.get("evaluation_tracker")
    with hiding.from_logs_and_errors(model_args, gen_kwargs, metadata):
        session = Session.current() or _new_session(given, model_args, tracker)
        with session.entered(), with_metadata(manager, metadata):
            results = original(**given)
    if results is not None:
        hiding.from_run_settings(results["config"])
        if tracker is not None:
            assert session.identified is not None
            ranking = [name for name, task in selection.ours.items() if task.plan.spec.family.ranks]
            Saving.of(tracker).expect(results, session.identified.system, session.file_to_remove, ranking)
    return results


def _new_session(given: Mapping[str, Any], model_args: dict[str, Any], tracker: Any) -> Session:
    session = Session(model_args=own_copy(model_args), folder=output_folder(tracker), use_cache=given.get("use_cache"))
    session.only_saves_samples = tracker is not None and Saving.is_only_reader
    if session.folder:
        check_folder(session.folder)
    # In Python, `pretrained` may be a model that is loaded already.
    names_its_weights = all(isinstance(model_args.get(name) or "", str | PurePath) for name in SOURCES)
    if isinstance(given["model"], str) and names_its_weights:
        session.backend_name, session.identified = given["model"], identify(given["model"], model_args)
    return session
