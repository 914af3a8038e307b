"""Which results belong together. Every table and export takes its rows from here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lm_eval_africa.results.runs import Result


def distinct(results: Iterable[Result]) -> list[Result]:
    """A run that was repeated with the same scores counts once. One with other scores is kept beside it."""
    repeats = defaultdict(list)
    for result in _least_refused(results):
        repeats[result.identity, result.signature, result.training, tuple(result.scores.items())].append(result)
    return [_best_logged(same) for same in repeats.values()]


def _least_refused(results: Iterable[Result]) -> list[Result]:
    """A run that got answers for refused rows takes the place of the one that it resumed."""
    results = list(results)
    fewest: dict[object, int] = {}
    for result in results:
        key = result.identity, result.signature
        fewest[key] = min(result.refused, fewest.get(key, result.refused))
    return [result for result in results if result.refused == fewest[result.identity, result.signature]]


def _best_logged(same: Sequence[Result]) -> Result:
    if len(same) == 1:
        return same[0]
    return next((result for result in reversed(same) if result.has_whole_samples), same[-1])


def rows(results: Iterable[Result]) -> list[list[Result]]:
    """Each row is one system under one set of settings, with at most one result for a language."""
    results = _least_refused(results)
    doubted = _doubted_identities(results)
    by_file: dict[object, dict[object, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        kind = (result.spec.family, result.is_sample, result.is_partial)
        by_file[result.identity, result.given_name, kind, tuple(result.shared_settings.items())][result.path].append(
            result
        )
    found: list[list[Result]] = []
    for files in by_file.values():
        alike: list[list[Result]] = []
        for one_run in files.values():
            row = next((row for row in alike if _may_join(row, one_run, one_run[0].identity in doubted)), None)
            if row is None:
                alike.append(row := [])
            row += one_run
        found += map(distinct, alike)
    return found


def _may_join(row: Sequence[Result], one_run: Sequence[Result], is_doubted: bool) -> bool:
    """The tasks of one results file stay together, since one model gave them."""
    pairs = [(old, new) for old in row for new in one_run if old.spec == new.spec]
    agree = all(
        (old.signature, old.training, old.scores) == (new.signature, new.training, new.scores) for old, new in pairs
    )
    return agree and (bool(pairs) or not is_doubted)


def _doubted_identities(results: Iterable[Result]) -> set[object]:
    """Those that two models have shared, as far as results show: a server's address, or a path in format 1."""
    scores, commits = defaultdict(set), defaultdict(set)
    for result in results:
        if not result.is_pinned:
            scores[result.identity, result.signature, result.training].add(tuple(result.scores.items()))
            commits[result.identity].add(result.commit)
    by_scores = {identity for (identity, _, _), found in scores.items() if len(found) > 1}
    return by_scores | {identity for identity, found in commits.items() if len(found - {None}) > 1}
