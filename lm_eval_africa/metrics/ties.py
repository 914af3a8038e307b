"""Paired tests for a whole table at once: which systems cannot be told from the best."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from lm_eval_africa.metrics.aggregations import Array
from lm_eval_africa.metrics.resampling import PERMUTATIONS, Series, holm, swapped_totals, two_sided_p

# In standard deviations. By Hoeffding's bound, a swap reaches this far three times in a hundred million.
_OUT_OF_REACH = 6


class Contender(NamedTuple):
    # One for each task, with its counts averaged over the seeds.
    series: Sequence[Series]
    # The score under each seed.
    by_seed: Sequence[float]


def averaged(seeds: Sequence[Series]) -> Series:
    return replace(seeds[0], counts=np.mean([one.counts for one in seeds], axis=0)) if seeds[1:] else seeds[0]


def against_the_first(contests: Sequence[Sequence[Contender]]) -> list[list[float]]:
    """For each contest, the p of every other contender against its first, Holm-corrected within the contest.

    It is the swap test of `differences`, with the same swaps, on what each row adds to the difference. That takes one
    number a row where F1 takes three for each label. It is exact for a mean, and nearly so for F1.
    """
    effects = [[_row_effects(first.series, other.series) for other in others] for first, *others in contests]
    swap_tests = iter(_swap_tests([of_a_pair for of_a_contest in effects for of_a_pair in of_a_contest]))
    found = []
    for contest in contests:
        (of_the_first, *of_the_others), freedom = _seed_variances(contest)
        p_values = []
        for of_the_other in of_the_others:
            value, of_rows, p = next(swap_tests)
            if of_seeds := of_the_first + of_the_other:
                # The seeds could have been others too. Satterthwaite: few of them give a poor estimate of their spread.
                variance = of_rows + of_seeds
                tail = scipy.special.stdtr(freedom * (variance / of_seeds) ** 2, -abs(value) / np.sqrt(variance))
                p = max(p, 2 * float(tail))
            p_values.append(p)
        found.append(holm(p_values))
    return found


def _swap_tests(pairs: Sequence[Sequence[Series]]) -> list[tuple[float, float, float]]:
    """From each pair's row effects: the difference, its variance under swaps, and p."""
    values = [float(sum(one.counts.sum() for one in effects)) for effects in pairs]
    variances = [float(sum((one.counts**2).sum() for one in effects)) for effects in pairs]
    p_values = [1 / (PERMUTATIONS + 1)] * len(pairs)
    in_doubt = [place for place, value in enumerate(values) if abs(value) <= _OUT_OF_REACH * variances[place] ** 0.5]
    moved = iter(swapped_totals([one for place in in_doubt for one in pairs[place]]))
    for place in in_doubt:
        swapped = values[place] - 2 * np.sum([next(moved)[:, 0] for _ in pairs[place]], axis=0)
        p_values[place] = two_sided_p(swapped, values[place])
    return list(zip(values, variances, p_values, strict=True))


def _row_effects(first: Sequence[Series], second: Sequence[Series]) -> list[Series]:
    """Each is taken halfway between the two systems. Rows that are translations of each other are added up."""
    aggregation = first[0].aggregation
    middles = [(a.counts.sum(axis=0) + b.counts.sum(axis=0)) / 2 for a, b in zip(first, second, strict=True)]
    tasks = len(first)
    if aggregation.pooled:
        middles, tasks = [np.sum(middles, axis=0)] * len(first), 1
    effects: dict[tuple[str, tuple[str, ...]], Array] = {}
    for a, b, middle in zip(first, second, middles, strict=True):
        half = (b.counts - a.counts) / 2
        effect = (aggregation.score(middle + half) - aggregation.score(middle - half)) / tasks
        effects[a.population, a.ids] = effects.get((a.population, a.ids), 0) + effect
    return [Series(population, ids, effect[:, None], aggregation) for (population, ids), effect in effects.items()]


def _seed_variances(contest: Sequence[Contender]) -> tuple[list[float], int]:
    """That of each contender's mean over its seeds, and their degrees of freedom.

    Two or three seeds say little alone, so the variance is pooled over the contest, unless a contender's own is larger.
    """
    own = [float(np.var(one.by_seed, ddof=1)) if len(one.by_seed) > 1 else 0.0 for one in contest]
    freedoms = [len(one.by_seed) - 1 for one in contest]
    if not any(freedoms):
        return own, 0
    pooled = float(np.average(own, weights=freedoms))
    variances = [max(one, pooled) / (count + 1) if count else 0.0 for one, count in zip(own, freedoms, strict=True)]
    return variances, sum(freedoms)
