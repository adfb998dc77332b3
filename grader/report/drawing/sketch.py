"""What a student's program drew. Nothing about it is trusted: neither its size nor its numbers."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from grader.report.drawing.common import (
    BLUE,
    INK,
    MUTED,
    Floats,
    axes_at,
    bounded,
    columns,
    label,
    matrix,
    span,
)
from grader.report.pictures import Sketch, Stroke

MOST_POINTS = 40_000
MOST_TEXTS = 500
MOST_IMAGES = 4
IMAGE_COLUMNS = 400

_MARKERS: dict[str, Any] = {symbol: symbol for symbol in "^>v<o+x.s_|"} | {
    "*": (6, 2, 0),
    "p": "*",
    "pentagram": "*",
    "h": (6, 1, 0),
    "hexagram": (6, 1, 0),
    "d": "D",
    "diamond": "D",
    "square": "s",
}


def draw_sketch(sketch: Sketch) -> Figure:
    figure = Figure(figsize=(4.4, 3.8))
    axes = axes_at(figure, 0.7, 0.5, 3.55, 3.1)
    axes.set_autoscale_on(False)
    strokes: dict[str, list[Stroke]] = defaultdict(list)
    for stroke in sketch.strokes:
        strokes[stroke.shape].append(stroke)
    step = sum(len(stroke.x) for stroke in sketch.strokes) // MOST_POINTS + 1

    extents = [_image(axes, stroke) for stroke in strokes["image"][-MOST_IMAGES:]]
    extents += _outlines(axes, strokes["polygon"], strokes["line"], step)
    extents += _markers(axes, strokes["points"] + [s for s in strokes["line"] if s.marker in _MARKERS], step)
    extents += _arrows(axes, strokes["arrows"], step)
    extents += [_text(axes, stroke) for stroke in strokes["text"][:MOST_TEXTS]]

    margin = 0 if strokes["image"] else 0.05
    x_limits, y_limits = (
        span([bounded(given)], 0) if given else span((points[:, axis] for points in extents), margin)
        for axis, given in enumerate((sketch.x_limits, sketch.y_limits))
    )
    axes.set(xlim=x_limits, ylim=y_limits[::-1] if sketch.y_down else y_limits)
    axes.set(xlabel=label(sketch.x_label, 55), ylabel=label(sketch.y_label, 50))
    axes.grid(not strokes["image"])
    if step > 1 or len(strokes["text"]) > MOST_TEXTS or len(strokes["image"]) > MOST_IMAGES:
        figure.text(0.97, 0.965, "Too large to draw in full", ha="right", size=7, color=MUTED)
    return figure


def _image(axes: Axes, stroke: Stroke) -> Floats:
    """As in MATLAB, `x` and `y` run from the first pixel's centre to the last one's, by default from 1."""
    width = max(map(len, stroke.values), default=0)
    if not width:
        return np.empty((0, 2))
    values = matrix([row[:: width // IMAGE_COLUMNS + 1] for row in stroke.values])
    (left, right), (top, bottom) = _edges(stroke.x, width), _edges(stroke.y, len(stroke.values))
    low, high = span([values], 0)
    axes.imshow(values, extent=(left, right, bottom, top), vmin=low, vmax=high, aspect="auto", interpolation="none")
    return np.array([(left, top), (right, bottom)])


def _edges(centres: tuple[float, ...], pixels: int) -> tuple[float, float]:
    low, high = span([bounded(centres or (1, pixels))], 0)
    half = (high - low) / (pixels - 1) / 2 if pixels > 1 else 0
    return low - half, high + half


def _outlines(axes: Axes, polygons: list[Stroke], lines: list[Stroke], step: int) -> list[Floats]:
    areas, paths = ([columns(s.x, s.y, step=step) for s in strokes] for strokes in (polygons, lines))
    fills = [stroke.colour or "#dfe3e8" for stroke in polygons]
    axes.add_collection(PolyCollection(areas, facecolors=fills, edgecolors=MUTED, linewidths=0.4), False)
    axes.add_collection(LineCollection(paths, colors=[s.colour or BLUE for s in lines], linewidths=1.2), False)
    return areas + paths


def _markers(axes: Axes, strokes: list[Stroke], step: int) -> list[Floats]:
    """Programs plot a policy one marker at a time, so strokes are gathered by symbol."""
    by_symbol: dict[str, list[Stroke]] = defaultdict(list)
    for stroke in strokes:
        by_symbol[stroke.marker if stroke.marker in _MARKERS else "o"].append(stroke)
    drawn = []
    for symbol, alike in by_symbol.items():
        points, colours = _gathered(alike, [columns(s.x, s.y, step=step) for s in alike])
        x, y = points.T
        axes.scatter(x, y, s=26, c=colours or None, marker=_MARKERS[symbol], linewidths=0.9, zorder=3)
        drawn.append(points)
    return drawn


def _arrows(axes: Axes, strokes: list[Stroke], step: int) -> list[Floats]:
    if not strokes:
        return []
    arrows, colours = _gathered(strokes, [columns(s.x, s.y, s.dx, s.dy, step=step) for s in strokes])
    if colours:
        axes.quiver(*arrows.T, color=colours, angles="xy", scale_units="xy", scale=1, width=0.005, zorder=3)
    return [arrows[:, :2], arrows[:, :2] + arrows[:, 2:]]


def _gathered(strokes: list[Stroke], parts: list[Floats]) -> tuple[Floats, list[str]]:
    colours = [stroke.colour or BLUE for stroke, part in zip(strokes, parts, strict=True) for _ in part]
    return np.concatenate(parts), colours


def _text(axes: Axes, stroke: Stroke) -> Floats:
    place = columns(stroke.x[:1], stroke.y[:1])
    for x, y in place:
        colour = stroke.colour or INK
        axes.text(x, y, label(stroke.text, 60), color=colour, size=7.5, ha="center", va="center", clip_on=True)
    return place
