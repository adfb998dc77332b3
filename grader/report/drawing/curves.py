"""Lines with bands around them."""

import math
import textwrap

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from grader.report.drawing.common import PALETTE, axes_at, columns, label, span
from grader.report.pictures import CurvePicture

MOST_POINTS = 2000  # of one curve, which is several to a pixel
_WHOLE_LEGEND, _HALF_LEGEND = 4.3, 1.9  # inches for a name, in one column and in two
_DASHES = ("solid", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.2, 1.2, 1.2)))  # for print without colour


def draw_curves(picture: CurvePicture) -> Figure:
    names = [_wrapped(label(curve.label, 160)) for curve in picture.curves]
    across = 2 if all(_inches(name) <= _HALF_LEGEND for name in names) else 1
    legend_height = 0.19 * math.ceil(sum(name.count("\n") + 1 for name in names) / across)
    figure = Figure(figsize=(5.6, 3.1 + legend_height))
    axes = axes_at(figure, 0.75, 0.48, 4.65, 2.42)
    lines, xs, ys = [], [], []
    for index, curve in enumerate(picture.curves):
        colour = PALETTE[index % len(PALETTE)]
        step = len(curve.x) // MOST_POINTS + 1
        x, y = columns(curve.x, curve.y, step=step).T
        band_x, low, high = columns(curve.x, curve.low, curve.high, step=step).T
        if band_x.size:
            axes.fill_between(band_x, low, high, color=colour, alpha=0.16, linewidth=0)
        dashes, marker = _DASHES[index % len(_DASHES)], "o" if x.size <= 15 else ""
        lines += axes.plot(x, y, color=colour, linewidth=1.3, linestyle=dashes, marker=marker, markersize=3)
        xs.append(x)
        ys += [y, low, high]
    axes.set(xlim=span(xs, 0.015), ylim=span(ys), xlabel=label(picture.x_label))
    axes.set_ylabel(label(picture.y_label, 45))
    axes.grid(axis="y")
    if lines:
        figure.legend(lines, names, loc="upper left", bbox_to_anchor=(0.11, 1), ncols=across, borderpad=0)
    return figure


def _wrapped(name: str) -> str:
    tries = (textwrap.fill(name, characters) for characters in range(80, 0, -4))
    return next(text for text in tries if _inches(text) <= _WHOLE_LEGEND)


def _inches(text: str) -> float:
    widths = (text_to_path.get_text_width_height_descent(line, FontProperties(), False)[0] for line in text.split("\n"))
    return max(widths) / 72
