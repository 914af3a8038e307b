"""What all charts share, and their way to SVG, PDF and PNG."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import vl_convert

Spec = dict[str, Any]
Point = dict[str, Any]

# Okabe and Ito's, which the colour-blind can tell apart. The shapes do so in grey.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c"]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
_PNG_DOTS_PER_INCH = 300
_LONGEST_LABEL = 600
_FEW_COLUMNS = 20
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#e6e9ec"},
    "axisY": {"labelLimit": _LONGEST_LABEL},
    "legend": {"labelFontSize": 11, "labelLimit": _LONGEST_LABEL, "titleFontWeight": "normal", "symbolLimit": 0},
}


@dataclass(frozen=True, eq=False)
class Chart:
    kind: str
    title: str
    # How to read it.
    note: str
    spec: Spec
    # Whether the title or the note says what the figure must not be seen without.
    needs_title: bool = False


def names(field: str, order: Iterable[str], **axis: Any) -> Spec:
    """An axis of names, in this order."""
    domain = list(dict.fromkeys(order))
    return {"field": field, "type": "nominal", "scale": {"domain": domain}, "axis": {"title": None, **axis}}


def label_angle(columns: Sequence[str]) -> int:
    """Many names, or long ones, are slanted."""
    return 0 if len(columns) <= _FEW_COLUMNS and max(map(len, columns)) <= 5 else -60


def numbers(field: str, title: str, from_zero: bool = False, **axis: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, "scale": {"zero": from_zero}, "axis": axis}


def by_series(series: Iterable[str]) -> Spec:
    """A colour and a shape for each value of the field `series`."""
    domain = list(dict.fromkeys(series))
    columns = max(1, 80 // (max(map(len, domain)) + 4))
    legend = {"title": None, "symbolOpacity": 1, "orient": "bottom", "columns": columns}
    return {
        channel: {"field": "series", "type": "nominal", "scale": {"domain": domain, "range": marks}, "legend": legend}
        for channel, marks in (("color", COLOURS), ("shape", _SHAPES))
    }


def dots(encoding: Spec, size: int = 50) -> Spec:
    return {"mark": {"type": "point", "filled": True, "size": size, "opacity": 1}, "encoding": encoding}


def whiskers(encoding: Spec, axis: str) -> Spec:
    """From `low` to `high`, for the points that have them."""
    ends = {axis: encoding[axis] | {"field": "low"}, f"{axis}2": {"field": "high"}}
    return {"mark": {"type": "rule", "aria": False}, "encoding": without_shape(encoding) | ends}


def seeds(encoding: Spec) -> Spec:
    """A faint dot at each of a point's `seeds`."""
    mark = {"type": "circle", "size": 14, "opacity": 0.55, "aria": False}
    placed = without_shape(encoding) | {"y": encoding["y"] | {"field": "seeds"}}
    return {"transform": [{"flatten": ["seeds"]}], "mark": mark, "encoding": placed}


def without_shape(encoding: Spec) -> Spec:
    return {channel: value for channel, value in encoding.items() if channel != "shape"}


def heat_map(points: Sequence[Point], title: str) -> Spec:
    """Of `value` by `row` and `column`, in the order of the points. The figures are written in where they fit."""
    rows, columns = (list(dict.fromkeys(point[field] for point in points)) for field in ("row", "column"))
    has_room = len(columns) <= _FEW_COLUMNS
    colour = {"field": "value", "type": "quantitative", "title": None, "scale": {"range": ["#f4f9fc", "#4ba3d9"]}}
    layers: list[Spec] = [{"mark": "rect", "encoding": {"color": colour | ({"legend": None} if has_room else {})}}]
    if has_room:
        text = {"field": "value", "type": "quantitative", "format": ".1f"}
        layers.append({"mark": {"type": "text", "fontSize": 10, "aria": False}, "encoding": {"text": text}})
    return {
        "data": {"values": list(points)},
        "width": {"step": 34 if has_room else 14},
        "height": {"step": 16},
        "encoding": {
            "x": names("column", columns, title=title, orient="top", labelAngle=label_angle(columns)),
            "y": names("row", rows),
        },
        "layer": layers,
    }


def svg(spec: Spec) -> str:
    return vl_convert.vegalite_to_svg(spec | {"config": _CONFIG}, allowed_base_urls=[])


def figure(charts: Sequence[Chart], suffix: str) -> bytes:
    """One chart under another. A single one is left for the paper's own caption to name."""
    specs = [
        chart.spec
        | ({"title": {"text": chart.title, "subtitle": chart.note}} if chart.needs_title or charts[1:] else {})
        for chart in charts
    ]
    apart = {"scale": dict.fromkeys(["color", "shape", "xOffset"], "independent")}
    drawn = svg({"vconcat": specs, "resolve": apart, "spacing": 30})
    if suffix == ".pdf":
        return vl_convert.svg_to_pdf(drawn)
    return vl_convert.svg_to_png(drawn, ppi=_PNG_DOTS_PER_INCH) if suffix == ".png" else drawn.encode()
