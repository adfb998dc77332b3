"""A table of numbers, found among the headers and row labels that programs write around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from grader.intake.numerals import looks_numeric
from grader.intake.sheets import Record, Sheet, TableError, read_sheets, without_footers
from grader.intake.text import quoted

_SPARE_ROWS, _SPARE_COLUMNS = 100, 20


@dataclass(frozen=True)
class Matrix:
    values: list[list[float]]
    header: tuple[str, ...]  # one name for each column of values, or none


def read_matrix(data: bytes, shape: tuple[int, int]) -> Matrix:
    errors = []
    for sheet in read_sheets(data, spaces=True):
        try:
            return _matrix(sheet, *shape)
        except TableError as error:
            errors.append(error)
    raise errors[0]


def _matrix(sheet: Sheet, rows: int, columns: int) -> Matrix:
    expected = f"It should have {rows} rows of {columns} numbers."
    # A transposed table is let through, to get a message of its own.
    side = max(rows, columns)
    if len(sheet.records) > side + _SPARE_ROWS or any(len(r.filled) > side + _SPARE_COLUMNS for r in sheet.records):
        raise TableError(f"The table is too large. {expected}")
    records = without_footers([_bare(record, sheet.delimiter) for record in sheet.records])
    numeric = [index for index, record in enumerate(records) if _holds_numbers(record, columns)]
    if not numeric:
        raise TableError(f"The file has no rows of numbers. {expected}")
    body = [record for record in records[numeric[0] : numeric[-1] + 1] if not _is_comment(record)]
    if _numbers_the_columns(body, rows):
        above, body = body[0].cells, body[1:]
    else:
        above = records[numeric[0] - 1].cells if numeric[0] else ()

    used = sorted({place for record in body for place, cell in enumerate(record.cells) if cell})
    places = [place for place in used if any(looks_numeric(_cell(record, place)) for record in body)]
    typical = sorted(len(record.filled) for record in body)[len(body) // 2]
    for record in body:
        if len(record.filled) != typical:
            raise TableError(
                f"Line {record.line} has {len(record.filled)} values, but others have {typical}. {expected}"
            )
    # pandas leaves the cell above its index empty.
    corner = above[places[0]] if len(above) > places[-1] and all(above[p] for p in places[1:]) else None
    has_index = corner is not None and corner.lower() in ("", "state", "index")
    if len(places) > columns or (has_index and len(places) > 1):
        labels = max(1, len(places) - columns)
        if ordered := _in_index_order(body, places[:labels]):
            body, places = ordered, places[labels:]
    if (len(body), len(places)) != (rows, columns):
        advice = " Transpose it." if (len(places), len(body)) == (rows, columns) else ""
        raise TableError(f"The table has {len(body)} rows of {len(places)} numbers. {expected}{advice}")
    values = [[_number(sheet, record, place) for place in places] for record in body]
    return Matrix(values, _header(above, places, used))


def _bare(record: Record, delimiter: str) -> Record:
    """Without the brackets of a printed array or list."""
    cells = tuple(cell.strip("[] ") for cell in record.cells)
    if delimiter == " ":
        cells = tuple(filter(None, cells))
    return Record(record.line, cells) if any(cells) else record


def _cell(record: Record, place: int) -> str:
    return record.cells[place] if place < len(record.cells) else ""


def _is_comment(record: Record) -> bool:
    first = record.filled[0]
    # A spreadsheet's own errors, such as #DIV/0!, are cells.
    return first.startswith(("#", "%")) and not first[1:2].isupper()


def _holds_numbers(record: Record, columns: int) -> bool:
    count = sum(map(looks_numeric, record.filled))
    mostly = count * 2 > len(record.filled) and count * 2 >= columns
    return not _is_comment(record) and (count >= columns or mostly)


def _numbers_the_columns(body: Sequence[Record], rows: int) -> bool:
    """Whether the first row is a header such as pandas' 0,1,2,3."""
    first = body[0]
    names = list(filter(looks_numeric, first.filled))
    if len(body) == 1 or not all(map(str.isdecimal, names)) or not _counts(list(map(float, names))):
        return False
    if len(body) == rows + 1 or len(names) < sum(map(looks_numeric, body[1].filled)):
        return True
    # A program that writes 0.0 on every other line would not write 0 on this one.
    return len(names) > 2 and all("." in cell for record in islice(body, 1, None) for cell in record.filled)


def _counts(numbers: list[float]) -> bool:
    return any(numbers == list(range(start, start + len(numbers))) for start in (0, 1))


def _in_index_order(body: list[Record], places: Sequence[int]) -> list[Record] | None:
    """The rows in the order that these columns number them, or None if they hold something else."""
    try:
        keys = [tuple(float(_cell(record, place)) for place in places) for record in body]
    except ValueError:
        return None
    if len(places) > 1:
        # Coordinates, such as row and column. Only their order in the file says which comes first.
        is_grid = all(n.is_integer() for key in keys for n in key) and keys == sorted(set(keys))
        return body if is_grid else None
    if not _counts(sorted(key[0] for key in keys)):
        return None
    return [body[index] for index in sorted(range(len(body)), key=keys.__getitem__)]


def _number(sheet: Sheet, record: Record, place: int) -> float:
    cell = _cell(record, place)
    try:
        return sheet.notation.parse(cell)
    except ValueError as error:
        raise TableError(f"Line {record.line}, column {place + 1}: {quoted(cell)} {error}.") from None


def _header(above: Sequence[str], places: Sequence[int], used: Sequence[int]) -> tuple[str, ...]:
    # numpy.savetxt writes its header as a comment.
    cells = [cell.lstrip("#% ") for cell in above]
    names = list(filter(None, cells))
    if len(names) == len(places):
        return tuple(names)
    if len(names) == len(used):
        return tuple(names[used.index(place)] for place in places)
    if len(cells) > used[-1] and all(cells[place] for place in places):
        return tuple(cells[place] for place in places)
    return ()
