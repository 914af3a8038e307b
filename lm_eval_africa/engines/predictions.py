"""Predictions made elsewhere, matched to the tasks' documents."""

import json
from collections.abc import Sequence
from pathlib import Path

from lm_eval_africa.errors import UserError, first_few
from lm_eval_africa.files.reading import Record, id_field, json_records, table_records, text_field
from lm_eval_africa.prompting.catalog import LANGUAGES
from lm_eval_africa.prompting.plan import Plan


def read_predictions(path: Path, plans: Sequence[Plan]) -> dict[str, dict[str, str]]:
    """Each task's outputs by id: exactly one for every document."""
    is_table = path.suffix.lower() in (".csv", ".tsv", ".txt")
    codes = {_folded(plan.spec.language): plan.spec.language for plan in plans}
    known = {_folded(code) for table in LANGUAGES.values() for code in table}
    outputs: dict[str, dict[str, str]] = {code: {} for code in codes.values()}
    repeated = []
    for record in table_records(path, ("id", "output")) if is_table else json_records(path):
        line, fields = record
        named = str(fields.get("language") or fields.get("locale") or "")
        if not named and len(codes) > 1:
            raise UserError(f"{path}, line {line}: with several tasks, each row needs a 'language' or 'locale'.")
        if named and _folded(named) not in codes:
            # A file may hold more languages than are being scored.
            if _folded(named) in known:
                continue
            raise UserError(f"{path}, line {line}: unknown language {named!r}. Use {first_few(outputs)}.")
        found = outputs[codes[_folded(named)]] if named else next(iter(outputs.values()))
        identifier = id_field(path, record)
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
    return {plan.spec.name: outputs[plan.spec.language] for plan in plans}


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
