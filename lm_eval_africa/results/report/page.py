"""The page: one HTML file that opens offline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from lm_eval_africa.results import naming, parallel
from lm_eval_africa.results.collection import Collection
from lm_eval_africa.results.figures import drawing, of_scores
from lm_eval_africa.results.report.ablation import grid_view
from lm_eval_africa.results.report.errors import Tally, cautions_of, errors_of
from lm_eval_africa.results.report.examples import Examples
from lm_eval_africa.results.systems import SystemRow
from lm_eval_africa.results.tables import captions, from_samples
from lm_eval_africa.results.tables.boards import short_names
from lm_eval_africa.results.tables.table import Table, published, table

_HERE = Path(__file__).parent
_SCRIPTS = ("view.js", "saving.js", "scores.js", "errors.js", "examples.js")


def html(collection: Collection, tables: Sequence[Table], source: str | None, with_examples: bool) -> str:
    """`tables` are those of the main metric."""
    names = _run_names(collection)
    results = [result for system in names for result in system.row]
    charts = list(map(_charts, tables))
    grids = list(map(grid_view, collection.grids))
    every_chart = [chart for own in charts for chart in own] + [chart for grid in grids for chart in grid["charts"]]
    is_large = parallel.are_large(result.samples_path for result in results if result.samples_path)
    drawings = parallel.started(drawing.svg, [(chart.spec,) for chart in every_chart], is_large)
    sections: list[dict[str, Any]] = [
        _section(one, source) | {"charts": own, "shows_published": _shows_published(one, tables[:place])}
        for place, (one, own) in enumerate(zip(tables, charts, strict=True))
    ]
    data = _data(names, with_examples)
    drawn = dict(zip(every_chart, drawings, strict=True))
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.globals |= {"caption": captions.caption, "published": published}
    return pages.get_template("page.html").render(
        sections=sections,
        metrics=list(dict.fromkeys(one.metric for section in sections for one in section["tables"] if one.metric)),
        grids=grids,
        drawn=drawn,
        runs=names,
        marks=sorted({mark for system in names for mark in system.marks}),
        has_errors=bool(data["runs"]),
        has_examples=bool(data["runs"]) and with_examples,
        unlogged=sum(not result.samples_path for result in results),
        # So that no text can end the <script> element that holds it.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
        script="\n".join((_HERE / "scripts" / name).read_text(encoding="utf-8") for name in _SCRIPTS),
        style=(_HERE / "page.css").read_text(encoding="utf-8"),
    )


def _charts(main: Table) -> list[drawing.Chart]:
    if main.board is None or len(main.rows) == len(main.columns) == 1:
        return []
    return [chart for draw in of_scores.CHARTS.values() if (chart := draw(main))]


def _section(main: Table, source: str | None) -> dict[str, Any]:
    board = main.board
    if board is None:
        return {"tables": [main], "cautions": []}
    others = [table(board, metric, source) for metric in board.family.aggregations if metric != main.metric]
    tables = [main, *(one for one in others if one.columns)]
    if main.is_score:
        from_samples.mark_ties(main)
    from_samples.add_majority([one for one in tables if one.is_score])
    return {"tables": tables, "cautions": cautions_of(main, with_samples=True)}


def _shows_published(main: Table, earlier: Sequence[Table]) -> bool:
    """Once for each family, and not beside sample rows."""
    return "sample rows" not in main.marks and all(main.title != other.title for other in earlier)


def _run_names(collection: Collection) -> dict[SystemRow, str]:
    """Each says all that tells its run from the others in the page."""
    names = {}
    for family, systems in collection.families.items():
        rows = [system.row for system in systems]
        labels = naming.told_apart(naming.described(rows, short_names(systems)), rows)
        for system, label in zip(systems, labels, strict=True):
            names[system] = " · ".join([label, family.task("*"), *system.marks])
    return names


def _data(names: dict[SystemRow, str], with_examples: bool) -> dict[str, Any]:
    errors = errors_of([result for system in names for result in system.row])
    examples = Examples(list(errors.values())) if with_examples and errors else None
    runs = []
    for system, name in names.items():
        tasks = [errors[result] for _, result in sorted(system.results.items()) if result in errors]
        together = Tally()
        shown = []
        for task in tasks:
            together.add(task.tally)
            own = {"language": task.result.spec.language, "rows": task.result.rows, "errors": task.tally.for_the_page()}
            shown.append(own | (examples.of(task) if examples else {}))
        if tasks:
            runs.append({"name": name, "errors": together.for_the_page(), "tasks": shown})
    return {"runs": runs} | (examples.shared() if examples else {})
