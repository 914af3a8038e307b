"""Statistics over the cells of a grid. They take draws: a score, and then the same in every resample of the rows."""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from lm_eval_africa.metrics.aggregations import Array
from lm_eval_africa.metrics.resampling import Difference, Series, bootstrap, point

# A race starts on this many rows, over all tasks, and drops what is this many standard errors behind.
FIRST_ROWS, ERRORS_BEHIND = 64, 2


def mean_draws(groups: Sequence[Sequence[Series]]) -> Array:
    """A row for each group, with the draws of its series' mean. All groups get the same resamples."""
    totals = iter(bootstrap([one for group in groups for one in group]))
    draws = [[np.append(point([one]), one.aggregation.score(next(totals))) for one in group] for group in groups]
    return np.array([np.mean(of_one_group, axis=0) for of_one_group in draws])


def race_shares(rows: int) -> list[float]:
    """The share of the rows in each round but the last, which has them all. One of nearly all is left out."""
    doubled = (FIRST_ROWS * 2**number / rows for number in range(rows.bit_length()))
    return [share for share in doubled if share <= 2 / 3]


def is_behind(draws: Array) -> NDArray[np.bool_]:
    """For each row of draws, whether a paired comparison puts it behind the best."""
    gaps = draws[draws[:, 0].argmax()] - draws
    return gaps[:, 0] > ERRORS_BEHIND * gaps[:, 1:].std(axis=1, ddof=1) + 1e-12


def over_prompts_and_seeds(gaps: Array) -> Difference:
    """The mean of draws by prompt and seed, where the rows, the prompts and the seeds could all have been others.

    The spread over prompts, or seeds, holds the rows' noise too. The resamples show how much, so it counts only once.
    """
    prompts, seeds, _ = gaps.shape
    # The scores, and then each resample's departure from them.
    parts = np.concatenate([gaps[..., :1], gaps[..., 1:] - gaps[..., 1:].mean(axis=-1, keepdims=True)], axis=-1)
    whole = parts.mean(axis=(0, 1), keepdims=True)
    by_prompt, by_seed = parts.mean(axis=1, keepdims=True) - whole, parts.mean(axis=0, keepdims=True) - whole
    terms = [
        (by_prompt, prompts - 1, 1),
        (by_seed, seeds - 1, 1),
        (parts - by_prompt - by_seed - whole, (prompts - 1) * (seeds - 1), -1),
    ]
    of_rows = variance = float(whole[0, 0, 1:].var(ddof=1))
    # With prompts and seeds the noise mostly cancels between the terms. Simulations put that share at three quarters.
    doubt, known_share = 0.0, 0.75 if min(prompts, seeds) > 1 else 0.0
    for deviations, freedom, sign in terms:
        if freedom:
            squares = (deviations**2).mean(axis=(0, 1)) / freedom
            seen, noise = squares[0], squares[1:].mean()
            variance += sign * (seen - noise)
            doubt += max(0.0, seen - known_share * noise) ** 2 / freedom
    variance, value = max(variance, of_rows), float(whole[0, 0, 0])
    if variance < 1e-24:
        return Difference(value, value, value, float(abs(value) < 1e-12))
    # Satterthwaite: a few prompts give a poor estimate of their spread.
    freedom_of_all = max(1.0, variance**2 / doubt) if doubt else 1e9
    margin = float(scipy.special.stdtrit(freedom_of_all, 0.975) * np.sqrt(variance))
    p = float(2 * scipy.special.stdtr(freedom_of_all, -abs(value) / np.sqrt(variance)))
    return Difference(value, value - margin, value + margin, p)
