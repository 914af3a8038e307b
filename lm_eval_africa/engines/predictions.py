"""Predictions made elsewhere, matched to the tasks' documents."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError, first_few
from lm_eval_africa.files.reading import Record, id_field, json_records, table_records, text_field
from lm_eval_africa.masakhanews.answers import TopicReader
from lm_eval_africa.massive.answers import read_annotation, read_intent
from lm_eval_africa.massive.labels import SLOTS
from lm_eval_africa.prompting.catalog import LANGUAGES
from lm_eval_africa.prompting.plan import Plan

_OUTPUT_FIELDS = ("output", "pred_intent", "pred_slots", "pred_annot_utt")


class Predictions(NamedTuple):
    # Each task's outputs by id: exactly one for every document.
    outputs: dict[str, dict[str, str]]
    # A hash of all the file's rows, those of other languages too, whatever their form and order.
    contents: str


def read_predictions(path: Path, plans: Sequence[Plan]) -> Predictions:
    is_table = path.suffix.lower() in (".csv", ".tsv", ".txt")
    codes = {_folded(plan.spec.language): plan.spec.language for plan in plans}
    known = {_folded(code) for table in LANGUAGES.values() for code in table}
    outputs: dict[str, dict[str, str]] = {code: {} for code in codes.values()}
    repeated, rows = [], []
    for record in table_records(path, ("id", "output")) if is_table else json_records(path):
        line, fields = record
        named = str(fields.get("language") or fields.get("locale") or "")
        identifier = id_field(path, record)
        rows.append(digest([_folded(named), identifier, [fields.get(name) or "" for name in _OUTPUT_FIELDS]]))
        if not named and len(codes) > 1:
            raise UserError(f"{path}, line {line}: with several tasks, each row needs a 'language' or 'locale'.")
        if named and _folded(named) not in codes:
            # A file may hold more languages than are being scored.
            if _folded(named) in known:
                continue
            raise UserError(f"{path}, line {line}: unknown language {named!r}. Use {first_few(outputs)}.")
        found = outputs[codes[_folded(named)]] if named else next(iter(outputs.values()))
        if identifier in found:
            repeated.append(f"{identifier} (line {line})")
        found[identifier] = _output(path, record)
    faults = [f"repeated ids: {first_few(repeated)}"] if repeated else []
    for plan in plans:
        ids = [row["id"] for row in plan.rows(plan.spec.language, plan.options.split)]
        given, wanted = outputs[plan.spec.language], set(ids)
        if missing := [name for name in ids if name not in given]:
            faults.append(f"{plan.spec.name}: missing ids: {first_few(missing)}")
        if extra := [name for name in given if name not in wanted]:
            faults.append(f"{plan.spec.name}: unknown ids: {first_few(extra)}")
    if faults:
        listed = "".join(f"\n- {fault}" for fault in faults[:10])
        raise UserError(f"{path} needs one row for each id of the {plans[0].options.split} split:{listed}")
    if not any(_has_a_label(plan, outputs[plan.spec.language]) for plan in plans):
        first = next(iter(outputs[plans[0].spec.language].values()))
        raise UserError(
            f"{path}: no output names a label of {plans[0].spec.name} (the first is {first[:60]!r}). "
            f"Write labels as words, not as class numbers: {first_few(plans[0].task.words.values(), 7)}."
        )
    return Predictions({plan.spec.name: outputs[plan.spec.language] for plan in plans}, digest(sorted(rows)))


def label_reader(plan: Plan) -> Callable[[str], str]:
    """From an output to the topic or intent that it names. What it gives for none is not a label."""
    return TopicReader(plan.task.words) if plan.spec.family.benchmark == "masakhanews" else read_intent


def _has_a_label(plan: Plan, outputs: Mapping[str, str]) -> bool:
    read = label_reader(plan)
    if any(read(output) in plan.task.words for output in outputs.values()):
        return True
    if plan.spec.family.benchmark == "masakhanews" or plan.spec.family.ranks:
        return False
    # A tagger may write slots and no intents.
    annotations = (
        read_annotation(outputs[row["id"]], row["tokens"].split(), plan.options.format) for row in plan.documents
    )
    return any(one.intent in plan.task.words or set(one.tags.split()) & set(SLOTS) for one in annotations)


def _folded(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def _output(path: Path, record: Record) -> str:
    line, fields = record
    if "pred_intent" not in fields:
        # An API that gave no answer leaves null.
        return "" if fields.get("output", "") is None else text_field(path, record, "output")
    slots = fields.get("pred_slots")
    if not isinstance(slots, list) or not all(isinstance(slot, list) and len(slot) == 2 for slot in slots):
        raise UserError(f"{path}, line {line}: pred_slots must be a list of [text, slot] pairs.")
    # The filter reads a row of the official file as it stands.
    return json.dumps(
        {name: fields.get(name) or "" for name in ("pred_intent", "pred_annot_utt")} | {"pred_slots": slots}
    )
