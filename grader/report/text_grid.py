"""A grid picture as lines of text."""

from itertools import pairwise

from rich.text import Text

from grader.report.pictures import Cell, Direction, GridPicture
from grader.report.text import one_line

MAX_ROWS = 20
MAX_COLUMNS = 24

_END = "o"
_ON_PATH = "bold cyan"
_MOVES: dict[Cell, Direction] = {(-1, 0): "up", (0, 1): "right", (1, 0): "down", (0, -1): "left"}
_ORDER: tuple[Direction, ...] = ("left", "up", "down", "right")
_UNICODE = dict(zip(_ORDER, "←↑↓→", strict=True))
_ASCII = dict(zip(_ORDER, "<^v>", strict=True))


def fits_as_text(picture: GridPicture) -> bool:
    """A heatmap says nothing as text, unless it carries a path or a policy too."""
    if picture.heat and not (picture.path or picture.arrows):
        return False
    return 0 < len(picture.rows) <= MAX_ROWS and max(map(len, picture.rows)) <= MAX_COLUMNS


def grid_lines(picture: GridPicture, *, ascii_only: bool) -> list[Text]:
    rows = [row.encode("ascii", "replace").decode() for row in picture.rows] if ascii_only else picture.rows
    marks = _marks(picture, _ASCII if ascii_only else _UNICODE)
    wrong = set(picture.wrong)
    cells = [
        [_cell(symbol, marks.get((r, c), ""), (r, c) in wrong) for c, symbol in enumerate(row)]
        for r, row in enumerate(rows)
    ]
    width = max((cell.cell_len for row in cells for cell in row), default=1)
    for row in cells:
        for cell in row:
            cell.align("left", width)
    return [Text(" ").join(row) for row in cells]


def legend(picture: GridPicture) -> list[str]:
    jumps = any(_direction(here, there) is None for here, there in pairwise(picture.path) if here != there)
    return ["! wrong"] * bool(picture.wrong) + ["~ goes on to a cell that is not adjacent"] * jumps


def _direction(here: Cell, there: Cell) -> Direction | None:
    return _MOVES.get((there[0] - here[0], there[1] - here[1]))


def _marks(picture: GridPicture, glyphs: dict[Direction, str]) -> dict[Cell, Text]:
    policy: dict[Cell, set[Direction]] = {}
    for arrow in picture.arrows:
        policy.setdefault(arrow.cell, set()).add(arrow.direction)
    marks = {cell: Text("".join(glyphs[d] for d in _ORDER if d in tied)) for cell, tied in policy.items()}
    walked = dict.fromkeys(picture.path, _END)
    for here, there in pairwise(picture.path):
        if here != there:
            direction = _direction(here, there)
            walked[here] = glyphs[direction] if direction else "~"
    for cell, glyph in walked.items():
        marks[cell] = Text(marks[cell].plain if cell in policy else glyph, _ON_PATH)
    return marks


def _cell(symbol: str, mark: Text | str, wrong: bool) -> Text:
    if symbol != "." and str(mark) == _END:
        mark = Text(symbol, _ON_PATH)
        symbol = "."
    shown = "" if mark and symbol == "." else one_line(symbol)
    cell = Text.assemble((shown, "dim" if symbol in ".#" else "bold"), mark, "!" * wrong)
    if wrong:
        cell.stylize("bold red")
    return cell
