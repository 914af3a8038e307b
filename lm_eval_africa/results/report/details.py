"""Where a system goes wrong: confusions, F1 by label, and examples."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from os.path import commonprefix
from typing import Any

from lm_eval_africa.masakhanews.answers import INVALID
from lm_eval_africa.massive.tokens import SPAN, spans
from lm_eval_africa.results.runs import Result, Sample

CONFUSIONS_SHOWN = 15
# Of one prompt or output. A longer one loses its middle.
_CHARACTERS_SHOWN = 6000


class Tally:
    """Counts that add up over languages."""

    def __init__(self) -> None:
        self.labels: Counter[tuple[str, str]] = Counter()
        # By slot type: spans that are right, gold and predicted.
        self.right: Counter[str] = Counter()
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()

    def add(self, other: "Tally") -> None:
        for name, counts in vars(other).items():
            vars(self)[name].update(counts)

    def charts(self, is_news: bool) -> dict[str, Any]:
        if not is_news:
            wrong = [(pair, count) for pair, count in self.labels.most_common() if pair[0] != pair[1]]
            return {
                "confused": [[f"{gold} → {said}", count] for (gold, said), count in wrong[:CONFUSIONS_SHOWN]],
                "slots": self._f1(),
            }
        topics = sorted({gold for gold, _ in self.labels})
        answers = topics + sorted({said for _, said in self.labels} - set(topics))
        matrix = [[self.labels[gold, said] for said in answers] for gold in topics]
        return {"confusion": {"gold": topics, "said": answers, "counts": matrix}, "topics": self._f1()}

    def _f1(self) -> list[list[Any]]:
        return [
            [name, round(200 * self.right[name] / (count + self.predicted[name]), 1), count]
            for name, count in self.gold.most_common()
        ]


def tally(result: Result) -> Tally:
    counts = Tally()
    for sample in result.samples:
        gold, said = _labels(sample)
        counts.labels[gold, said] += 1
        if "category" in sample.document:
            counts.gold[gold] += 1
            counts.predicted[said] += 1
            counts.right[gold] += gold == said
        elif isinstance(sample.prediction, dict):
            wanted, found = (set(spans(row["tags"].split())) for row in (sample.document, sample.prediction))
            counts.gold.update(span.slot for span in sorted(wanted))
            counts.predicted.update(span.slot for span in found)
            counts.predicted.update(slot.strip() for slot, _ in SPAN.findall(sample.prediction["strays"]))
            counts.right.update(span.slot for span in wanted & found)
    return counts


def _labels(sample: Sample) -> tuple[str, str]:
    gold = sample.document.get("category") or sample.document["intent"]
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
    for sample, prompt in zip(samples, prompts, strict=True):
        row = _example(result, sample) | {"prompt": _clipped(prompt[len(prefix) :])}
        if (budget := budget - _size(row)) < 0:
            break
        shown["rows"].append(row)
    return shown if shown["rows"] else shown | {"prefix": ""}


def _example(result: Result, sample: Sample) -> dict[str, Any]:
    gold, said = _labels(sample)
    values = sample.values
    right = values.get("exact_match", gold == said)
    row: dict[str, Any] = {
        "id": sample.document["id"],
        "text": _clipped(sample.document.get("headline") or sample.document.get("utt", "")),
        "gold": gold,
        "said": _clipped(said),
        "verdict": "invalid" if values.get("invalid") else "right" if right else "wrong",
        "output": _ranking(sample) if result.spec.family.ranks else _clipped(sample.output),
    }
    if isinstance(sample.prediction, dict):
        tokens = sample.document["tokens"].split()
        row |= {
            "goldSpans": _pieces(tokens, sample.document["tags"]),
            "saidSpans": _pieces(tokens, sample.prediction["tags"]),
            "note": _clipped(" ".join(filter(None, [sample.prediction["fault"], sample.prediction["strays"]]))),
        }
    return row


def _ranking(sample: Sample) -> str:
    best = sorted((entry for entry in sample.output if math.isfinite(entry[0])), reverse=True)[:5]
    return "\n".join(f"{score:8.2f}  {label}" for score, label in best)


def _pieces(tokens: Sequence[str], tags: str) -> list[list[str]]:
    runs = groupby(zip(tokens, tags.split(), strict=True), key=lambda pair: pair[1])
    return [[" ".join(token for token, _ in run), tag[:60]] for tag, run in runs]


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
