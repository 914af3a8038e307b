"""The filters and aggregations that the task files name, in lm-eval's registries."""

from collections.abc import Iterable, Mapping
from typing import Any

import lm_eval.api.metrics  # noqa: F401  (lm-eval fills its registries only while they are empty)
from lm_eval.api.filter import Filter
from lm_eval.api.registry import register_aggregation, register_filter

from lm_eval_africa.documents import Document
from lm_eval_africa.masakhanews.answers import INVALID, TopicReader
from lm_eval_africa.massive.answers import Annotation, read_annotation
from lm_eval_africa.metrics.aggregations import AGGREGATIONS
from lm_eval_africa.prompting.formulation import Formulation


@register_filter("africa_topic")
class TopicFilter(Filter):
    def __init__(self, words: Mapping[str, str]) -> None:
        self._read = TopicReader(words)

    def apply(self, resps: Iterable[str], docs: list[Document]) -> list[str]:
        return [self._read(answer) for answer in resps]


@register_filter("africa_annotation")
class AnnotationFilter(Filter):
    def __init__(self, format: str) -> None:
        self._format = format

    def apply(self, resps: Iterable[str], docs: list[Document]) -> list[Annotation]:
        pairs = zip(resps, docs, strict=True)
        return [read_annotation(answer, doc["tokens"].split(), self._format) for answer, doc in pairs]


def filter_arguments(function: str, task: Formulation) -> dict[str, Any]:
    """What a filter must know of the task's options."""
    if function == "africa_topic":
        return {"words": task.words}
    return {"format": task.options.format} if function == "africa_annotation" else {}


def valid_prediction(task: Formulation, document: Document, answer: str) -> str | Annotation | None:
    """What the task's filter reads in one written answer. None if that is invalid."""
    if task.spec.family.benchmark == "masakhanews":
        [topic] = TopicFilter(task.words).apply([answer], [document])
        return None if topic == INVALID else topic
    [annotation] = AnnotationFilter(task.options.format).apply([answer], [document])
    return None if annotation.fault else annotation


for _name, _aggregation in AGGREGATIONS.items():
    register_aggregation(_name)(_aggregation)
