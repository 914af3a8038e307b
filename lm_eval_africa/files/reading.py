"""Users' files as text and as records. Every error names the file, the line and the fix."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from lm_eval_africa.errors import UserError, first_few
from lm_eval_africa.surrogates import with_whole_characters

# Under "loose", a row is one line, and a field may go on after its closing quote, as pandas allows.
Quoting = Literal["strict", "loose", "none"]

MAX_FILE_BYTES = 512 * 2**20
MAX_FIELD_CHARACTERS = 4_000_000
# Room for a title and notes above a table.
HEADER_WITHIN_LINES = 20

_NOT_TEXT = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], "an Excel workbook"),
    **dict.fromkeys([".ods", ".numbers"], "a spreadsheet"),
    **dict.fromkeys([".gz", ".bz2", ".xz", ".zst", ".zip"], "compressed"),
    **dict.fromkeys([".parquet", ".arrow", ".feather", ".pkl", ".npy"], "a binary table"),
}


class Record(NamedTuple):
    """One row of a file, with its keys in lower case."""

    path: Path
    line: int
    fields: dict[str, Any]

    def error(self, message: str) -> UserError:
        return UserError(f"{self.path}, line {self.line}: {message}")

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        if not isinstance(value, str):
            raise self.error(f"'{name}' is missing or is not text. Add it. The row has: {first_few(self.fields, 12)}.")
        return value

    def code(self, name: str) -> str:
        """An id or a label as text, also where a spreadsheet or data frame made a number of it."""
        value = self.fields.get(name)
        written = str(value).strip() if isinstance(value, str | int | float) else ""
        if not written:
            raise self.error(f"'{name}' is missing, empty or not one value. Fill it, or remove the row.")
        return re.sub(r"^(-?\d+)\.0+$", r"\1", written)


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise UserError(f"{path} is larger than the limit of {limit // 2**20} MiB. Is it the right file?")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        if path.suffix.lower() in _NOT_TEXT or zipfile.is_zipfile(path):
            kind = _NOT_TEXT.get(path.suffix.lower(), "a workbook or a zip archive")
            raise UserError(f"{path} is {kind}, not a text file. Save or unpack it as CSV in UTF-8.") from None
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def count_lines(path: Path) -> int:
    """Those that were written to their end."""
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))


def table_records(path: Path, columns: Sequence[str], quoting: Quoting = "strict") -> Iterator[Record]:
    """The rows of a CSV or TSV file."""
    lines = io.StringIO(read_text(path))
    header_line, delimiter = _find_header(path, lines, columns)
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        strict=quoting == "strict",
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
    )
    line = header_line
    usual_limit = csv.field_size_limit(MAX_FIELD_CHARACTERS)
    try:
        header = [name.strip().lower() for name in next(reader)]
        for column in columns:
            if header.count(column) != 1:
                raise UserError(f"{path}, line {line}: the header needs exactly one column '{column}'.")
        width = max(place for place, name in enumerate(header, 1) if name)
        line = header_line + reader.line_num
        for row in reader:
            # Files that were joined have the header again.
            if any(field.strip() for field in row) and not _is_header(row, header):
                if quoting == "loose" and any("\n" in field for field in row):
                    raise csv.Error("it runs on over the end of its line")
                if delimiter == "\t" and _has_swallowed_rows(row):
                    raise csv.Error("it runs on over rows that are whole")
                if len(row) < width or any(field.strip() for field in row[len(header) :]):
                    raise UserError(
                        f"{path}, line {line}: {len(row)} fields under a header of {width}. Put a field "
                        f"that holds {delimiter!r} or a line break in double quotes, and leave none out."
                    )
                yield Record(path, line, dict(zip(header, row, strict=False)))
            line = header_line + reader.line_num
    except csv.Error as error:
        if "limit" in str(error):
            raise _too_long(path, line) from None
        raise UserError(
            f'{path}, line {line}: a quote is not closed ({error}). Close it, and write " in a quoted field as "". '
            "If your benchmark's files use no quoting, add `quoting: none` to its YAML file."
        ) from None
    finally:
        csv.field_size_limit(usual_limit)


def _is_header(row: Sequence[str], header: Sequence[str]) -> bool:
    names = (field.strip("\ufeff ").lower() for field in row)
    return len(row) == len(header) and all(map(str.__eq__, names, header))


def _has_swallowed_rows(row: Sequence[str]) -> bool:
    """In a file with no quoting, one text may open with a quote and a later one end with one."""
    lines = "\t".join(row).split("\n")
    return len(lines) > 1 and all(line.count("\t") == len(row) - 1 for line in lines)


def _find_header(path: Path, lines: io.StringIO, columns: Sequence[str]) -> tuple[int, str]:
    """Move `lines` to the first that has `columns` as fields; give its number and separator."""
    nearest_line, nearest = 1, list[str]()
    for number in range(1, HEADER_WITHIN_LINES + 1):
        start, line = lines.tell(), lines.readline(100_000)
        for delimiter in "\t,;|":
            names = [name.strip().lower() for name in next(csv.reader([line], delimiter=delimiter), [])]
            if set(names) >= set(columns):
                lines.seek(start)
                return number, delimiter
            if len(set(names) & set(columns)) > len(set(nearest) & set(columns)):
                nearest_line, nearest = number, names
    if not nearest:
        raise UserError(f"{path}, line 1: no header with the columns {', '.join(columns)}. Add one, or rename yours.")
    absent = next(column for column in columns if column not in nearest)
    raise UserError(
        f"{path}, line {nearest_line}: the header has no column '{absent}'. Add it, or correct its name. "
        f"The header has: {first_few(nearest, 12)}."
    )


def json_records(path: Path) -> Iterator[Record]:
    """The objects of a JSON Lines file."""
    # Not splitlines(): JSON strings may hold the other Unicode line separators.
    for line, text in enumerate(read_text(path).split("\n"), 1):
        if len(text) > MAX_FIELD_CHARACTERS:
            raise _too_long(path, line)
        if not text.strip():
            continue
        try:
            record = msgspec.json.decode(with_whole_characters(text), type=dict)
        except (msgspec.DecodeError, RecursionError) as error:
            raise UserError(
                f"{path}, line {line}: {error}. Write one whole JSON object on each line, with null for NaN."
            ) from None
        yield Record(path, line, {key.lower(): value for key, value in record.items()})


def _too_long(path: Path, line: int) -> UserError:
    return UserError(
        f"{path}, line {line}: a field passes the limit of {MAX_FIELD_CHARACTERS:,} characters. "
        "Shorten it, or close its quote."
    )
