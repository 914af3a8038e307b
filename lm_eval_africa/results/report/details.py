"""Where a system goes wrong: confusions, F1 by label, and examples."""

import json
import math
from collections import Counter
from os.path import commonprefix
from typing import Any

from lm_eval_africa.documents import first_words
from lm_eval_africa.metrics.aggregations import f1
from lm_eval_africa.results.runs import Result, Sample
from lm_eval_africa.shapes.choosing import shape_of
from lm_eval_africa.shapes.shape import INVALID, Shape
from lm_eval_africa.shapes.slots.shape import Slots

CONFUSIONS_SHOWN = 15
# With more classes than this, a confusion matrix cannot be read.
_MOST_IN_A_MATRIX = 20
# Of one prompt or output. A longer one loses its middle.
_CHARACTERS_SHOWN = 6000
_HEADING_WORDS = 40


class Tally:
    """Counts that add up over languages."""

    def __init__(self) -> None:
        self.labels: Counter[tuple[str, str]] = Counter()
        # By class or slot type.
        self.right: Counter[str] = Counter()
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()

    def add(self, other: "Tally") -> None:
        for name, counts in vars(other).items():
            vars(self)[name].update(counts)

    def charts(self, shape: str) -> dict[str, Any]:
        scores = [
            [name, round(100 * float(f1(self.right[name], count, self.predicted[name])), 1), count]
            for name, count in self.gold.most_common()
        ]
        by_item = {"slots" if shape == "slots" else "classes": scores}
        labels = sorted({gold for gold, _ in self.labels})
        if shape == "slots" or len(labels) > _MOST_IN_A_MATRIX:
            wrong = [[f"{gold} → {said}", count] for (gold, said), count in self.labels.most_common() if gold != said]
            return {"confused": wrong[:CONFUSIONS_SHOWN]} | by_item
        answers = labels + sorted({said for _, said in self.labels} - set(labels))
        matrix = [[self.labels[gold, said] for said in answers] for gold in labels]
        return {"confusion": {"gold": labels, "said": answers, "counts": matrix}} | by_item


def tally(result: Result) -> Tally:
    counts, shape = Tally(), shape_of(result.spec)
    for sample in result.samples:
        counts.labels[_labels(shape, sample)] += 1
        if not (isinstance(shape, Slots) and result.spec.family.ranks):
            gold, predicted = shape.items(sample.document, shape.restored(sample.prediction))
            for by_name, items in (counts.gold, gold), (counts.predicted, predicted), (counts.right, gold & predicted):
                by_name.update(sorted(name for name, _ in items.elements()))
    return counts


def _labels(shape: Shape, sample: Sample) -> tuple[str, str]:
    gold = sample.document[shape.gold_key]
    if not isinstance(sample.prediction, dict):
        return gold, sample.prediction
    return gold, INVALID if sample.prediction["fault"] == "no known intent" else sample.prediction["intent"] or INVALID


def examples(result: Result, budget: int) -> dict[str, Any]:
    """The first rows, which are a representative sample, for as long as they fit `budget` bytes."""
    samples = [sample for sample in result.samples if sample.prompt is not None]
    prompts = [_prompt(sample.prompt) for sample in samples]
    # Whole lines, and held once.
    prefix = commonprefix(prompts)[: commonprefix(prompts).rfind("\n") + 1] if len(prompts) > 1 else ""
    shown: dict[str, Any] = {"prefix": _clipped(prefix), "rows": [], "of": result.rows}
    budget -= _size(shown)
    shape = shape_of(result.spec)
    for sample, prompt in zip(samples, prompts, strict=True):
        row = _example(shape, sample) | {"prompt": _clipped(prompt[len(prefix) :])}
        budget -= _size(row)
        if budget < 0:
            break
        shown["rows"].append(row)
    return shown if shown["rows"] else shown | {"prefix": ""}


def _example(shape: Shape, sample: Sample) -> dict[str, Any]:
    gold, said = _labels(shape, sample)
    document, values = sample.document, sample.values
    verdict = "right" if values.get("exact_match", gold == said) else "wrong"
    fixed, body = (document["utt"], "") if isinstance(shape, Slots) else shape.parts(document)
    row: dict[str, Any] = {
        "id": document["id"],
        "text": _clipped(fixed or first_words(body, _HEADING_WORDS)),
        "gold": gold,
        "said": _clipped(said),
        "verdict": "invalid" if values.get("invalid") else verdict,
        "output": _ranking(sample) if shape.spec.family.ranks else _clipped(sample.output),
    }
    if isinstance(shape, Slots) and not shape.spec.family.ranks:
        prediction = shape.restored(sample.prediction)
        for key, pieces in (
            ("goldSpans", shape.pieces(document, None)),
            ("saidSpans", shape.pieces(document, prediction)),
        ):
            row[key] = [[_clipped(text), slot[:80]] for text, slot in pieces]
        row["note"] = prediction.fault
    return row


def _ranking(sample: Sample) -> str:
    best = sorted((entry for entry in sample.output if math.isfinite(entry[0])), reverse=True)[:5]
    return "\n".join(f"{score:8.2f}  {label}" for score, label in best)


def _prompt(prompt: Any) -> str:
    """A conversation sent to a server is logged as a list that holds its JSON."""
    if isinstance(prompt, str):
        return prompt
    return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in json.loads(prompt[0]))


def _clipped(text: str) -> str:
    left_out, half = len(text) - _CHARACTERS_SHOWN, _CHARACTERS_SHOWN // 2
    return text if left_out <= 0 else f"{text[:half]}\n[… {left_out:,} characters left out …]\n{text[-half:]}"


def _size(value: object) -> int:
    return len(script_json(value).encode(errors="replace"))


def script_json(value: object) -> str:
    """JSON that cannot end the <script> element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
