"""A line for each example of a run, and the lines on which two systems differ."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lm_eval_africa.documents import Document, first_words
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.results.runs import Result
from lm_eval_africa.shapes.slots.shape import Slots

_HEADER = ["a", "b", "cell", "task", "id", "text", "gold", "a_prediction", "b_prediction", "a_is_right", "b_is_right"]
# A spreadsheet's cell cannot hold a long article.
_WORDS_SHOWN = 200


class Example(NamedTuple):
    """docs/reports.md says what each column holds."""

    task: str
    language: str
    id: str
    text: str
    gold: str
    prediction: str
    output: str | None
    right: bool
    cause: str
    gold_label: str
    predicted_label: str
    label_scores: dict[str, float] | None


def examples(result: Result) -> Iterator[Example]:
    shape, outcomes, ranks = result.shape, result.outcomes, result.spec.family.ranks
    for place, sample in enumerate(result.samples()):
        document = sample.document
        gold_label, predicted_label = outcomes.gold[place], outcomes.predicted[place]
        gold, said, is_right = gold_label, predicted_label, gold_label == predicted_label
        if isinstance(shape, Slots) and result.spec.family.writes_slots:
            prediction = shape.restored(sample.prediction)
            gold, said = shape.spelled(document, None), shape.spelled(document, prediction)
            is_right = bool(shape.values(document, prediction)["exact_match"])
        yield Example(
            result.spec.name,
            result.spec.language,
            document["id"],
            _text(document),
            gold,
            said,
            None if ranks else sample.output,
            is_right,
            outcomes.causes[place],
            gold_label,
            predicted_label,
            sample.label_scores if ranks else None,
        )


def _text(document: Document) -> str:
    return document.get("utt") or f"{document['headline']}\n{document['text']}".strip()


def write_differing(path: Path, pairs: Iterable[tuple[str, str, str, Result, Result]]) -> None:
    """Each pair of results comes after the two systems' names and their cell in a grid."""
    rows = [[a, b, cell, *row] for a, b, cell, first, second in pairs for row in _differing(first, second)]
    write_text(path, csv_text([_HEADER, *rows]))


def _differing(first: Result, second: Result) -> Iterator[list[object]]:
    # Against a ranking task, only intents can be compared.
    adjust = _label_alone if first.spec.family.ranks or second.spec.family.ranks else lambda example: example
    others = {example.id: adjust(example) for example in examples(second)}
    for a in map(adjust, examples(first)):
        b = others[a.id]
        if a.right != b.right or (a.prediction != b.prediction and not a.right):
            text = first_words(a.text, _WORDS_SHOWN)
            yield [a.task, a.id, text, a.gold, a.prediction, b.prediction, int(a.right), int(b.right)]


def _label_alone(example: Example) -> Example:
    gold, predicted = example.gold_label, example.predicted_label
    return example._replace(gold=gold, prediction=predicted, right=gold == predicted)
