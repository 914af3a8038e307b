"""The aggregations that task_configs/shapes/ names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Aggregation:
    # Per-example values to a matrix with a row for each example.
    counts: Callable[[Sequence[Any]], Array]
    # Column sums to the score, over the last axis.
    score: Callable[[Array], Array]
    # Whether a group adds up its tasks' counts instead of averaging their scores.
    pooled: bool = False

    def __call__(self, values: Sequence[Any]) -> float:
        return float(self.score(self.counts(values).sum(axis=0)))


def _divide(above: Array, below: Array) -> Array:
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)


def f1(right: Any, gold: Any, predicted: Any) -> Array:
    """From counts, or arrays of them."""
    return _divide(2 * np.asarray(right), np.add(gold, predicted))


def _as_given(values: Sequence[Any]) -> Array:
    return np.array(values, dtype=np.float64)


def _out_of_one(values: Sequence[Any]) -> Array:
    return np.column_stack([_as_given(values), np.ones(len(values))])


def _ratio(totals: Array) -> Array:
    return _divide(totals[..., 0], totals[..., 1])


def _micro_f1(totals: Array) -> Array:
    """From true positives, false positives and false negatives."""
    right, extra, missed = np.moveaxis(totals, -1, 0)
    return f1(right, right + missed, right + extra)


def _label_counts(pairs: Sequence[Any]) -> Array:
    """For each label in gold: right, gold and predicted. Two systems on the same rows get the same columns."""
    numbers = {label: number for number, label in enumerate(sorted({gold for gold, _ in pairs}))}
    gold = np.array([numbers[label] for label, _ in pairs])[:, None] == np.arange(len(numbers))
    predicted = np.array([numbers.get(label, -1) for _, label in pairs])[:, None] == np.arange(len(numbers))
    return np.hstack([gold & predicted, gold, predicted]).astype(np.float64)


def _f1_and_support(totals: Array) -> tuple[Array, Array]:
    right, gold, predicted = np.split(totals, 3, axis=-1)
    return f1(right, gold, predicted), gold


def _weighted_f1(totals: Array) -> Array:
    scores, support = _f1_and_support(totals)
    return _divide((scores * support).sum(axis=-1), support.sum(axis=-1))


def _macro_f1(totals: Array) -> Array:
    """Over the labels present in gold."""
    scores, support = _f1_and_support(totals)
    return _divide(scores.sum(axis=-1), (support > 0).sum(axis=-1))


AGGREGATIONS = {
    "africa_mean": Aggregation(_out_of_one, _ratio),
    "africa_ratio": Aggregation(_as_given, _ratio),
    "africa_span_f1": Aggregation(_as_given, _micro_f1, pooled=True),
    "africa_weighted_f1": Aggregation(_label_counts, _weighted_f1),
    "africa_macro_f1": Aggregation(_label_counts, _macro_f1),
}
