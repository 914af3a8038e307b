"""The filter and the aggregations that task_configs/shapes/ names, in lm-eval's registries."""

from collections.abc import Callable, Iterable

import lm_eval.api.metrics  # noqa: F401  (lm-eval fills its registries only while they are empty)
from lm_eval.api.filter import Filter
from lm_eval.api.registry import register_aggregation, register_filter

from lm_eval_africa.documents import Document
from lm_eval_africa.metrics.aggregations import AGGREGATIONS
from lm_eval_africa.shapes.shape import Prediction

ANSWER_FILTER = "africa_answer"


@register_filter(ANSWER_FILTER)
class AnswerFilter(Filter):
    """`read` is the reader of the task's shape."""

    def __init__(self, read: Callable[[Document, str], Prediction]) -> None:
        self._read = read

    def apply(self, resps: Iterable[str], docs: list[Document]) -> list[Prediction]:
        return [self._read(document, answer) for answer, document in zip(resps, docs, strict=True)]


for _name, _aggregation in AGGREGATIONS.items():
    register_aggregation(_name)(_aggregation)
