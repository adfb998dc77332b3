"""The look that all drawings share, and their guards against extreme input."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from grader.report.text import one_line, shortened

Floats = NDArray[np.float64]

INK = "#23272e"
MUTED = "#666d78"
RULE = "#d9dbde"
# Okabe and Ito's colours, which stay apart under each common kind of colour blindness.
BLUE, VERMILION = "#0072b2", "#d55e00"
PALETTE = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)

LARGEST = 1e15  # beyond this, the arithmetic of scales and ticks loses its meaning or overflows

STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "bellmark",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 8.5,
    "font.sans-serif": ["Helvetica Neue", "Segoe UI", "Arial", "DejaVu Sans"],
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#ecedef",
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "image.cmap": "cividis",
    "image.composite_image": False,
}


def label(text: str, length: int = 80) -> str:
    return shortened(one_line(text), length)


def bounded(values: ArrayLike) -> Floats:
    return np.asarray(np.clip(np.asarray(values, dtype=float), -LARGEST, LARGEST))


def columns(*series: Sequence[float], step: int = 1) -> Floats:
    """The series side by side, as far as the shortest goes."""
    length = min(map(len, series))
    return np.column_stack([bounded(values[:length:step]) for values in series])


def matrix(rows: Sequence[Sequence[float | None]]) -> Floats:
    """NaN stands where a value is missing or a row is short."""
    return bounded(np.array(list(zip_longest(*rows)), dtype=float)).T


def span(arrays: Iterable[Floats], margin: float = 0.04) -> tuple[float, float]:
    """Limits that hold every value, and are never too close together to draw."""
    values = np.concatenate([np.empty(0), *(array.ravel() for array in arrays)])
    values = values[~np.isnan(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    size = max(abs(low), abs(high))
    if high - low <= max(size * 1e-9, 1 / LARGEST):
        room = max(size * 0.05, 0.5)
        return low - room, high + room
    return low - margin * (high - low), high + margin * (high - low)


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Placed in inches. A fixed layout draws once, where an automatic one draws twice."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))
