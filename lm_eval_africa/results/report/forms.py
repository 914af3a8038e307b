"""The forms that a report can take."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.writing import csv_text, write_bytes, write_text
from lm_eval_africa.results import naming, tidy
from lm_eval_africa.results.collection import Collection
from lm_eval_africa.results.figures import drawing, of_grids, of_scores
from lm_eval_africa.results.parallel import read_ahead
from lm_eval_africa.results.report import errors, page
from lm_eval_africa.results.tables import from_samples, latex, text
from lm_eval_africa.results.tables.boards import boards
from lm_eval_africa.results.tables.table import Table, of_other_tasks, table

_PAGES, _PAPER_TABLES, _TIDY, _FIGURES = (".html", ".htm"), (".md", ".tex"), (".csv", ".json"), (".pdf", ".svg", ".png")
_NEEDED = {
    "languages": "runs of lm-eval-africa's tasks",
    "shots": "runs of one system that differ only in the number of shots",
    "checkpoints": "runs of checkpoints with the step in their revision, path or name, such as checkpoint-500",
    "effects": "the folder of a grid in which two levels of a factor have finished",
    "sensitivity": "the folder of a grid with several prompts or seeds",
    "prompts": "the folder of a grid",
}


@dataclass(frozen=True)
class Asked:
    metric: str | None = None
    source: str | None = None
    figure: str | None = None
    with_examples: bool = True
    with_means: bool = False


def for_the_terminal(runs: Sequence[Path], asked: Asked) -> str:
    collection = _read(runs, "", asked)
    width = shutil.get_terminal_size((160, 24)).columns
    return "\n\n".join(text.terminal(one, width, errors.cautions_of(one)) for one in _tables(collection, asked))


def write(runs: Sequence[Path], output: Path, asked: Asked) -> None:
    suffix = output.suffix.lower()
    if suffix not in (*_PAGES, *_PAPER_TABLES, *_TIDY, *_FIGURES):
        raise UserError(
            f"Cannot tell the form of {output}. End its name in .html, .md, .tex, .csv, .json, .pdf, .svg or .png."
        )
    collection = _read(runs, suffix, asked)
    if suffix in (*_PAGES, *_PAPER_TABLES):
        read_ahead(result for system in collection.systems for result in system.row)
    if suffix in _TIDY:
        write_text(output, _tidy(collection, suffix, asked))
    elif suffix in _PAPER_TABLES:
        write_text(output, _paper_tables(_tables(collection, asked), output))
    elif suffix in _FIGURES:
        write_bytes(output, [drawing.figure(_charts(collection, asked), suffix)])
    else:
        write_text(output, page.html(collection, _tables(collection, asked), asked.source, asked.with_examples))


def _read(runs: Sequence[Path], suffix: str, asked: Asked) -> Collection:
    if asked.figure and suffix not in _FIGURES:
        raise UserError("--figure needs -o with a file that ends in .pdf, .svg or .png.")
    if asked.with_means and suffix not in _TIDY:
        raise UserError("--means is for -o FILE.csv and FILE.json. The other forms show the means anyway.")
    collection = Collection.read(runs)
    codes = [code for family in collection.families for code in family.benchmark.by_code]
    if asked.source and asked.source not in codes:
        raise UserError(unknown("--source", asked.source, codes))
    if asked.metric and asked.metric not in collection.metrics:
        raise UserError(unknown("--metric", asked.metric, collection.metrics))
    return collection


def _tables(collection: Collection, asked: Asked) -> list[Table]:
    """A task that lacks the metric that is asked for shows its primary one."""
    found = []
    for family, systems in collection.families.items():
        source = asked.source if asked.source in family.benchmark.by_code else None
        for board in boards(family, systems):
            is_reported = any(asked.metric in system.first.scores for system in board.systems)
            found.append(table(board, asked.metric if asked.metric and is_reported else family.primary, source))
    if collection.others:
        found.append(of_other_tasks(collection.others, naming.short_names(collection.others), asked.metric))
    return [one for one in found if one.columns]


def _tidy(collection: Collection, suffix: str, asked: Asked) -> str:
    scores = [score for score in tidy.scores(collection, asked.with_means) if asked.metric in (None, score.metric)]
    if suffix == ".csv":
        return csv_text([tidy.Score._fields, *scores])
    return json.dumps([score._asdict() for score in scores], indent=1, ensure_ascii=False) + "\n"


def _paper_tables(tables: Sequence[Table], output: Path) -> str:
    for one in tables:
        if one.is_score:
            from_samples.mark_ties(one)
            from_samples.add_majority([one])
    if output.suffix.lower() == ".md":
        return "\n".join(map(text.markdown, tables))
    stem = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in output.stem)
    labels = [f"tab:{stem}", *(f"tab:{stem}-{number}" for number in range(2, len(tables) + 1))]
    return "\n".join(map(latex.latex, tables, labels))


def _charts(collection: Collection, asked: Asked) -> list[drawing.Chart]:
    kind = asked.figure or "languages"
    if kind in of_scores.CHARTS:
        found = [of_scores.CHARTS[kind](one) for one in _tables(collection, asked) if one.board]
    elif asked.metric and any(asked.metric != grid.metric for grid in collection.grids):
        raise UserError(f"--figure {kind} shows the primary metric. Remove --metric.")
    else:
        found = list(map(of_grids.CHARTS[kind], collection.grids))
    if not any(found):
        raise UserError(f"--figure {kind} has nothing to show. It needs {_NEEDED[kind]}.")
    return [chart for chart in found if chart]
