"""Why a run may not be exported."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lm_eval_africa.errors import UserError, first_few
from lm_eval_africa.results.runs import Result, differing

# Beyond this share, a score says more of a filter or a limit than of the model.
MOST_REFUSED = 0.1


def objections(results: Sequence[Result], needs_scores: bool = True) -> list[str]:
    """The reasons that hold for every format."""
    faults = {
        "only some rows were scored (--limit or --samples)": [r for r in results if r.is_partial],
        f"the server refused over {MOST_REFUSED:.0%} of the rows (the same command asks for them again)": [
            r for r in results if r.refused > MOST_REFUSED * r.rows
        ],
        "sample tasks are a smoke test": [r for r in results if r.is_sample],
        "the validation split was scored": [r for r in results if r.settings["split"] == "validation"],
        "the data is not the benchmark's": [
            r for r in results if r.settings["split"] == "test" and not (r.is_benchmark or r.is_sample)
        ],
        "there are no scores (--predict_only)": [r for r in results if needs_scores and not r.scores],
    }
    reasons = [f"{fault}: {names(found)}" for fault, found in faults.items() if found]
    by_task = defaultdict(list)
    for result in results:
        by_task[result.spec].append(result)
    mixed = {name: values for name, values in differing(results).items() if name.startswith(("model", "fingerprint"))}
    for family in by_family(results):
        mixed |= differing(family)
    if len(commits := {result.commit for result in results if result.commit and not result.system}) > 1:
        mixed["the model's commit"] = sorted(commits)
    reasons += [f"mixed settings: {name} is {' and '.join(values)}" for name, values in mixed.items()]
    if len({result.identity for result in results}) > 1:
        reasons.append(_why_not_one_system(results))
    repeated = [same for same in by_task.values() if len(same) > 1]
    if repeated and not reasons:
        files = first_few(dict.fromkeys(result.path for same in repeated for result in same))
        reasons.append(
            f"two runs give different scores, or were trained on different rows: {names(same[0] for same in repeated)}."
            f" Remove the results file that you do not want, of {files}"
        )
    return reasons


def _why_not_one_system(results: Sequence[Result]) -> str:
    systems = [result.system for result in results]
    if any(systems) and not all(systems):
        return "some results are in format 1, which does not record the system. Run their tasks again"
    if all(system and not system.is_pinned for system in systems):
        return "the results are of several systems. If they are one, give each run the same `name` (score: --name)"
    return "the results are of several systems. Name the folders or results files of one"


def missing(results: Sequence[Result], needed: Iterable[str]) -> list[str]:
    """Of one family."""
    absent = sorted(set(needed) - {result.spec.language for result in results})
    if not absent:
        return []
    return [f"{results[0].spec.family.task('*')} lacks languages that the format needs: {first_few(absent)}"]


def unless(reasons: Sequence[str], results: Iterable[Result]) -> list[Result]:
    """One result for each task, unless there is a reason to refuse."""
    if reasons:
        raise UserError("This run cannot be exported:" + "".join(f"\n- {reason}" for reason in reasons))
    return sorted({result.spec: result for result in results}.values(), key=lambda result: result.spec.name)


def by_family(results: Iterable[Result]) -> list[list[Result]]:
    families = defaultdict(list)
    for result in results:
        families[result.spec.family.name].append(result)
    return [families[name] for name in sorted(families)]


def names(results: Iterable[Result]) -> str:
    return first_few(dict.fromkeys(result.spec.name for result in results))
