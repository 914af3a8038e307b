"""Error bars and paired tests, seeded so that the same counts always give the same figures."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lm_eval_africa.documents import id_order
from lm_eval_africa.metrics.aggregations import Aggregation, Array

RESAMPLES = 2_000
PERMUTATIONS = 10_000
Z_95 = 1.959963984540054
# Draws made at a time, which bounds the memory.
_BLOCK = 250


@dataclass(frozen=True)
class Series:
    """One task's counts for one metric."""

    # Series of one population are resampled together, by id: their languages are translations of each other.
    population: str
    ids: tuple[str, ...]
    counts: Array
    aggregation: Aggregation

    @classmethod
    def of(cls, population: str, values: dict[str, Any], aggregation: Aggregation) -> Self:
        ids = tuple(sorted(values, key=id_order))
        return cls(population, ids, aggregation.counts([values[name] for name in ids]), aggregation)


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float
    p: float


def combine(series: Sequence[Series], totals: Sequence[Array], weights: Sequence[float] | None = None) -> Array:
    """The score of a group of tasks from each one's column sums."""
    first = series[0].aggregation
    if first.pooled and all(one.aggregation == first for one in series):
        return first.score(np.sum(totals, axis=0))
    scores = [one.aggregation.score(total) for one, total in zip(series, totals, strict=True)]
    return np.average(scores, axis=0, weights=weights)


def point(series: Sequence[Series], weights: Sequence[float] | None = None) -> float:
    return float(combine(series, [one.counts.sum(axis=0) for one in series], weights))


def bootstrap(series: Sequence[Series]) -> list[Array]:
    """Each series' column sums in every resample."""

    def draw(random: np.random.Generator, size: int) -> Array:
        picks = random.integers(size, size=(_BLOCK, size)) + size * np.arange(_BLOCK)[:, None]
        return np.bincount(picks.ravel(), minlength=_BLOCK * size).reshape(_BLOCK, size).astype(np.float64)

    return _weighted_totals(series, draw, RESAMPLES)


def stderr(draws: Array) -> float:
    return float(np.std(draws, ddof=1))


def error_of_mean(errors: Sequence[float]) -> float:
    """Of tasks that are independent of each other."""
    return math.hypot(*errors) / len(errors)


def interval(value: float, error: float, rows: int) -> tuple[float, float]:
    """A 95% Wilson interval, at the sample size that the standard error implies.

    Unlike value ± 1.96 errors it holds its coverage near 0 and 1, and has a width at both.
    """
    spread = value * (1 - value)
    size = spread / error**2 if error > 1e-12 and spread > 0 else rows
    shrink = Z_95**2 / size
    centre = (value + shrink / 2) / (1 + shrink)
    half = Z_95 * math.sqrt(spread / size + shrink / (4 * size)) / (1 + shrink)
    return max(0.0, min(value, centre - half)), min(1.0, max(value, centre + half))


def differences(first: Sequence[Series], second: Sequence[Series]) -> list[Difference]:
    """`second` less `first`, for each pair of series on the same ids, and last for them all as a group.

    The interval is from a paired bootstrap, and p from swapping the two systems' answers at random.
    """
    count = len(first)
    resampled = bootstrap([*first, *second])
    gaps = [Series(a.population, a.ids, b.counts - a.counts, a.aggregation) for a, b in zip(first, second, strict=True)]
    moved = swapped_totals(gaps)
    found = []
    for part in [*([place] for place in range(count)), list(range(count))]:
        a, b = [first[place] for place in part], [second[place] for place in part]
        value = point(b) - point(a)
        margin = Z_95 * stderr(
            combine(b, [resampled[count + place] for place in part]) - combine(a, [resampled[place] for place in part])
        )
        swapped = combine(b, [second[place].counts.sum(axis=0) - moved[place] for place in part]) - combine(
            a, [first[place].counts.sum(axis=0) + moved[place] for place in part]
        )
        found.append(Difference(value, value - margin, value + margin, two_sided_p(swapped, value)))
    return found


def swapped_totals(series: Sequence[Series]) -> list[Array]:
    """Each series' column sums over the rows that are swapped, in every permutation."""

    def swap(random: np.random.Generator, size: int) -> Array:
        return random.integers(2, size=(_BLOCK, size)).astype(np.float64)

    return _weighted_totals(series, swap, PERMUTATIONS)


def two_sided_p(swapped: Array, value: float) -> float:
    # Ties count, within rounding, so that a system does not differ from itself.
    as_large = int(np.sum(np.abs(swapped) >= abs(value) - 1e-12))
    return (as_large + 1) / (len(swapped) + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, place in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[place])
        adjusted[place] = min(1.0, highest)
    return adjusted


def _weighted_totals(
    series: Sequence[Series], draw: Callable[[np.random.Generator, int], Array], draws: int
) -> list[Array]:
    """Column sums under `draws` random weightings of each population's ids."""
    totals: dict[int, Array] = {}
    for population, places, matrix in _by_population(series):
        random = np.random.default_rng(zlib.crc32(population.encode()))
        sums = np.empty((draws, matrix.shape[1]))
        for first in range(0, draws, _BLOCK):
            np.matmul(draw(random, len(matrix)), matrix, out=sums[first : first + _BLOCK])
        edges = np.cumsum([series[place].counts.shape[1] for place in places])[:-1]
        totals.update(zip(places, np.split(sums, edges, axis=1), strict=True))
    return [totals[place] for place in range(len(series))]


def _by_population(series: Sequence[Series]) -> Iterator[tuple[str, list[int], Array]]:
    """Each population's series side by side, with a row for each id that any of them has."""
    members = defaultdict(list)
    for place, one in enumerate(series):
        members[one.population].append(place)
    for population, places in members.items():
        if all(series[place].ids == series[places[0]].ids for place in places):
            yield population, places, np.hstack([series[place].counts for place in places])
            continue
        ids = sorted({name for place in places for name in series[place].ids}, key=id_order)
        row = {name: number for number, name in enumerate(ids)}
        blocks = []
        for place in places:
            block = np.zeros((len(ids), series[place].counts.shape[1]))
            block[[row[name] for name in series[place].ids]] = series[place].counts
            blocks.append(block)
        yield population, places, np.hstack(blocks)
