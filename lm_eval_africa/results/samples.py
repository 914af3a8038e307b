"""A samples file, read back. Prompts and texts are nearly all of it, so they are never held."""

import json
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from lm_eval_africa.documents import Document
from lm_eval_africa.errors import UserError
from lm_eval_africa.shapes.shape import INVALID, Shape

_BUFFER_BYTES = 2**18


class Sample(msgspec.Struct, rename={"document": "doc"}):
    document: Document
    target: str
    prediction: Any
    arguments: msgspec.Raw
    resps: msgspec.Raw
    pruned: tuple[int, ...] = ()

    @property
    def prompt(self) -> str:
        prompt = msgspec.json.decode(self.arguments)["gen_args_0"]["arg_0"]
        if isinstance(prompt, str):
            return prompt
        # A conversation that was sent to a server is logged as a list that holds its JSON.
        return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in json.loads(prompt[0]))

    @property
    def output(self) -> str:
        """Of a generation task."""
        return msgspec.json.decode(self.resps)[0][0]

    @property
    def label_scores(self) -> dict[str, float]:
        """Of a ranking task: what decided the answer, so after any calibration. Pruned labels have no score."""
        labels = list(dict.fromkeys(request["arg_1"] for request in msgspec.json.decode(self.arguments).values()))
        numbers = [float(response[0][0]) for response in msgspec.json.decode(self.resps)]
        priors = numbers[len(labels) :] or [0.0] * len(labels)
        return {
            label.strip(): numbers[place] - priors[place]
            for place, label in enumerate(labels)
            if place not in self.pruned
        }


@dataclass(frozen=True)
class Outcomes:
    """Each list has an item for each sample, in the file's order."""

    ids: list[str]
    gold: list[str]
    # A class or an intent, or INVALID.
    predicted: list[str]
    # Empty for a valid answer.
    causes: list[str]
    # By metric.
    values: dict[str, list[Any]]
    # Where the sample starts in the file, and last where the file ends.
    offsets: Sequence[int]


def read_outcomes(path: Path, shape: Shape, metrics: Sequence[str]) -> Outcomes:
    rows, lengths = [], []
    for row, length in decoded(path, _outcome_decoder(shape.gold_key, tuple(metrics))):
        rows.append(row)
        lengths.append(length)
    said = [row.prediction if isinstance(row.prediction, str) else row.prediction.intent for row in rows]
    labels = {text: sys.intern(shape.label_in(text)) for text in set(said)}
    predicted = [labels[text] for text in said]
    values = {metric: _shared(list(map(attrgetter(metric), rows))) for metric in metrics}
    invalid = values.get("invalid") or [label == INVALID for label in predicted]
    return Outcomes(
        [row.doc.id for row in rows],
        [sys.intern(row.doc.gold) for row in rows],
        predicted,
        # Format 1 has no causes.
        [
            sys.intern(row.cause or "unknown") if is_invalid else ""
            for row, is_invalid in zip(rows, invalid, strict=True)
        ],
        values,
        array("q", accumulate(lengths, initial=0)),
    )


class _Intent(msgspec.Struct, gc=False):
    intent: str


@cache
def _outcome_decoder(gold_key: str, metrics: tuple[str, ...]) -> msgspec.json.Decoder:
    document = msgspec.defstruct("Document", [("id", str), ("gold", str)], rename={"gold": gold_key}, gc=False)
    values: list[Any] = [(metric, float | tuple[str | int | float, ...]) for metric in metrics]
    fields = [("doc", document), ("prediction", str | _Intent), *values, ("cause", str, "")]
    return msgspec.json.Decoder(msgspec.defstruct("Outcome", fields, gc=False))


def _shared(values: list[Any]) -> list[Any]:
    """With one object for each distinct value."""
    seen: dict[Any, Any] = {}
    return list(map(seen.setdefault, values, values))


def decoded(path: Path, decoder: msgspec.json.Decoder) -> Iterator[tuple[Any, int]]:
    """Each line's value, and its length in bytes."""
    with path.open("rb", buffering=_BUFFER_BYTES) as lines:
        for number, line in enumerate(lines, 1):
            try:
                yield decoder.decode(line), len(line)
            except msgspec.DecodeError:
                raise UserError(f"{path}, line {number}: not a whole sample. Run the task again.") from None


_SAMPLE_DECODER = msgspec.json.Decoder(Sample)


def read_samples(path: Path) -> Iterator[Sample]:
    return (sample for sample, _ in decoded(path, _SAMPLE_DECODER))


def samples_at(path: Path, offsets: Sequence[int], places: Iterable[int]) -> Iterator[Sample]:
    with path.open("rb", buffering=0) as file:
        for place in places:
            file.seek(offsets[place])
            yield _SAMPLE_DECODER.decode(file.read(offsets[place + 1] - offsets[place]))


def samples_file(results_file: Path, task: str) -> Path:
    return results_file.with_name(f"samples_{task}_{results_file.stem.rpartition('_')[2]}.jsonl")
