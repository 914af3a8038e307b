"""A table as lines of cells, and its columns dealt into panels that fit a width."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple, TypeVar

from lm_eval_africa.results.tables.table import Entry, Row, Table
from lm_eval_africa.results.tidy import MEAN

T = TypeVar("T")

INTERVAL = "95% CI"


class Line(NamedTuple):
    name: str
    # By column. None for a block's heading.
    cells: dict[str, str] | None
    opens_block: bool


def lines(table: Table, cell: Callable[[Entry], str]) -> tuple[list[str], list[Line]]:
    """The columns and the lines. Only the mean, or a lone language, has room for its interval."""
    lead, *rest = table.columns

    def cells(row: Row) -> dict[str, str]:
        interval = {INTERVAL: row.entries[lead].range} if lead in row.entries else {}
        return {name: cell(entry) for name, entry in row.entries.items()} | interval

    found = []
    for heading, rows in table.blocks.items():
        if heading:
            found.append(Line(heading, None, True))
        found += [Line(row.name, cells(row), False) for row in rows]
    if table.majority:
        if len(table.blocks) > 1:
            found.append(Line("No model", None, True))
        found.append(Line(table.majority.name, cells(table.majority), len(table.blocks) == 1))
    has_intervals = (
        table.board and (lead == MEAN or not rest) and any((line.cells or {}).get(INTERVAL) for line in found)
    )
    return [lead, INTERVAL, *rest] if has_intervals else table.columns, found


def panels(columns: Sequence[str], widths: Sequence[float], room: float) -> list[list[str]]:
    """As few as fit, and as even as can be."""
    fewest = len(filled(columns, widths, room))
    narrower = (filled(columns, widths, width) for width in range(ceil(sum(widths) / fewest), ceil(room)))
    return next((found for found in narrower if len(found) == fewest), filled(columns, widths, room))


def filled(items: Sequence[T], sizes: Sequence[float], room: float) -> list[list[T]]:
    """In order, as many together as have room."""
    found: list[list[T]] = [[]]
    taken = 0.0
    for item, size in zip(items, sizes, strict=True):
        if found[-1] and taken + size > room:
            found.append([])
            taken = 0
        found[-1].append(item)
        taken += size
    return found
