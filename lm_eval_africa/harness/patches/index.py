"""Our tasks and groups as entries of lm-eval's index."""

from typing import Any

from lm_eval.tasks._index import TaskIndex

from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.prompting import catalog


def entries() -> dict[str, Any]:
    index: dict[str, Any] = {}
    for name, spec in catalog.tasks().items():
        config = spec.family.config | {"task": name, "dataset_name": spec.language, "class": AfricaTask}
        TaskIndex.process_cfg(config, None, index)
    narrower: dict[catalog.Family, str] = {}
    for name, specs in catalog.groups().items():
        family = specs[0].family
        # lm-eval refuses two groups that share a task, so each holds the narrower one.
        inner = [narrower[family]] if family in narrower else []
        held = catalog.expand(inner)
        config = {
            "group": name,
            "task": inner + [spec.name for spec in specs if spec not in held],
            "aggregate_metric_list": [
                {"metric": metric, "weight_by_size": False}
                for metric in family.aggregations
                if metric not in catalog.DIAGNOSTICS
            ],
            "metadata": {"version": family.config["metadata"]["version"]},
        }
        TaskIndex.process_cfg(config, None, index)
        narrower[family] = name
    return index
