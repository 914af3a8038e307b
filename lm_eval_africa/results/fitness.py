"""Why a run may not be submitted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lm_eval_africa.errors import first_few
from lm_eval_africa.results.runs import Result, differing


def objections(results: Sequence[Result], needs_scores: bool = True) -> list[str]:
    """The reasons that hold for every format."""
    faults = {
        "only some rows were scored (--limit or --samples)": [r for r in results if r.is_partial],
        "sample tasks are a smoke test": [r for r in results if r.is_sample],
        "the validation split was scored": [r for r in results if r.settings["split"] == "validation"],
        "the data is not the benchmark's": [
            r for r in results if r.settings["split"] == "test" and not (r.is_benchmark or r.is_sample)
        ],
        "there are no scores (--predict_only)": [r for r in results if needs_scores and not r.scores],
    }
    reasons = [f"{fault}: {names(found)}" for fault, found in faults.items() if found]
    mixed = {name: values for name, values in differing(results).items() if name.startswith("model")}
    by_family, by_task = defaultdict(list), defaultdict(list)
    for result in results:
        by_family[result.spec.family].append(result)
        by_task[result.spec].append(result)
    for family in by_family.values():
        mixed |= differing(family)
    commits = {result.file.get("config", {}).get("model_sha") for result in results} - {"", None}
    if len(commits) > 1:
        mixed["the model's commit"] = sorted(commits)
    reasons += [f"mixed settings: {name} is {' and '.join(values)}" for name, values in mixed.items()]
    repeated = [same[0] for same in by_task.values() if any(other.scores != same[0].scores for other in same)]
    if repeated and not reasons:
        reasons.append(f"two runs give different scores: {names(repeated)}")
    return reasons


def missing(results: Sequence[Result], needed: Iterable[str]) -> list[str]:
    """Of one family."""
    absent = sorted(set(needed) - {result.spec.language for result in results})
    return [f"{results[0].spec.family.task('*')} lacks languages that the format needs: {first_few(absent)}"] * bool(
        absent
    )


def names(results: Iterable[Result]) -> str:
    return first_few(dict.fromkeys(result.spec.name for result in results))
