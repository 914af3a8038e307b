"""The rows of one language and split, read through the benchmark's column map."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import get_args

from lm_eval_africa.catalog.benchmark import Benchmark, Columns, Split
from lm_eval_africa.data.locating import locate
from lm_eval_africa.documents import SAMPLE, language_key
from lm_eval_africa.errors import MissingSplitError, unknown
from lm_eval_africa.files.reading import Record, json_records, table_records


def read_rows(benchmark: Benchmark, language: str, split: str, data_dir: str | None) -> Iterator[tuple[str, Record]]:
    """Each with its id, in the file's order."""
    path = locate(benchmark, language, split, data_dir)
    columns = benchmark.columns_by_code[language]
    splits = {name.lower(): ours for ours in get_args(Split) for name in benchmark.split_names(ours)}
    ids: set[str] = set()
    id_column = columns.id
    for record in _records(benchmark, columns, path, split):
        if id_column is None:
            id_column = "id" if "id" in record.fields else ""
        if "split" in record.fields and not (columns.split or "{split}" in benchmark.files):
            raise record.error(
                f"all rows would be scored, whatever their split. Add `split: split` to columns in {benchmark.path}."
            )
        if columns.split and _split_of(record, columns.split, splits) != split:
            continue
        if columns.language and language != SAMPLE and not _is_in(language, record, benchmark):
            continue
        identifier = record.code(id_column) if id_column else str(len(ids))
        if identifier in ids:
            otherwise = "" if benchmark.is_built_in else ' Or number the rows, with `id: ""` under columns.'
            raise record.error(f"id {identifier} stands twice. Keep one row.{otherwise}")
        ids.add(identifier)
        if not (benchmark.skip_empty and _is_empty(record, columns)):
            yield identifier, record
    if not ids:
        where = f" whose {columns.split} is '{benchmark.split_names(split)[0]}'" if columns.split else ""
        raise MissingSplitError(f"{path} has no rows of {language}{where}. The {split} split needs at least one.")


def _records(benchmark: Benchmark, columns: Columns, path: Path, split: str) -> Iterator[Record]:
    if path.suffix.lower() in (".jsonl", ".json", ".ndjson"):
        return json_records(path)
    needed = [columns.id, columns.split, columns.headline, columns.text]
    if split != "heldout":
        needed += [columns.label, columns.spans]
    if "{language}" not in benchmark.files:
        needed.append(columns.language)
    return table_records(path, [name for name in needed if name], benchmark.quoting)


def _is_empty(record: Record, columns: Columns) -> bool:
    return not any(record.text(name).strip() for name in (columns.headline, columns.text) if name)


def _split_of(record: Record, column: str, splits: Mapping[str, str]) -> str:
    name = record.text(column).strip().lower()
    if name not in splits:
        raise record.error(unknown(column, name, splits))
    return splits[name]


def _is_in(language: str, record: Record, benchmark: Benchmark) -> bool:
    """In a file of one language, the column only guards against a mix-up."""
    column, has_own_file = benchmark.columns.language, "{language}" in benchmark.files
    if has_own_file and column not in record.fields:
        return True
    named = record.text(column)
    found = benchmark.code_by_key.get(language_key(named))
    if found == language:
        return True
    if has_own_file:
        raise record.error(f"the row's {column} is {named}, not {language}. Move it to its own file.")
    if found is None:
        raise record.error(f"{unknown('language', named, benchmark.codes)} Or list it in {benchmark.path}.")
    return False
