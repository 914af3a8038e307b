"""The charts of a table: scores by language, by shots and by checkpoint."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from lm_eval_africa.results import naming
from lm_eval_africa.results.figures import drawing
from lm_eval_africa.results.figures.drawing import COLOURS, Chart, Point, Spec
from lm_eval_africa.results.runs import Result, name_of
from lm_eval_africa.results.tables.boards import SEEDS, settings_of_all_seeds, short_names
from lm_eval_africa.results.tables.captions import left_out, metric_name
from lm_eval_africa.results.tables.table import Entry, Row, Table
from lm_eval_africa.results.tidy import MEAN

# More points than this cannot each have a place of their own along the width.
_MOST_SIDE_BY_SIDE = 170
_WIDEST = 680
_INTERVALS = "A vertical line is a 95% interval."
_SEEDS = "A mean over seeds has none, but a faint dot for each seed."


def languages(table: Table) -> Chart | None:
    assert table.board is not None
    columns = [name for name in table.columns if name == MEAN] + table.board.languages
    rows = {
        f"{row.name}, {heading}" if heading else row.name: row
        for heading, block in table.blocks.items()
        for row in (table.ranked(block) if len(table.rows) > len(COLOURS) else block)
    }
    points = [
        _point(row.entries[column]) | {"row": name, "series": name, "column": column}
        for column in columns
        for name, row in rows.items()
        if column in row.entries
    ]
    if len(rows) > len(COLOURS):
        return _chart("languages", table, "by language", "", drawing.heat_map(points, _axis(table)))
    encoding = {
        "x": drawing.names("column", columns, labelAngle=drawing.label_angle(columns), grid=True, tickBand="extent"),
        "y": drawing.numbers("value", _axis(table), from_zero=True),
        **drawing.by_series(rows),
    }
    if len(points) <= _MOST_SIDE_BY_SIDE:
        encoding["xOffset"] = {"field": "series", "type": "nominal", "scale": {"domain": list(rows)}}
        layers, note = (
            [drawing.whiskers(encoding, "y"), drawing.seeds(encoding), drawing.dots(encoding, 36)],
            _INTERVALS,
        )
    else:
        layers, note = [drawing.dots(encoding, 36)], ""
    width = min(_WIDEST, len(columns) * max(40, 14 * len(rows)))
    spec = {"data": {"values": points}, "width": width, "height": 240, "layer": layers}
    return _chart("languages", table, "by language", note, spec)


def shots(table: Table) -> Chart | None:
    """A curve for each system that was run with several numbers of shots, and alike otherwise."""
    by_system = defaultdict(list)
    for row in _with_a_mean(table):
        first = _first(row)
        by_system[
            first.identity, first.given_name, settings_of_all_seeds(first, {"num_fewshot", *naming.OF_SHOTS})
        ].append(row)
    curves = []
    for rows in by_system.values():
        # The run without shots belongs to the curve of every way to choose them.
        without = [row for row in rows if not _first(row).settings["shots"]]
        by_choice = defaultdict(list)
        for row in rows:
            if _first(row).settings["shots"]:
                by_choice[settings_of_all_seeds(_first(row), {"num_fewshot"})].append(row)
        curves += [without + alike for alike in by_choice.values() if len(without + alike) > 1]
    if not curves:
        return None
    assert table.board is not None
    heads = [_results(curve[-1]) for curve in curves]
    labels = naming.told_apart(naming.described(heads, short_names(table.board.systems), [*SEEDS, "shots"]), heads)
    points = [
        _point(row.entries[table.columns[0]]) | {"series": label, "x": _mean_shots(row)}
        for label, curve in zip(labels, curves, strict=True)
        for row in curve
    ]
    return _chart("shots", table, "by shots", _INTERVALS, _curves(table, points, "shots"))


def checkpoints(table: Table) -> Chart | None:
    """A curve for each series of checkpoints that were run alike."""
    alike = defaultdict(list)
    for row in _with_a_mean(table):
        if step := _first(row).step:
            alike[step.series, settings_of_all_seeds(_first(row))].append((step.number, row))
    curves = [(series, curve) for (series, _), curve in alike.items() if len(curve) > 1]
    if not curves:
        return None
    heads = [_results(curve[0][1]) for _, curve in curves]
    short = naming.short_names({series for series, _ in curves})
    names = {name_of(head): short[series] or "checkpoints" for head, (series, _) in zip(heads, curves, strict=True)}
    labels = naming.told_apart(naming.described(heads, names, SEEDS), heads)
    points = [
        _point(row.entries[table.columns[0]]) | {"series": label, "x": step}
        for label, (_, curve) in zip(labels, curves, strict=True)
        for step, row in curve
    ]
    return _chart("checkpoints", table, "by step", _INTERVALS, _curves(table, points, "step"))


def _with_a_mean(table: Table) -> list[Row]:
    return [row for row in table.rows if table.is_ranked and table.columns[0] in row.entries]


def _results(row: Row) -> list[Result]:
    assert row.entrant is not None
    return row.entrant.seeds[0].row


def _first(row: Row) -> Result:
    return _results(row)[0]


def _mean_shots(row: Row) -> float:
    """The real number, which for the paper's sampler is not the one asked for."""
    return round(fmean(result.settings["shots"] for result in _results(row)), 1)


def _point(entry: Entry) -> Point:
    low, high = (round(end, 4) for end in entry.interval) if entry.interval else (None, None)
    return {"value": round(entry.value, 4), "low": low, "high": high, "seeds": entry.values if entry.deviation else []}


def _curves(table: Table, points: Sequence[Point], title: str) -> Spec:
    places = sorted({point["x"] for point in points})
    ticks: Spec = {"values": places} if len(places) <= 8 else {}
    across = drawing.numbers("x", title, grid=False, format=",~f", **ticks)
    across["scale"] |= {"nice": False, "padding": 16}
    lead = "" if table.columns[0] == MEAN else f", {table.columns[0]}"
    encoding = {
        "x": across,
        "y": drawing.numbers("value", _axis(table) + lead),
        **drawing.by_series(point["series"] for point in points),
    }
    line = {"mark": {"type": "line", "strokeWidth": 1.5, "aria": False}, "encoding": drawing.without_shape(encoding)}
    layers = [line, drawing.whiskers(encoding, "y"), drawing.seeds(encoding), drawing.dots(encoding)]
    return {"data": {"values": list(points)}, "width": 380, "height": 240, "layer": layers}


def _axis(table: Table) -> str:
    return f"{metric_name(table.metric)} (%)"


def _chart(kind: str, table: Table, subject: str, note: str, spec: Spec) -> Chart:
    assert table.board is not None
    warnings = left_out(table.board) if MEAN in table.columns else []
    if note and any(point["seeds"] for point in spec["data"]["values"]):
        warnings.append(_SEEDS)
    return Chart(
        kind, f"{table.heading}, {subject}", " ".join([note, *warnings]).strip(), spec, bool(table.marks or warnings)
    )


CHARTS = {"languages": languages, "shots": shots, "checkpoints": checkpoints}
