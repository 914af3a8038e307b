"""A table for the terminal, and in Markdown."""

import re
import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from lm_eval_africa.results.tables import captions, layout
from lm_eval_africa.results.tables.table import Entry, Table

_GAP = "  "
# In characters of figures. With the names, about what a rendered page holds.
_MARKDOWN_ROOM = 84


def terminal(table: Table, width: int, cautions: Sequence[str] = ()) -> str:
    columns, lines = layout.lines(table, lambda entry: entry.text)
    header = layout.Line("system", {name: name for name in columns}, False)
    widths = {name: max(len(line.cells.get(name, "")) for line in (header, *lines) if line.cells) for name in columns}
    names = max(len(line.name) for line in (header, *lines))

    def shown(line: layout.Line, panel: Sequence[str]) -> str:
        if line.cells is None:
            return f"{line.name}:"
        return _GAP.join([line.name.ljust(names), *(line.cells.get(name, "").rjust(widths[name]) for name in panel)])

    room = max(width - names, width // 2)
    panels = layout.panels(columns, [widths[name] + len(_GAP) for name in columns], room)
    body = "\n\n".join("\n".join(shown(line, panel).rstrip() for line in (header, *lines)) for panel in panels)
    if table.board is None:
        return f"{table.heading}\n{body}"
    notes = [" ".join([captions.shared_settings(table.board), *captions.legend(table)]), *cautions]
    return "\n".join([f"{table.heading}, in percent", body, *(textwrap.fill(note, width) for note in notes)])


def markdown(table: Table) -> str:
    columns, lines = layout.lines(table, _markdown_cell)
    _, plain = layout.lines(table, lambda entry: entry.text)
    widths = [3 + max(len(name), *(len((line.cells or {}).get(name, "")) for line in plain)) for name in columns]

    def cells(line: layout.Line, panel: Sequence[str]) -> list[str]:
        name = _escaped(line.name)
        return [f"*{name}*" if line.cells is None else name, *((line.cells or {}).get(one, "") for one in panel)]

    panels = [
        tabulate(
            [cells(line, panel) for line in lines],
            ["system", *map(_escaped, panel)],
            "pipe",
            disable_numparse=True,
            colalign=["left", *["right"] * len(panel)],
        )
        for panel in layout.panels(columns, widths, _MARKDOWN_ROOM)
    ]
    return "\n\n".join([f"### {_escaped(table.heading)}", *panels, _escaped(captions.caption(table))]) + "\n"


def _markdown_cell(entry: Entry) -> str:
    number = f"**{entry.number}**" if entry.is_best else entry.number
    return number + ("†" if entry.is_tied else "") + (f" ± {entry.deviation}" if entry.deviation else "")


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))
