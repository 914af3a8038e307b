"""A row's gold spans, whether its file marks them in the text or lists their offsets."""

import ast
import re
from typing import Any

from lm_eval_africa.catalog.benchmark import Columns
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.slots.tokens import SPAN, Span

# A list in a table's cell, as JSON or as Python prints it.
_LIST = re.compile(r"\s*\[\s*(\]\s*$|[\[{(])")
_OFFSET_KEYS = (("start", "start_byte", "begin"), ("end", "limit_byte", "stop"), ("label", "slot", "type"))


def is_marked_text(given: object) -> bool:
    return isinstance(given, str) and bool(given.strip()) and not _LIST.match(given)


def gold_spans(record: Record, columns: Columns) -> list[Span]:
    """In characters of the text, from left to right, with the slots as they are written."""
    text, given = record.text(columns.text), record.fields.get(columns.spans, False)
    if given is None:
        return []
    if not isinstance(given, list):
        given = record.text(columns.spans)
        if is_marked_text(given):
            return _marked(record, columns, text, given)
    try:
        listed = ast.literal_eval(given.strip() or "[]") if isinstance(given, str) else given
        spans = [_listed(entry) for entry in listed]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        example = '[{"start": 5, "end": 9, "label": "amount"}]'
        raise record.error(f"{columns.spans} cannot be read. Write a list of spans, as in {example}.") from None
    for (slot, start, end), entry in zip(spans, listed, strict=True):
        quoted = entry.get("text", text[start:end]) if isinstance(entry, dict) else text[start:end]
        if not (0 <= start < end <= len(text) and text[start:end].strip() and quoted == text[start:end]):
            raise record.error(
                f"the span {slot} from {start} to {end} is not a part of {columns.text}, or not its own text. "
                "Count characters from 0, up to just after its last."
            )
        if isinstance(given, str) and "\n" in text[:end]:
            raise record.error(
                "in a table, a line break may count as one character or as two, so offsets after it are not sure. "
                "Mark the slots in the text, or use JSON Lines."
            )
    return sorted(spans, key=lambda span: (span.start, -span.end))


def _listed(entry: Any) -> Span:
    if isinstance(entry, dict):
        fields = {str(key).lower(): value for key, value in entry.items()}
        entry = [next((fields[key] for key in keys if key in fields), None) for keys in _OFFSET_KEYS]
    start, end, slot = entry
    if not (isinstance(slot, str) and slot.strip()):
        raise ValueError
    return Span(slot.strip(), int(start), int(end))


def _marked(record: Record, columns: Columns, text: str, annotated: str) -> list[Span]:
    """Spacing may differ between the text and its annotated copy, so only the other characters are counted."""
    pieces = SPAN.split(annotated)
    places = [place for place, character in enumerate(text) if not character.isspace()]
    copy, counted = "".join(pieces[0].split()), []
    for slot, words, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        start = len(copy)
        copy += "".join(words.split())
        counted.append((slot.strip(), start, len(copy)))
        copy += "".join(after.split())
    if copy != "".join(text.split()) or any(start == end or not slot for slot, start, end in counted):
        if "[" in copy.replace("[", "", text.count("[")):
            cause = "has a bracket that is not closed, or has no slot in it"
        else:
            cause = f"has other words than {columns.text}"
        raise record.error(f"{columns.spans} {cause}. Write it as {columns.text} with each slot marked [slot : words].")
    return [Span(slot, places[start], places[end - 1] + 1) for slot, start, end in counted]
