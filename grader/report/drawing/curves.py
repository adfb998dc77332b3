"""Lines with bands around them."""

from matplotlib.figure import Figure

from grader.report.drawing.common import PALETTE, axes_at, columns, label, span
from grader.report.pictures import CurvePicture

MOST_POINTS = 2000  # of one curve, which is several to a pixel
_DASHES = ("solid", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.2, 1.2, 1.2)))  # for print without colour


def draw_curves(picture: CurvePicture) -> Figure:
    names = [label(curve.label, 70) for curve in picture.curves]
    across = 2 if max(map(len, names), default=0) <= 32 else 1
    legend_height = 0.19 * -(-len(names) // across)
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
