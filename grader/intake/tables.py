"""Tables with named columns, and tables of numbers, from CSV as people and spreadsheets save it."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from grader.intake.matrices import Matrix, read_matrix
from grader.intake.numerals import is_blank
from grader.intake.sheets import Record, Sheet, TableError, read_sheets, without_footers
from grader.intake.text import quoted

__all__ = ["Matrix", "Row", "Table", "TableError", "fold", "read_matrix", "read_table"]

MAX_TITLE_ROWS = 50
_MAX_MISSING_CELLS = 100
_EXAMPLE_COLUMNS = 3

_UNIT = re.compile(r"[(\[]\D*[)\]]|:?-+:?")
_TRUE = "true t yes y 1 on wahr ja vrai oui verdadero si vero verdadeiro sim waar sant sand tosi prawda истина 是"
_FALSE = "false f no n 0 off falsch nein faux non falso nao onwaar nee falskt falsk usann epatosi fałsz ложь 否"
_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)


def fold(text: str) -> str:
    """What is left of a word when case, accents, spacing and punctuation do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]  # as many as the header has
    _positions: Mapping[str, int] = field(repr=False)
    _sheet: Sheet = field(repr=False)

    def text(self, name: str) -> str:
        """Empty when the table does not have this optional column."""
        return self.cells[self._positions[name]] if name in self._positions else ""

    def number(self, name: str) -> float | None:
        if is_blank(self.text(name)):
            return None
        try:
            return self._sheet.notation.parse(self.text(name))
        except ValueError as error:
            raise self.error(name, str(error)) from None

    def flag(self, name: str) -> bool:
        text = self.text(name)
        word = re.sub(r"[.,]0+$", "", text) if any(map(str.isdigit, text)) else fold(text)
        if word not in _FLAGS:
            raise self.error(name, "is neither true nor false. Write true or false")
        return _FLAGS[word]

    def error(self, name: str, complaint: str) -> TableError:
        """An error about one cell. The complaint goes on from its value, as in "is not ... Write ..."."""
        return TableError(f"Line {self.line}, column {name}: {quoted(self.text(name))} {complaint}.")


@dataclass(frozen=True)
class Table:
    rows: tuple[Row, ...]
    columns: Mapping[str, int]  # the canonical names that were found, with their positions
    header: tuple[str, ...]  # as written


def read_table(data: bytes, columns: Mapping[str, Sequence[str]], required: Collection[str]) -> Table:
    """`columns` gives each canonical name's other spellings. Where a file has two, the earlier is used."""
    spellings = {name: [fold(spelling) for spelling in (name, *others)] for name, others in columns.items()}
    best: tuple[tuple[int, int], Sheet, int, dict[str, list[int]]] | None = None
    for sheet in read_sheets(data):
        for index, record in enumerate(sheet.records[:MAX_TITLE_ROWS]):
            found = _match(record.cells, spellings)
            score = (sum(name in found for name in required), len(found))
            if best is None or score > best[0]:
                best = (score, sheet, index, found)
        if best and best[0] >= (len(required), 2):
            break
    assert best is not None
    _, sheet, index, found = best
    header = sheet.records[index]
    missing = [name for name in required if name not in found]
    if missing or not found:
        example = list(required) or list(columns)[:_EXAMPLE_COLUMNS]
        raise TableError(
            f"The table has no column called {' or '.join(missing or example)}. Line {header.line} reads "
            f"{quoted(sheet.delimiter.join(header.cells))}. Name the columns in a header row, "
            f"such as {','.join(example)}."
        )
    for name, places in found.items():
        if len(places) > 1:
            raise TableError(f"Line {header.line} has the column {name} twice. Remove or rename one.")
    positions = {name: places[0] for name, places in found.items()}
    body = [record for record in without_footers(list(sheet.records[index:])) if _is_data(record, header)]
    rows = tuple(Row(record.line, fitted(record, header), positions, sheet) for record in body)
    return Table(rows, positions, header.cells)


def _match(cells: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    annotated: dict[str, list[int]] = {}
    for position, cell in enumerate(cells):
        if cell:
            places.setdefault(fold(cell), []).append(position)
            # "time (s)" is a time, but Canvas calls an assignment "Title (123)".
            if unit := re.fullmatch(r"([^(\[]+)[(\[](?!\d+\))[^(\[]*[)\]]", cell):
                annotated.setdefault(fold(unit[1]), []).append(position)
    found = {}
    for name, words in spellings.items():
        if matches := [where[word] for where in (places, annotated) for word in words if word and word in where]:
            found[name] = matches[0]
    return found


def _is_data(record: Record, header: Record) -> bool:
    """Tables that were joined repeat their header, and typed ones have comments or a row of units."""
    is_units = record.line == header.line + 1 and all(map(_UNIT.fullmatch, record.filled))
    return not (record.cells == header.cells or record.cells[0].startswith("# ") or is_units)


def fitted(record: Record, header: Record) -> tuple[str, ...]:
    width = len(header.cells)
    if any(record.cells[width:]):
        raise TableError(
            f"Line {record.line} has {len(record.cells)} cells, but the header has {width}. "
            'Write decimals with a point, and put a cell that holds a comma in "quotes".'
        )
    # Short rows are padded, which must not multiply the size of the table.
    if width - len(record.cells) > _MAX_MISSING_CELLS:
        raise TableError(f"Line {record.line} has only {len(record.cells)} of {width} cells. Complete it.")
    return record.cells[:width] + ("",) * (width - len(record.cells))
