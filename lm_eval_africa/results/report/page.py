"""From runs to the report's file."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from lm_eval_africa.catalog.tasks import NOT_SCORES, Family
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.writing import write_text
from lm_eval_africa.results import tables
from lm_eval_africa.results.grid import MANIFEST, Grid
from lm_eval_africa.results.report import details
from lm_eval_africa.results.runs import read_run
from lm_eval_africa.results.systems import SystemRow, by_family

# Shared by all tasks. With the 5 MB of the charting library, the page stays under 15 MB.
EXAMPLE_BYTES = 5_000_000
_TEXT_FORMS = {".md": tables.markdown, ".tex": tables.latex}


def report(runs: Sequence[Path], output: Path, source: str | None = None, metric: str | None = None) -> None:
    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", *_TEXT_FORMS):
        raise UserError(f"Cannot tell the form of {output}. End its name in .html, .md or .tex.")
    grids = [grid for run in runs if (run / MANIFEST).is_file() for grid in Grid.read_all(run)]
    results = [result for run in runs if not (run / MANIFEST).is_file() for result in read_run(run)]
    for grid in grids:
        results += [result for cell in grid.selected() + grid.finished() for result in grid.named_results(cell)]
    families = by_family(result for result in results if result.scores)
    if not families:
        raise UserError(f"{runs[0]} holds no scores: no cell has finished, or it was run with --predict_only.")
    if source and not any(source in family.benchmark.by_code for family in families):
        raise UserError(unknown("--source", source, [code for family in families for code in family.benchmark.by_code]))
    offered = [name for family in families for name in family.scores]
    if metric and metric not in offered:
        raise UserError(unknown("--metric", metric, offered))
    sections = []
    for family, systems in families.items():
        metrics = sorted(family.scores, key=lambda name: name != metric)
        own_source = source if source in family.benchmark.by_code else None
        shown = metrics[:1] if suffix in _TEXT_FORMS else metrics
        sections.append([tables.table(family, systems, name, own_source) for name in shown])
    if suffix in _TEXT_FORMS:
        write_text(output, "\n".join(_TEXT_FORMS[suffix](section[0]) for section in sections))
    else:
        write_text(output, _html(families, sections, grids))


def _html(families: dict[Family, list[SystemRow]], sections: list[list[tables.Table]], grids: list[Grid]) -> str:
    from plotly.offline import get_plotlyjs

    from lm_eval_africa.results.report.ablation import grid_view

    systems = [system for found in families.values() for system in found]
    results = [result for system in systems for result in system.results.values()]
    logged = sum(bool(result.samples_path) for result in results)
    data = {
        "scores": [_scores(section[0], found) for section, found in zip(sections, families.values(), strict=True)],
        "grids": [grid_view(grid) for grid in grids],
        "details": [entry for system in systems for entry in _details(system, EXAMPLE_BYTES // max(1, logged))],
    }
    here = Path(__file__).parent
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(here), autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.get_template("page.html").render(
        sections=sections,
        systems=systems,
        grids=data["grids"],
        marks=sorted({mark for system in systems for mark in system.marks}),
        input_metrics=[name for name in NOT_SCORES if any(name in result.scores for result in results)],
        logged=logged,
        unlogged=len(results) - logged,
        data=details.script_json(data),
        library=get_plotlyjs(),
        script=(here / "page.js").read_text(encoding="utf-8"),
        style=(here / "page.css").read_text(encoding="utf-8"),
    )


def _scores(table: tables.Table, systems: Sequence[SystemRow]) -> dict[str, Any]:
    def points(system: SystemRow) -> list[list[Any]]:
        scores = sorted((code, result.scores[table.metric]) for code, result in system.results.items())
        return [[code, *(100 * number for number in (score.value, *score.interval))] for code, score in scores]

    return {
        "metric": table.metric,
        "systems": [{"name": system.label, "points": points(system)} for system in systems],
        "curves": _curves(table.metric, systems),
    }


def _curves(metric: str, systems: Sequence[SystemRow]) -> list[dict[str, Any]]:
    """The mean score by step, of each series of checkpoints that were run alike."""
    alike = defaultdict(list)
    for system in systems:
        step = system.first.step
        if step and (mean := system.mean(metric, system.results)):
            rest = system.label.removeprefix(system.first.system_name)
            point = [step.number, *(100 * number for number in (mean.value, *mean.interval))]
            settings = tuple(system.first.shared_settings.items())
            alike[step.series, settings, tuple(sorted(system.results)), tuple(system.marks)].append((rest, point))
    return [
        {"name": f"{series}{found[0][0]}".strip(), "points": [point for _, point in found]}
        for (series, *_), found in alike.items()
        if len(found) > 1
    ]


def _details(system: SystemRow, budget: int) -> list[dict[str, Any]]:
    family = system.first.spec.family
    label = " · ".join([system.label, family.task("*"), *system.marks])
    together = details.Tally()
    entries = []
    for code, result in sorted(system.results.items()):
        if result.samples_path:
            counts = details.tally(result)
            together.add(counts)
            entries.append(
                {
                    "system": label,
                    "language": code,
                    **counts.charts(family.shape),
                    "examples": details.examples(result, budget),
                }
            )
    if len(entries) > 1:
        entries.insert(0, {"system": label, "language": "all languages", **together.charts(family.shape)})
    return entries
