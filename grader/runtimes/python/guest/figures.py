"""Plots cost a student's function as little as possible: none is rendered until its result is sent."""

import base64
import contextlib
import io
import sys
from collections import deque
from typing import Any

_MOST_FIGURES = 4
_LONGER_SIDE_PIXELS = 560


def collect() -> deque[Any]:
    """The last few figures that the code makes from now on, closed or not."""
    drawn: deque[Any] = deque(maxlen=_MOST_FIGURES)
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return drawn
    create = pyplot.Figure.__init__

    def create_and_keep(figure: Any, *args: Any, **kwargs: Any) -> None:
        create(figure, *args, **kwargs)
        drawn.append(figure)

    def do_nothing(*args: Any, **kwargs: Any) -> None:
        pass

    pyplot.Figure.__init__ = create_and_keep
    pyplot.Figure.savefig = pyplot.Figure.show = pyplot.Figure.tight_layout = do_nothing
    pyplot.show = pyplot.pause = pyplot.draw = pyplot.savefig = pyplot.waitforbuttonpress = do_nothing
    sys.modules["matplotlib"].use = do_nothing  # type: ignore[attr-defined]
    return drawn


def render(drawn: deque[Any]) -> list[dict[str, str]]:
    images = []
    for figure in list(drawn):
        with contextlib.suppress(Exception):  # a figure that cannot be drawn takes nothing from the result
            png = io.BytesIO()
            figure.canvas.print_figure(png, format="png", dpi=_LONGER_SIDE_PIXELS / max(figure.get_size_inches()))
            if figure.axes:
                images.append({"kind": "image", "png_base64": base64.b64encode(png.getvalue()).decode()})
    return images
