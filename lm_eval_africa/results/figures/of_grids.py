"""The charts of a grid: each factor's effect, the spread over prompts and seeds, and prompts by language."""

from collections import defaultdict
from statistics import fmean

from lm_eval_africa.results import naming
from lm_eval_africa.results.cells import Cell
from lm_eval_africa.results.effects import effects as measured_effects
from lm_eval_africa.results.figures import drawing
from lm_eval_africa.results.figures.drawing import COLOURS, Chart, Point, Spec
from lm_eval_africa.results.grid import Grid
from lm_eval_africa.results.sensitivity import spreads


def effects(grid: Grid) -> Chart | None:
    if not grid.has_samples:
        return None
    points = [
        {
            "name": f"{effect.factor}: {effect.level} against {effect.against}",
            "colour": COLOURS[0] if effect.low > 0 or effect.high < 0 else COLOURS[-1],
            **{name: 100 * getattr(effect, name) for name in ("value", "low", "high")},
        }
        for effect in measured_effects(grid)
        if effect.factor not in ("seed", "model")
    ]
    if not points:
        return None
    encoding = {
        "x": drawing.numbers("value", f"change in {grid.metric}, in points", from_zero=True),
        "y": drawing.names("name", (point["name"] for point in points)),
        "color": {"field": "colour", "type": "nominal", "scale": None},
    }
    zero = {"data": {"values": [{}]}, "mark": {"type": "rule", "aria": False}, "encoding": {"x": {"datum": 0}}}
    layers = [drawing.whiskers(encoding, "x"), drawing.dots(encoding), zero]
    spec = {"data": {"values": points}, "width": 320, "height": {"step": 24}, "layer": layers}
    note = "With a 95% interval over rows and seeds. Grey ones include zero."
    return _chart("effects", grid, "each factor's effect", note, spec)


def sensitivity(grid: Grid) -> Chart | None:
    points: list[Point] = [
        {
            "name": f"{spread.model}, over {spread.factor}" if spread.model else f"over {spread.factor}",
            "series": "a seed" if spread.factor == "seed" else level,
            "value": 100 * mean,
            "low": 100 * min(value for _, value in spread.levels),
            "high": 100 * max(value for _, value in spread.levels),
        }
        for spread in spreads(grid)
        for level, mean in spread.levels
    ]
    if not points:
        return None
    places = {
        "x": drawing.numbers("value", f"{grid.metric} (%)"),
        "y": drawing.names("name", (p["name"] for p in points)),
    }
    span = drawing.whiskers(places | {"color": {"value": "#b9c2ca"}}, "x")
    layers = [span, drawing.dots(places | drawing.by_series(point["series"] for point in points), 70)]
    spec = {"data": {"values": points}, "width": 380, "height": {"step": 26}, "layer": layers}
    return _chart("sensitivity", grid, "sensitivity", "Each mark is the mean score of one prompt or seed.", spec)


def prompts(grid: Grid) -> Chart | None:
    """Every row is averaged over the same levels of the other factors, also where some cells have not finished."""
    factors = [factor for factor in grid.random_factors if factor != "seed"]
    by_row: dict[str, dict[str, Cell]] = defaultdict(dict)
    for cell in grid.finished():
        shown = grid.shown_levels(cell)
        prompt = [shown[factor] for factor in factors] or list(naming.prompt_names(grid.prompts(cell)).values())
        by_row[" · ".join(filter(None, [cell.model, *prompt]))][cell.spelled(without=("model", *factors))] = cell
    shared = set.intersection(*map(set, by_row.values())) if by_row else set()
    points = []
    for row, cells in by_row.items():
        for results in zip(*(grid.results(cells[rest]) for rest in sorted(shared)), strict=True):
            spec = results[0].spec
            is_one_family = all(other.spec.family == spec.family for other in grid.results(cells[min(shared)]))
            value = 100 * fmean(result.scores[spec.family.primary].value for result in results)
            points.append({"row": row, "column": spec.language if is_one_family else spec.name, "value": value})
    if not points:
        return None
    note = f"The mean of the {len(shared)} cells that every row has finished." if len(shared) > 1 else ""
    return _chart("prompts", grid, "prompts by language", note, drawing.heat_map(points, f"{grid.metric} (%)"))


def _chart(kind: str, grid: Grid, subject: str, note: str, spec: Spec) -> Chart:
    results = [result for cell in grid.finished() for result in grid.results(cell)]
    marks = sorted({cell.split for cell in grid.cells} - {"test"})
    if any(result.is_partial for result in results):
        marks.append("partial")
    if any(result.is_sample for result in results):
        marks.append("sample rows")
    return Chart(kind, f"{grid.name}: {subject}{naming.bracketed(marks)}", note, spec, bool(marks))


CHARTS = {"effects": effects, "sensitivity": sensitivity, "prompts": prompts}
