"""A table as LaTeX floats that fit the narrowest of the usual pages. They need only the booktabs package."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from lm_eval_africa.results.tables import captions, layout
from lm_eval_africa.results.tables.layout import Line
from lm_eval_africa.results.tables.table import WITHOUT_SOURCE, Entry, Table

# The class `article`, in digits and lines of the tables' 8-point type.
_PAGE_WIDTH, _PAGE_LINES, _EM = 80, 55, 2
# The space between two columns, and a panel's header and rules.
_GAP, _PANEL_LINES = 1.2, 2.6
_LONGEST_NAME, _LONGEST_HEADING = 24, 16
_CAPTION_CHARACTERS_A_LINE = 42

_ESCAPES = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "|": "$|$", "<": "$<$", ">": "$>$", "`": r"\`{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$", "†": r"$\dagger$", "–": "--", "…": r"\ldots{}"}
)
# pdfLaTeX knows few accented letters as they stand, and none of Yoruba's with a dot. Those above a letter come first.
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030c\u0323\u0327\u0331", "`'^~=.\"vdcb", strict=True))
_ACCENTED = re.compile(f"([A-Za-z])([{''.join(_ACCENTS)}]+)")


class _Panel(NamedTuple):
    text: str
    # In lines.
    height: float


def latex(table: Table, label: str) -> str:
    caption = captions.caption(table)
    room = _PAGE_LINES - len(caption) / _CAPTION_CHARACTERS_A_LINE
    columns, lines = layout.lines(table, _cell)
    floats = _paged(_languages_across(table, columns, lines, room), room)
    if table.board and len(floats) > 1:
        turned = _languages_down(table, columns, lines, room)
        floats = min(floats, _paged(turned, room), key=len) if turned else floats
    texts = [rf"\caption{{{_escaped(caption)}}}\label{{{label}}}"]
    texts += [rf"\caption{{Table~\ref{{{label}}}, continued.}}"] * (len(floats) - 1)
    return "\n".join(map(_float, floats, texts))


def _languages_across(table: Table, columns: Sequence[str], lines: Sequence[Line], room: float) -> list[_Panel]:
    """A row for each system, in as many panels as the columns need."""
    names = max(_width(part) for line in lines for part in ("System", *_wrapped(line.name, _LONGEST_NAME)))
    widths = [_GAP + max(_figures_width(table, [name]), _heading_width(name)) for name in columns]
    panels = layout.panels(columns, widths, _PAGE_WIDTH - names)
    return [_by_system(panel, part) for part in _parts(lines, room - _PANEL_LINES) for panel in panels]


def _languages_down(table: Table, columns: Sequence[str], lines: Sequence[Line], room: float) -> list[_Panel]:
    """The means by system, and under them a row for each language, where the systems go by their numbers.

    Empty if there are too many systems for that.
    """
    assert table.board is not None
    languages = table.board.languages
    systems = [line.cells for line in lines if line.cells is not None]
    numbers = [f"({number})" for number in range(1, len(systems) + 1)]
    width = _EM + max(map(_width, languages)) + len(systems) * (_GAP + _figures_width(table, languages))
    side_by_side = int((_PAGE_WIDTH + _EM) // width)
    means = [name for name in columns if name not in languages]
    if not (side_by_side and means):
        return []
    unused = iter(numbers)
    numbered = [line if line.cells is None else line._replace(name=f"{next(unused)} {line.name}") for line in lines]
    panels = _languages_across(table, means, numbered, room)
    count = ceil(len(languages) / (side_by_side * int(room - _PANEL_LINES)))
    height = ceil(len(languages) / count / side_by_side)
    for first in range(0, len(languages), height * side_by_side):
        rows = []
        for place in range(first, first + height):
            codes = languages[place : first + height * side_by_side : height]
            cells = [text for code in codes for text in (_escaped(code), *(one.get(code, "") for one in systems))]
            rows.append(_row(cells))
        alignment = r"@{\hspace{1em}}".join(["l" + "r" * len(systems)] * side_by_side)
        panels.append(_Panel(_tabular(alignment, ["", *numbers] * side_by_side, rows), _PANEL_LINES + height))
    return panels


def _paged(panels: Sequence[_Panel], room: float) -> list[list[_Panel]]:
    return layout.filled(panels, [panel.height for panel in panels], room)


def _float(panels: Sequence[_Panel], caption: str) -> str:
    body = "\n\n\\smallskip\n".join(panel.text for panel in panels)
    size = r"\centering\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{0.3em}"
    return f"\\begin{{table*}}[tp]\n{size}\n{body}\n{caption}\n\\end{{table*}}\n"


def _parts(lines: Sequence[Line], room: float) -> Iterator[list[Line]]:
    """More systems than a page has lines go on under their block's heading."""
    part: list[Line] = []
    heading: list[Line] = []
    for line in lines:
        if line.opens_block:
            heading = []
        # A heading needs a row under it.
        needed = _height(line) + (2 if line.cells is None else 0)
        if part and sum(map(_height, part)) + needed > room:
            yield part
            part = list(heading)
        if line.cells is None:
            heading = [line]
        part.append(line)
    yield part


def _by_system(columns: Sequence[str], lines: Sequence[Line]) -> _Panel:
    rows = []
    for number, line in enumerate(lines):
        if line.opens_block and number:
            rows.append(r"\midrule")
        if line.cells is None:
            rows.append(_row([rf"\multicolumn{{{len(columns) + 1}}}{{@{{}}l}}{{\emph{{{_escaped(line.name)}}}}}"]))
        else:
            cells = [line.cells.get(name, "").replace("–", "--") for name in columns]
            rows.append(_row([_stacked(line.name, _LONGEST_NAME, "l", "t"), *cells]))
    header = ["System", *(_stacked(name, _LONGEST_HEADING, "r", "b") for name in columns)]
    return _Panel(_tabular("l" + "r" * len(columns), header, rows), _PANEL_LINES + sum(map(_height, lines)))


def _tabular(alignment: str, header: Sequence[str], rows: Sequence[str]) -> str:
    """As wide as the text, so that panels line up. One of a few columns keeps its own width."""
    opening, closing = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{alignment}}}", r"\end{tabular*}"
    if len(header) <= 4:
        opening, closing = rf"\begin{{tabular}}{{@{{}}{alignment}}}", r"\end{tabular}"
    return "\n".join([opening, r"\toprule", _row(header), r"\midrule", *rows, r"\bottomrule", closing])


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(entry: Entry) -> str:
    number = rf"\textbf{{{entry.number}}}" if entry.is_best else entry.number
    mark = r"\rlap{$^\dagger$}" if entry.is_tied else ""
    return number + mark + (rf"$_{{\pm {entry.deviation}}}$" if entry.deviation else "")


def _wrapped(text: str, longest: int) -> list[str]:
    return textwrap.wrap(text, longest) or [""]


def _stacked(text: str, longest: int, side: str, edge: str) -> str:
    first, *rest = map(_escaped, _wrapped(text, longest))
    if not rest:
        return first
    body = r"\\".join([first, *rest])
    return rf"\begin{{tabular}}[{edge}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def _height(line: Line) -> float:
    return len(_wrapped(line.name, _LONGEST_NAME)) + (0.5 if line.opens_block else 0)


def _figures_width(table: Table, columns: Sequence[str]) -> float:
    """A full stop is narrow, which makes up for bold digits. Lowered, a deviation takes about a digit a character."""
    if columns == [layout.INTERVAL]:
        return max(len(row.entries[table.columns[0]].range) for row in table.rows if table.columns[0] in row.entries)
    entries = [row.entries[name] for row in table.rows for name in columns if name in row.entries]
    return 0.15 + max(len(entry.text.replace(" ", "")) for entry in entries)


def _heading_width(name: str) -> float:
    return max(map(_width, _wrapped(name, _LONGEST_HEADING)))


def _width(text: str) -> float:
    """In digits, and rather too much than too little."""
    narrow, wide = "fijlrst.,:;()[]-_ ^", "mw%#&+=<>@…"
    return sum(0.75 if one in narrow else 1.65 if one in wide or one.isupper() else 1.1 for one in text)


def _escaped(text: str) -> str:
    escaped = " ".join(text.split()).replace("--", "-\0-").translate(_ESCAPES).replace("\0", "{}")
    escaped = unicodedata.normalize("NFC", _ACCENTED.sub(_accented, unicodedata.normalize("NFD", escaped)))
    return escaped.replace(WITHOUT_SOURCE.translate(_ESCAPES), r"AVG$^{\mathrm{src}}$")


def _accented(found: re.Match[str]) -> str:
    text = found[1]
    for command in (command for mark, command in _ACCENTS.items() if mark in found[2]):
        text = f"\\{command}{{{text}}}"
    return text
