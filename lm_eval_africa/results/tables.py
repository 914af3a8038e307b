"""The model × language table, and its Markdown and LaTeX forms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tabulate import tabulate

from lm_eval_africa.catalog.tasks import Family
from lm_eval_africa.documents import SAMPLE
from lm_eval_africa.results.runs import Estimate
from lm_eval_africa.results.systems import SystemRow


@dataclass(frozen=True)
class Entry:
    """A figure in percent."""

    value: str = ""
    # Its interval, or the language that it belongs to.
    note: str = ""

    @classmethod
    def of(cls, estimate: Estimate | None) -> "Entry":
        if estimate is None:
            return cls()
        low, high = estimate.interval
        return cls(f"{100 * estimate.value:.1f}", f"{100 * low:.1f}–{100 * high:.1f}")


@dataclass(frozen=True)
class Row:
    label: str
    marks: list[str]
    entries: dict[str, Entry]


@dataclass(frozen=True)
class Table:
    family: Family
    metric: str
    columns: list[str]
    rows: list[Row]
    # By a heading that names their source.
    published: dict[str, list[Row]]

    @property
    def title(self) -> str:
        return f"{self.family.benchmark.shown_name} ({self.family.task('*')}): {self.metric}"


def table(family: Family, systems: Sequence[SystemRow], metric: str, source: str | None) -> Table:
    languages = sorted({code for system in systems for code in system.results})
    rows = [_row(system, metric, source, len(languages)) for system in systems]
    published = _published(family, metric) if languages != [SAMPLE] else {}
    named = {name for shown in (rows, *published.values()) for row in shown for name in row.entries}
    summary = [name for name in ("mean", *family.benchmark.groups, "AVG^src", "best", "worst") if name in named]
    return Table(family, metric, summary + languages, rows, published)


def _published(family: Family, metric: str) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for paper in family.benchmark.published:
        heading = f"Another protocol than ours, published in {paper.source}. {paper.note}".strip()
        for system in paper.systems:
            if metric in system.scores:
                entries = {name: Entry(f"{value:.1f}") for name, value in system.scores[metric].items()}
                label = ", ".join(filter(None, [system.name, system.setting]))
                found.setdefault(heading, []).append(Row(label, [], entries))
    return found


def _row(system: SystemRow, metric: str, source: str | None, languages: int) -> Row:
    scores = {code: result.scores[metric] for code, result in system.results.items()}
    entries = {code: Entry.of(score) for code, score in scores.items()}
    label, marks = system.label, system.marks
    if len(scores) > 1:
        entries["mean"] = Entry.of(system.mean(metric, scores))
        for group, codes in system.first.spec.benchmark.members.items():
            if group != "all" and set(codes) <= scores.keys():
                entries[group] = Entry.of(system.mean(metric, codes))
        for name, pick in ("best", max), ("worst", min):
            code = pick(scores, key=lambda code: scores[code].value)
            entries[name] = Entry(entries[code].value, code)
        if len(scores) < languages:
            marks.append(f"{len(scores)} of {languages} languages")
        first = system.first
        source = source or first.settings.get("shot_language") or first.model_arguments.get("train_language")
        if source:
            entries["AVG^src"] = Entry.of(system.mean(metric, scores.keys() - {source}))
            label += f", source {source}"
    return Row(label, marks, entries)


def _cells(table: Table) -> list[list[str]]:
    """Our rows alone: published ones are from other settings, and belong in a paper with their citation."""
    return [
        [
            row.label + (f" [{', '.join(row.marks)}]" if row.marks else ""),
            *(
                f"{entry.value} ({entry.note})" if entry.value else ""
                for entry in (row.entries.get(name, Entry()) for name in table.columns)
            ),
        ]
        for row in table.rows
    ]


def markdown(table: Table) -> str:
    def text(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(cell.split()))

    cells = [list(map(text, row)) for row in _cells(table)]
    body = tabulate(cells, ["model", *table.columns], "pipe", disable_numparse=True)
    return f"**{text(table.title)}**, in percent (95% interval)\n\n{body}\n"


def latex(table: Table) -> str:
    """Needs the booktabs package."""
    cells = [[" ".join(cell.replace("–", "--").split()) for cell in row] for row in _cells(table)]
    body = tabulate(cells, ["model", *table.columns], "latex_booktabs", disable_numparse=True)
    body = body.replace(r"AVG\^{}src", r"AVG$^{\mathrm{src}}$")
    return f"% {table.title}, in percent (95% interval)\n{body}\n"
