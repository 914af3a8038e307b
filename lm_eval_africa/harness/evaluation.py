"""Round `evaluator.evaluate`, the one place where the model and the tasks meet."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lm_eval import evaluator
from lm_eval.api.model import CachingLM

from lm_eval_africa.documents import Document
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.error_bars import add_error_bars
from lm_eval_africa.harness.hook import require_on
from lm_eval_africa.harness.models import DocumentModel
from lm_eval_africa.harness.routing import backend_for, routed
from lm_eval_africa.harness.task import AfricaTask
from lm_eval_africa.harness.view import view
from lm_eval_africa.massive.answers import Annotation
from lm_eval_africa.prompting import options


def evaluate(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(original).bind(*args, **kwargs)
    call.apply_defaults()
    given = call.arguments
    loaded = given["task_dict"]
    groups, tasks = (
        (loaded.get("groups", {}), loaded["tasks"]) if "tasks" in loaded else evaluator._handle_back_comp(loaded)
    )
    ours = {name: task for name, task in tasks.items() if isinstance(task, AfricaTask)}
    if not ours:
        return original(*args, **kwargs)
    require_on()
    check_tasks(list(ours.values()), all(task.predict_only for task in ours.values()))
    lm = given["lm"].lm if isinstance(given["lm"], CachingLM) else given["lm"]
    if isinstance(lm, DocumentModel):
        lm.meet(list(ours.values()), given)
    model = view(lm, bool(given["apply_chat_template"]))
    backend = backend_for(lm, model, ours)
    for task in ours.values():
        scored = _scored(task, given["limit"], (given["samples"] or {}).get(task.task_name), lm.world_size)
        task.bind(model, scored, given["system_instruction"], bool(given["fewshot_as_multiturn"]))
    with routed(backend, ours):
        results = original(*args, **kwargs)
    if results is not None:
        add_error_bars(results, ours, groups)
        _finish_samples(results.get("samples", {}), ours)
    return results


def check_tasks(tasks: Sequence[AfricaTask], predict_only: bool) -> None:
    for task in tasks:
        options.check(task.given, [other.plan.spec for other in tasks if other.given == task.given])
        if not predict_only:
            task.plan.require_labels("Add --predict_only.")


def _scored(task: AfricaTask, limit: float | None, samples: list[int] | None, processes: int) -> list[Document]:
    total = len(task.eval_docs)
    if samples and not 0 <= min(samples) <= max(samples) < total:
        raise UserError(f"{task.task_name}: --samples takes numbers from 0 to {total - 1}.")
    if samples:
        # lm-eval scores them in rising order, and logs each under the number at its place in this list.
        samples[:] = sorted(set(samples))
    documents = [row for _, row in task.doc_iterator(limit=evaluator.get_sample_size(task, limit), samples=samples)]
    if len(documents) < processes:
        # Every process sees this, so none is left waiting for another.
        raise UserError(
            f"{task.task_name}: {len(documents)} rows cannot be shared by {processes} processes. Use fewer."
        )
    return documents


def _finish_samples(samples: Mapping[str, list[dict[str, Any]]], tasks: Mapping[str, AfricaTask]) -> None:
    for name, task in tasks.items():
        for sample in samples.get(name, []):
            predicted = task.prediction(sample["filtered_resps"])
            sample["prediction"] = predicted._asdict() if isinstance(predicted, Annotation) else predicted
        # In one order for any number of processes.
        samples.get(name, []).sort(key=lambda sample: sample["doc_id"])
