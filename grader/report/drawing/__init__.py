"""Pictures as SVG. A picture's title is metadata here, since a page sets it as a caption."""

import io
import threading
import warnings

import matplotlib.style
from matplotlib.figure import Figure

from grader.report.drawing.common import STYLE, label
from grader.report.drawing.curves import draw_curves
from grader.report.drawing.grid import draw_grid
from grader.report.drawing.sketch import draw_sketch
from grader.report.drawing.table import draw_table
from grader.report.pictures import CurvePicture, GridPicture, Image, Picture, Sketch, TablePicture

# Matplotlib's settings and font cache belong to the whole process.
_LOCK = threading.Lock()


def to_svg(picture: Picture) -> str:
    """The same picture always gives the same text."""
    if isinstance(picture, Image):
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480" viewBox="0 0 640 480">'
            f'<image width="640" height="480" href="data:image/png;base64,{picture.png_base64}"/></svg>'
        )
    svg = io.StringIO()
    with _LOCK, matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # Text stays text in the SVG, so the reader's own fonts supply what Matplotlib's lack.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        metadata = {
            "Title": label(picture.title),
            "Date": None,
            "Creator": None,
            "Type": None,
            "Format": None,
        }
        _figure(picture).savefig(svg, format="svg", metadata=metadata)
    return svg.getvalue()


def _figure(picture: GridPicture | CurvePicture | TablePicture | Sketch) -> Figure:
    match picture:
        case GridPicture():
            return draw_grid(picture)
        case CurvePicture():
            return draw_curves(picture)
        case TablePicture():
            return draw_table(picture)
        case Sketch():
            return draw_sketch(picture)
