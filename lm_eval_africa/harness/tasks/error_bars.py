"""Standard errors for our tasks and for groups of them, where lm-eval has none or assumes independence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval_africa.catalog.tasks import DIAGNOSTICS
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.metrics.resampling import bootstrap, combine, point, stderr

# The name of every family's filter, which lm-eval puts after a metric's name.
FILTER = "none"


def add_error_bars(results: dict[str, Any], tasks: Mapping[str, AfricaTask], groups: Mapping[str, Any]) -> None:
    series = {
        (name, metric): task.plan.spec.series(metric, values)
        for name, task in tasks.items()
        for metric, values in task.values.items()
    }
    # Series on the same rows share their draws. Others do not, so that no task's error depends on its company.
    same_rows = defaultdict(list)
    for key, one in series.items():
        same_rows[one.population, one.ids].append(key)
    totals: dict[tuple[str, str], Any] = {}
    for keys in same_rows.values():
        totals.update(zip(keys, bootstrap([series[key] for key in keys]), strict=True))
    one_draw = len(same_rows) == len({population for population, _ in same_rows})

    def report(name: str, metric: str, members: Sequence[str], weights: Sequence[float] | None = None) -> None:
        chosen = [series[member, metric] for member in members]
        draws = [totals[member, metric] for member in members] if one_draw or len(chosen) == 1 else bootstrap(chosen)
        for table in ("results", "groups"):
            if name in results.get(table, {}):
                results[table][name][f"{metric},{FILTER}"] = point(chosen, weights)
                results[table][name][f"{metric}_stderr,{FILTER}"] = stderr(combine(chosen, draws, weights))

    for name, metric in series:
        report(name, metric, [name])
    our_groups = {name for task in tasks.values() for name in task.plan.spec.family.groups}
    for name, group in groups.items():
        members = [task.task_name for task in group.get_all_tasks()]
        by_size = {entry.metric: entry.weight_by_size for entry in group.aggregate_metric_list or []}
        if name in our_groups:
            by_size |= dict.fromkeys(DIAGNOSTICS, False)
        for metric, weighted in by_size.items():
            if members and all((member, metric) in series for member in members):
                report(
                    name,
                    metric,
                    members,
                    [len(series[member, metric].ids) for member in members] if weighted else None,
                )
