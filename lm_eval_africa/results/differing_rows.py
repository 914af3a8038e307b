"""`compare --examples`: the rows on which two systems differ."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lm_eval_africa.documents import first_words
from lm_eval_africa.files.writing import csv_text, write_text
from lm_eval_africa.results.runs import Result, Sample
from lm_eval_africa.shapes.choosing import shape_of
from lm_eval_africa.shapes.shape import Prediction, Shape
from lm_eval_africa.shapes.slots.shape import Slots
from lm_eval_africa.shapes.slots.tokens import OTHER

_HEADER = ["a", "b", "cell", "task", "id", "text", "gold", "a_prediction", "b_prediction", "a_is_right", "b_is_right"]
# A spreadsheet's cell cannot hold a long article.
_WORDS_SHOWN = 200


def write_differing(path: Path, pairs: Iterable[tuple[str, str, str, Result, Result]]) -> None:
    """Each pair of results comes after the two systems' names and their cell in a grid."""
    rows = [[a, b, cell, *row] for a, b, cell, first, second in pairs for row in _differing(first, second)]
    write_text(path, csv_text([_HEADER, *rows]))


def _differing(first: Result, second: Result) -> Iterator[list[object]]:
    shapes = shape_of(first.spec), shape_of(second.spec)
    # Against a ranking task, only intents can be compared.
    has_slots = all(isinstance(shape, Slots) and not shape.spec.family.ranks for shape in shapes)
    others = {sample.document["id"]: sample for sample in second.samples}
    for sample in first.samples:
        document = sample.document
        both = sample, others[document["id"]]
        said = [_said(shape, one, has_slots) for shape, one in zip(shapes, both, strict=True)]
        gold = _spelled(shapes[0], sample, None) if has_slots else document[shapes[0].gold_key]
        if has_slots:
            right = [_is_exact(shape, one) for shape, one in zip(shapes, both, strict=True)]
        else:
            right = [one == gold for one in said]
        if right[0] != right[1] or (said[0] != said[1] and not right[0]):
            text = first_words(document.get("utt") or "\n".join(shapes[0].parts(document)).strip(), _WORDS_SHOWN)
            yield [first.spec.name, document["id"], text, gold, *said, *map(int, right)]


def _said(shape: Shape, sample: Sample, with_slots: bool) -> str:
    if with_slots:
        return _spelled(shape, sample, shape.restored(sample.prediction))
    return sample.prediction if isinstance(sample.prediction, str) else sample.prediction["intent"]


def _is_exact(shape: Shape, sample: Sample) -> bool:
    return bool(shape.values(sample.document, shape.restored(sample.prediction))["exact_match"])


def _spelled(shape: Shape, sample: Sample, prediction: Prediction | None) -> str:
    """In the format `spans`. With no prediction, the gold answer."""
    assert isinstance(shape, Slots)
    spans = [f"[{slot} : {words}]" for words, slot in shape.pieces(sample.document, prediction) if slot != OTHER]
    return " ".join([prediction.intent if prediction else sample.document["intent"], *spans]).strip()
