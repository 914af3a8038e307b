"""The examples in a page. Systems that were run on the same rows share a pool of them, so any two can be compared."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any

from lm_eval_africa.documents import Document, first_words
from lm_eval_africa.results.report.choosing import covering
from lm_eval_africa.results.report.errors import Errors
from lm_eval_africa.results.runs import Result
from lm_eval_africa.results.samples import Sample
from lm_eval_africa.shapes.slots.shape import Slots

# Examples with their prompt and output: in the whole page, and the fewest and the most of one task.
_DETAILED, _FEWEST, _MOST = 8000, 12, 300
# For each of those, a task may add this many to its pool, with the prediction alone.
_PLAIN_FOR_EACH = 6
# The same for the characters of prompts and outputs. A longer one loses its middle.
_CHARACTERS, _SHORTEST, _LONGEST = 4_000_000, 400, 6000
_LEAD_WORDS, _TEXT_WORDS = 30, 120
# Of more labels than this, only the best and the gold one show their scores.
_MOST_SCORED, _BEST_SCORED = 10, 5


class Numbered:
    """A list that holds each value once."""

    def __init__(self) -> None:
        self.places: dict[Any, int] = {}

    def __call__(self, value: Hashable) -> int:
        return self.places.setdefault(value, len(self.places))


@dataclass
class _Pool:
    number: int
    # By id.
    documents: dict[str, dict[str, Any]] = field(default_factory=dict)


class Examples:
    def __init__(self, tasks: Sequence[Errors]) -> None:
        self._detailed = min(_MOST, max(_FEWEST, _DETAILED // len(tasks)))
        self._longest = _within(_CHARACTERS // sum(min(self._detailed, one.result.rows) for one in tasks))
        self._longest_shared = _within(_CHARACTERS // len(tasks))
        self._texts, self._answers = Numbered(), Numbered()
        self._pools: dict[object, _Pool] = {}
        self._chosen = {errors.result: self._choose(errors) for errors in tasks}

    def shared(self) -> dict[str, Any]:
        """What the tasks' examples point to. It is whole once they have all been asked for."""
        pools = [list(pool.documents.values()) for pool in self._pools.values()]
        return {"pools": pools, "texts": list(self._texts.places), "answers": list(self._answers.places)}

    def of(self, errors: Errors) -> dict[str, Any]:
        """An answer for each document of the pool, or -1, and the details of some by their place in it."""
        result, outcomes = errors.result, errors.result.outcomes
        pool = self._pool(result)
        places = {name: place for place, name in enumerate(outcomes.ids)}
        in_the_pool = {places[name]: number for number, name in enumerate(pool.documents) if name in places}
        answers = [-1] * len(pool.documents)
        for place, number in in_the_pool.items():
            answers[number] = self._answers(
                (outcomes.predicted[place], outcomes.causes[place], errors.wrong_slots[place])
            )
        # A third is left for the rows that open the pool, so that all systems have some in common.
        own = self._chosen[result][: 2 * self._detailed // 3]
        detailed = list(dict.fromkeys([*own, *in_the_pool]))[: self._detailed]
        details = self._details(result, list(result.samples_at(detailed)))
        return {
            "pool": pool.number,
            "has_body": result.shape.options.input != "headline",
            "answers": answers,
            "details": {in_the_pool[place]: one for place, one in zip(detailed, details, strict=True)},
        }

    def _pool(self, result: Result) -> _Pool:
        settings = result.settings
        key = result.spec.benchmark.name, result.spec.language, settings["data"], result.shape.options.gold
        return self._pools.setdefault(key, _Pool(len(self._pools)))

    def _choose(self, errors: Errors) -> list[int]:
        """After the errors come the first rows, which are a representative sample."""
        result, pool = errors.result, self._pool(errors.result)
        telling = covering(errors, pool.documents)[: _PLAIN_FOR_EACH * self._detailed]
        places = list(dict.fromkeys([*telling, *range(min(self._detailed // 2, result.rows))]))
        new = [place for place in places if result.outcomes.ids[place] not in pool.documents]
        for sample in result.samples_at(new):
            pool.documents[sample.document["id"]] = _document(result, sample.document)
        return places

    def _details(self, result: Result, samples: Sequence[Sample]) -> list[dict[str, Any]]:
        prompts = [sample.prompt for sample in samples]
        opening, closing = _shared_lines(prompts)
        ends = [self._texts(_clipped(text, self._longest_shared)) for text in (opening, closing)]
        found = []
        for sample, prompt in zip(samples, prompts, strict=True):
            own = self._texts(_clipped(prompt[len(opening) : len(prompt) - len(closing)], self._longest))
            output = _ranking(sample) if result.spec.family.ranks else _clipped(sample.output, self._longest)
            found.append({"prompt": [ends[0], own, ends[1]], "output": output} | _spans(result, sample))
        return found


def _within(characters: int) -> int:
    return min(_LONGEST, max(_SHORTEST, characters))


def _document(result: Result, document: Document) -> dict[str, Any]:
    shape = result.shape
    shown: dict[str, Any] = {"id": document["id"], "gold": document[shape.gold_key]}
    if isinstance(shape, Slots):
        spans = [[span.slot, span.words] for span in shape.found(document, None)]
        return shown | {"text": _clipped(document["utt"], _LONGEST), "spans": spans}
    if not document["headline"].strip():
        return shown | {"text": _start(document["text"], _TEXT_WORDS)}
    return shown | {"text": _start(document["headline"], _TEXT_WORDS), "lead": _start(document["text"], _LEAD_WORDS)}


def _start(text: str, words: int) -> str:
    # A script without spaces has few words.
    start = first_words(text.strip(), words)[: 20 * words]
    return start if start == text.strip() else f"{start} …"


def _spans(result: Result, sample: Sample) -> dict[str, Any]:
    """Each span of the answer as right or wrong, and then the gold ones that it has missed."""
    shape = result.shape
    if not (isinstance(shape, Slots) and result.spec.family.writes_slots):
        return {}
    prediction = shape.restored(sample.prediction)
    gold = shape.found(sample.document, None)
    unmatched = Counter(span.item for span in gold)
    spans = []
    for span in shape.found(sample.document, prediction):
        spans.append([span.slot, _clipped(span.words, _SHORTEST), "right" if unmatched[span.item] > 0 else "wrong"])
        unmatched[span.item] -= 1
    for span in gold:
        if unmatched[span.item] > 0:
            spans.append([span.slot, span.words, "missed"])
            unmatched[span.item] -= 1
    return {"spans": spans, "fault": prediction.fault}


def _ranking(sample: Sample) -> str:
    scores = {label: score for label, score in sample.label_scores.items() if math.isfinite(score)}
    ranked = sorted(scores, key=lambda label: -scores[label])
    gold = sample.target.strip()
    shown = ranked if len(ranked) <= _MOST_SCORED else ranked[:_BEST_SCORED]
    if gold in scores and gold not in shown:
        shown.append(gold)
    lines = [f"{scores[label]:8.2f}  {label}" for label in shown]
    if sample.pruned and gold not in scores:
        lines.append(f"{'pruned':>8}  {gold}")
    return "\n".join(lines)


def _shared_lines(prompts: Sequence[str]) -> tuple[str, str]:
    """The whole lines with which all prompts open, and those with which they close."""
    opening = commonprefix(prompts)
    opening = opening[: opening.rfind("\n") + 1]
    ends = [prompt[len(opening) :][-_LONGEST:][::-1] for prompt in prompts]
    closing = commonprefix(ends)
    return opening, closing[: closing.rfind("\n") + 1][::-1]


def _clipped(text: str, longest: int) -> str:
    left_out, half = len(text) - longest, longest // 2
    return text if left_out <= 0 else f"{text[:half]}\n[… {left_out:,} characters not shown …]\n{text[-half:]}"
