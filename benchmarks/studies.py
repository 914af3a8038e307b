"""Seeded simulations of a race, and of the interval for a difference between two models."""

import argparse
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr
from tabulate import tabulate

from lm_eval_africa.metrics.aggregations import AGGREGATIONS, Array
from lm_eval_africa.metrics.resampling import Series
from lm_eval_africa.metrics.studies import is_behind, mean_draws, over_prompts_and_seeds, race_shares

# How much of a row's luck all settings share.
SHARED = 0.6


def answers(random: np.random.Generator, skills: Array, rows: int) -> Array:
    """Right or wrong, on a last axis of rows. A setting's accuracy is `ndtr` of its skill."""
    luck = SHARED**0.5 * random.normal(size=rows) + (1 - SHARED) ** 0.5 * random.normal(size=(*skills.shape, rows))
    return (luck < skills[..., None]).astype(float)


def draws(population: str, right: Array) -> Array:
    ids, mean = tuple(map(str, range(right.shape[-1]))), AGGREGATIONS["africa_mean"]
    groups = [[Series(population, ids, mean.counts(one), mean)] for one in right.reshape(-1, len(ids))]
    return mean_draws(groups).reshape(*right.shape[:-1], -1)


def race(seed: int, spread: float, settings: int = 24, rows: int = 1600) -> tuple[float, float]:
    """Its share of the full grid's requests, and how far its winner is behind the best."""
    random = np.random.default_rng(seed)
    right = answers(random, random.normal(0, spread, settings), rows)
    left, seen = np.arange(settings), np.zeros(settings)
    for share in race_shares(rows):
        if len(left) > 1:
            seen[left] = count = math.ceil(share * rows)
            left = left[~is_behind(draws(str(seed), right[left, :count]))]
    seen[left], scores = rows, right.mean(axis=1)
    return seen.sum() / right.size, scores.max() - scores[left].max()


def coverage(prompts: int, seeds: int, rows: int, by_prompt: float, by_seed: float, count: int) -> float:
    """Each model's skill has its own random effect of the prompt, of the seed, and of the two together."""
    means = np.array([0.0, 0.2])
    true = np.diff(ndtr(means / math.sqrt(1 + by_prompt**2 + 2 * by_seed**2))).item()

    def trials() -> Iterator[bool]:
        for seed in range(count):
            random = np.random.default_rng(seed)
            skills = means[:, None, None] + random.normal(0, by_prompt, (2, prompts, 1))
            skills = skills + random.normal(0, by_seed, (2, 1, seeds)) + random.normal(0, by_seed, (2, prompts, seeds))
            first, second = draws(str(seed), answers(random, skills, rows))
            found = over_prompts_and_seeds(second - first)
            yield found.low <= true <= found.high

    return sum(trials()) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["race", "interval"])
    parser.add_argument("--count", type=int, default=1000)
    args = parser.parse_args()
    if args.what == "race":
        rows = []
        for spread in 0.25, 0.125:
            shares, losses = np.array([race(seed, spread) for seed in range(args.count)]).T
            rows.append([round(40 * spread), shares.mean(), (losses <= 0.01).mean(), 100 * losses.mean()])
        header = ["points between prompts", "share of requests", "within a point", "mean loss"]
    else:
        designs = [(3, 2, 200, 0.12, 0.04), (5, 3, 200, 0.12, 0.04), (8, 1, 200, 0.2, 0.0), (5, 2, 200, 0.04, 0.02)]
        designs.append((3, 1, 200, 0.2, 0.0))
        rows = [[*design, coverage(*design, args.count)] for design in designs]
        header = ["prompts", "seeds", "rows", "effect of prompts", "effect of seeds", "coverage"]
    print(tabulate(rows, header, "pipe", floatfmt=".3f"))


if __name__ == "__main__":
    main()
