"""Predictions made elsewhere, matched to the tasks' documents."""

import json
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.documents import digest, language_key
from lm_eval_africa.errors import UserError, first_few
from lm_eval_africa.files.reading import Record, json_records, table_records
from lm_eval_africa.prompting.plan import Plan
from lm_eval_africa.shapes.shape import INVALID
from lm_eval_africa.shapes.slots.shape import Slots

_OUTPUT_FIELDS = ("output", "pred_intent", "pred_slots", "pred_annot_utt")


class Predictions(NamedTuple):
    # Each task's outputs by id: one for every document, or in a pilot for some.
    outputs: dict[str, dict[str, str]]
    # A hash of all the file's rows, those of other languages too, whatever their form and order.
    contents: str


def read_predictions(path: Path, plans: Sequence[Plan], is_partial: bool = False) -> Predictions:
    is_table = path.suffix.lower() in (".csv", ".tsv", ".txt")
    records = table_records(path, ("id", "output")) if is_table else json_records(path)
    benchmarks = [*Catalog.including().benchmarks.values(), *(plan.spec.benchmark for plan in plans)]
    known = {language_key(code) for benchmark in benchmarks for code in benchmark.by_code}
    outputs: dict[str, dict[str, str]] = {language_key(plan.spec.language): {} for plan in plans}
    repeated, rows = [], []
    for record in records:
        named = str(record.fields.get("language") or record.fields.get("locale") or "")
        identifier, language = record.code("id"), language_key(named)
        rows.append(digest([language, identifier, [record.fields.get(name) or "" for name in _OUTPUT_FIELDS]]))
        if not language and len(outputs) > 1:
            raise record.error("with several tasks, each row needs a 'language' or 'locale'.")
        if language and language not in known:
            raise record.error(f"unknown language {named!r}. Use {first_few(plan.spec.language for plan in plans)}.")
        # A file may hold more languages than are being scored.
        found = outputs.get(language or next(iter(outputs)))
        if found is not None:
            if identifier in found:
                repeated.append(f"{identifier} (line {record.line})")
            found[identifier] = _output(record)
    by_task = {plan.spec.name: outputs[language_key(plan.spec.language)] for plan in plans}
    if is_partial:
        by_task = {name: given for name, given in by_task.items() if given}
        if not by_task:
            raise UserError(f"{path} has no row of {first_few(plan.spec.name for plan in plans)}. Correct --tasks.")
        plans = [plan for plan in plans if plan.spec.name in by_task]
    _check_ids(path, plans, by_task, repeated, is_partial)
    if not any(_has_a_label(plan, by_task[plan.spec.name]) for plan in plans):
        first = next(iter(by_task[plans[0].spec.name].values()))
        raise UserError(
            f"{path}: no output names a label of {plans[0].spec.name} (the first is {first[:60]!r}). "
            f"Write labels as words, not as class numbers: {first_few(plans[0].shape.words.values(), 7)}."
        )
    return Predictions(by_task, digest(sorted(rows)))


def _check_ids(
    path: Path, plans: Sequence[Plan], by_task: Mapping[str, Mapping[str, str]], repeated: list[str], is_partial: bool
) -> None:
    faults = [f"repeated ids: {first_few(repeated)}"] if repeated else []
    for plan in plans:
        ids = [row["id"] for row in plan.rows(plan.spec.language, plan.options.split)]
        given, wanted = by_task[plan.spec.name], set(ids)
        missing = [name for name in ids if name not in given]
        if missing and not is_partial:
            faults.append(f"{plan.spec.name}: missing ids: {first_few(missing)} (--partial scores the others)")
        if extra := [name for name in given if name not in wanted]:
            faults.append(f"{plan.spec.name}: unknown ids: {first_few(extra)}")
    if faults:
        listed = "".join(f"\n- {fault}" for fault in faults[:10])
        raise UserError(f"{path} needs one row for each id of the {plans[0].options.split} split:{listed}")


def _has_a_label(plan: Plan, outputs: Mapping[str, str]) -> bool:
    shape = plan.shape
    if any(shape.read_label(output) != INVALID for output in outputs.values()):
        return True
    if plan.spec.family.ranks or not isinstance(shape, Slots):
        return False
    # A tagger may write slots and no intents.
    for row in (row for row in plan.documents if row["id"] in outputs):
        prediction = shape.read(row, outputs[row["id"]])
        _, spans = shape.items(row, prediction)
        if prediction.intent in shape.words or any(slot in shape.slots for slot, _ in spans):
            return True
    return False


def _output(record: Record) -> str:
    fields = record.fields
    if "pred_intent" not in fields:
        # An API that gave no answer leaves null, and a label may be a number.
        output = fields.get("output", "")
        if isinstance(output, Real):
            return record.code("output")
        return "" if output is None else record.text("output")
    slots = fields.get("pred_slots")
    if not isinstance(slots, list) or not all(isinstance(slot, list) and len(slot) == 2 for slot in slots):
        raise record.error("pred_slots must be a list of [text, slot] pairs.")
    # The filter reads a row of the official file as it stands.
    return json.dumps(
        {name: fields.get(name) or "" for name in ("pred_intent", "pred_annot_utt")} | {"pred_slots": slots}
    )
