"""A grid world, with a path, a policy or a heatmap on it. A cell is one unit, centred on (column, row)."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, AffineDeltaTransform

from grader.report.drawing.common import BLUE, INK, RULE, VERMILION, axes_at, label, matrix, span
from grader.report.pictures import Cell, GridPicture

_FIXED = {".": "#fbfbfa", "#": "#555b66", "S": "#cfe6f7", "G": "#bfe5d2"}
_SOFT = ("#f6dfb4", "#e9d3e6", "#f3efb9", "#dcdff3", "#f4d2c6", "#d3e9ea", "#e2ddd2")
# It darkens steadily, and stays light enough for black arrows.
_HEAT = LinearSegmentedColormap.from_list("heat", ["#fdfbe6", "#c4e3c8", "#77bfd0", "#4a86c5"])
_TURNS = {"right": 0, "down": 90, "left": 180, "up": 270}


def _polygon(*corners: tuple[float, float]) -> Path:
    return Path([*corners, corners[0]], closed=True)


_ARROW = _polygon(
    (-0.22, -0.025), (0.06, -0.025), (0.06, -0.11), (0.26, 0), (0.06, 0.11), (0.06, 0.025), (-0.22, 0.025)
)
_SPOKE = _polygon((-0.02, -0.022), (0.2, -0.022), (0.2, -0.09), (0.37, 0), (0.2, 0.09), (0.2, 0.022), (-0.02, 0.022))
_HEAD = _polygon((-0.1, -0.13), (0.14, 0), (-0.1, 0.13))
_FRAME = _polygon((-0.44, -0.44), (0.44, -0.44), (0.44, 0.44), (-0.44, 0.44))
_CORNER = _polygon((0.14, -0.44), (0.44, -0.44), (0.44, -0.14))


def _symbol_colour(symbol: str) -> str:
    return _FIXED.get(symbol, _SOFT[ord(symbol) % len(_SOFT)])


def draw_grid(picture: GridPicture) -> Figure:
    height, width = max(len(picture.rows), 1), max([1, *map(len, picture.rows)])
    longest = max(height, width)
    cell = min(0.44, max(3.3 / height, 0.2), max(4.2 / width, 0.2), 6.5 / longest)  # inches
    heat = matrix([row[:width] for row in picture.heat[:height]])
    footer = 0.62 if heat.size else 0.05
    figure = Figure(figsize=(max(width * cell, 1.8) + 0.4, height * cell + 0.24 + footer))
    axes = axes_at(figure, 0.28, footer, width * cell, height * cell)

    cells: dict[str, list[Cell]] = defaultdict(list)
    for r, row in enumerate(picture.rows):
        for c, symbol in enumerate(row):
            cells[symbol].append((r, c))
    ground = np.ones((height, width, 4))
    for symbol, places in cells.items():
        ground[tuple(np.transpose(places))] = to_rgba(_symbol_colour(symbol))
    axes.imshow(ground, interpolation="none", aspect="auto")
    if heat.size:
        for r, c in cells["#"]:
            heat[r : r + 1, c : c + 1] = np.nan  # a wall stays a wall, whatever value its state holds
        low, high = span([heat], 0)
        image = axes.imshow(heat, cmap=_HEAT, vmin=low, vmax=high, interpolation="none", aspect="auto")
        scale = axes_at(figure, 0.28, 0.42, max(width * cell, 1.8), 0.08)
        bar = figure.colorbar(image, cax=scale, orientation="horizontal", ticks=MaxNLocator(4))
        bar.set_label(label(picture.heat_label, 50), labelpad=2)

    _frame(axes, height, width, cell)
    _symbols(axes, cells, busy={*picture.path, *(arrow.cell for arrow in picture.arrows)})

    def inside(places: Iterable[Cell]) -> list[Cell]:
        return [(r, c) for r, c in places if 0 <= r < height and 0 <= c < width]

    wrong = inside(picture.wrong)
    _stamp(axes, _FRAME, wrong, VERMILION + "22", edge=VERMILION, linewidth=4 * cell)
    _stamp(axes, _CORNER, wrong, VERMILION)
    # A path that leaves the grid is drawn as far as the border.
    path = [(min(max(r, -1), height), min(max(c, -1), width)) for r, c in picture.path]
    _path(axes, path, cell, under_arrows=bool(picture.arrows))
    policy: dict[Cell, set[str]] = defaultdict(set)
    for arrow in picture.arrows:
        policy[arrow.cell].add(arrow.direction)
    for direction, degrees in _TURNS.items():
        places = inside(place for place, tied in policy.items() if direction in tied)
        turn = Affine2D().rotate_deg(degrees)
        _stamp(axes, _ARROW.transformed(turn), [p for p in places if len(policy[p]) == 1], INK)
        _stamp(axes, _SPOKE.transformed(turn), [p for p in places if len(policy[p]) > 1], INK)
    axes.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    return figure


def _frame(axes: Axes, height: int, width: int, cell: float) -> None:
    axes.hlines(np.arange(height + 1) - 0.5, -0.5, width - 0.5, RULE, linewidth=1.8 * cell, zorder=1)
    axes.vlines(np.arange(width + 1) - 0.5, -0.5, height - 0.5, RULE, linewidth=1.8 * cell, zorder=1)
    step = 1 if cell >= 0.2 else 5 * int(np.ceil(0.06 / cell))
    axes.set_xticks(range(0, width, step))
    axes.set_yticks(range(0, height, step))
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelsize=7)
    axes.spines[:].set_visible(True)


def _stamp(
    axes: Axes, shape: Path, cells: list[Cell], colour: str, *, edge: str = "none", linewidth: float = 0
) -> None:
    """One shape in many cells, as a single collection."""
    if cells:
        stamps = PathCollection(
            [shape],
            offsets=np.array(cells)[:, ::-1],
            offset_transform=axes.transData,
            transform=AffineDeltaTransform(axes.transData),  # type: ignore[arg-type]
            facecolors=colour,
            edgecolors=edge,
            linewidths=linewidth,
            zorder=3,
        )
        axes.add_collection(stamps, autolim=False)


def _symbols(axes: Axes, cells: dict[str, list[Cell]], busy: set[Cell]) -> None:
    for symbol, places in cells.items():
        if symbol in ".#" or symbol.isspace() or not symbol.isprintable():
            continue
        glyph = TextPath((0, 0), symbol, size=1)
        if not np.size(glyph.vertices):
            continue
        centred = Affine2D().translate(*-glyph.get_extents().get_points().mean(axis=0))
        middle = glyph.transformed(centred + Affine2D().scale(0.46, -0.46))
        corner = glyph.transformed(centred + Affine2D().scale(0.3, -0.3).translate(-0.31, -0.29))
        _stamp(axes, middle, [place for place in places if place not in busy], INK)
        _stamp(axes, corner, [place for place in places if place in busy], INK)


def _path(axes: Axes, path: list[Cell], cell: float, *, under_arrows: bool) -> None:
    moves = [(a, b) for a, b in dict.fromkeys(pairwise(path)) if a != b]
    steps = [(a, b) for a, b in moves if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
    jumps = sorted(set(moves) - set(steps))
    colour, thickness = ("#9ccbe8", 20 * cell) if under_arrows else (BLUE, 5.5 * cell)
    for part, ink, linewidth, dashes in (
        (steps, colour, thickness, "solid"),
        (jumps, BLUE, 4.5 * cell, (0, (0.1, 2))),
    ):
        segments = [(a[::-1], b[::-1]) for a, b in part]
        lines = LineCollection(segments, colors=ink, linewidths=linewidth, linestyles=[dashes], zorder=2)
        lines.set_capstyle("round")
        axes.add_collection(lines, autolim=False)
    if under_arrows:
        return
    for (down, across), degrees in {(0, 1): 0, (1, 0): 90, (0, -1): 180, (-1, 0): 270}.items():
        head = _HEAD.transformed(Affine2D().translate(0.5, 0).rotate_deg(degrees))
        _stamp(axes, head, [a for a, b in steps if b == (a[0] + down, a[1] + across)], BLUE)
    _stamp(axes, Path.circle(radius=0.12), path[:1], "white", edge=BLUE, linewidth=4.5 * cell)
    _stamp(axes, Path.circle(radius=0.15), path[-1:], BLUE)
