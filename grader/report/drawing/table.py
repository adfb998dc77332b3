"""A table as a drawing, for where a page's own table cannot go."""

from itertools import zip_longest

from matplotlib.figure import Figure

from grader.report.drawing.common import label
from grader.report.pictures import TablePicture

_CHARACTER, _LINE = 0.072, 0.2  # inches


def draw_table(picture: TablePicture) -> Figure:
    rows = [[label(cell) for cell in row] for row in (picture.header, *picture.rows)]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    figure = Figure(figsize=(_CHARACTER * (sum(widths) + 2 * len(widths) + 1), _LINE * (len(rows) + 0.5)))
    for index, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False))
        height = 1 - (index + 1) / (len(rows) + 0.5)
        figure.text(0.01, height, line, family="monospace", weight="normal" if index else "bold")
    return figure
