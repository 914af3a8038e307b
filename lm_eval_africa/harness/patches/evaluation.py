"""Wraps `evaluator.evaluate`, the one place where the model and the tasks meet."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from typing import Any

from lm_eval import evaluator
from lm_eval.api.model import CachingLM

from lm_eval_africa.documents import Document, digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness import summary
from lm_eval_africa.harness.answering.answering import Answering
from lm_eval_africa.harness.backends import other_tasks
from lm_eval_africa.harness.backends.models import DocumentModel
from lm_eval_africa.harness.backends.routing import routed
from lm_eval_africa.harness.backends.view import view
from lm_eval_africa.harness.hook import require_on
from lm_eval_africa.harness.patches import hiding
from lm_eval_africa.harness.session import Session, cache_name
from lm_eval_africa.harness.tasks import samples
from lm_eval_africa.harness.tasks.error_bars import add_error_bars
from lm_eval_africa.harness.tasks.selection import Selection
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.identity.fingerprints import staying_itself


def evaluate(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(original).bind(*args, **kwargs)
    call.apply_defaults()
    given = call.arguments
    loaded = given["task_dict"]
    groups, tasks = (
        (loaded.get("groups", {}), loaded["tasks"]) if "tasks" in loaded else evaluator._handle_back_comp(loaded)
    )
    members = {name: [task.task_name for task in group.get_all_tasks()] for name, group in groups.items()}
    selection = Selection(tasks=dict(tasks), groups=members)
    ours = selection.ours
    is_fast_for_all = any(other_tasks.asks_for_it(task) for task in tasks.values())
    if not (ours or is_fast_for_all):
        return original(*args, **kwargs)
    require_on()
    is_cached = isinstance(given["lm"], CachingLM)
    lm = given["lm"].lm if is_cached else given["lm"]
    session = Session.current() or Session()
    if is_fast_for_all and len(ours) < len(tasks):
        original = other_tasks.on_the_fast_path(original, lm)
    if not ours:
        return original(**given)
    if is_cached:
        session.use_cache = session.use_cache or cache_name(given["lm"].cache_db)
    selection.check(session.model_args, all(task.predict_only for task in ours.values()))
    given["samples"] = selection.samples_by_task(given["samples"])
    generation = [task.config.generation_kwargs for task in tasks.values()]
    with hiding.from_logs_and_errors(vars(lm), session.model_args, generation) as scrub:
        results = _run(original, given, lm, ours, session)
    if results is not None:
        add_error_bars(results, ours, groups)
        for name, task in ours.items():
            samples.finish(results.get("samples", {}).get(name, []), task, session.only_saves_samples)
        summary.note(results, ours.values())
        hiding.from_tasks(results, scrub)
    return results


def _run(
    original: Callable[..., Any], given: dict[str, Any], lm: Any, tasks: Mapping[str, AfricaTask], session: Session
) -> Any:
    system = session.meet(lm).system
    with ExitStack() as stack:
        if session.backend_name is None:
            stack.enter_context(staying_itself(lm))
        if isinstance(lm, DocumentModel):
            lm.meet(list(tasks.values()), given)
        model = view(lm, given["apply_chat_template"], session.model_args)
        answering = Answering(lm, model, tasks, session)
        for task in tasks.values():
            scored = _scored(task, given["limit"], (given["samples"] or {}).get(task.task_name), lm.world_size)
            task.bind(
                system,
                model,
                answering.backend.as_done,
                scored,
                given["system_instruction"],
                bool(given["fewshot_as_multiturn"]),
            )
        run_key = digest([type(lm).__name__, {name: task.protocol for name, task in tasks.items()}])
        if store := session.open_store(lm, run_key):
            answering.use(stack.enter_context(closing(store)))
        with routed(given["lm"], tasks, answering.answer):
            return original(**given)


def _scored(task: AfricaTask, limit: float | None, places: list[int] | None, processes: int) -> list[Document]:
    documents = task.plan.scored(limit, places)
    if len(documents) < processes:
        # Every process sees this, so none is left waiting for another.
        raise UserError(
            f"{task.task_name}: {len(documents)} rows cannot be shared by {processes} processes. Use fewer."
        )
    return documents
