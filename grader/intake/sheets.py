"""CSV as people and spreadsheets save it, cut into cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from grader.errors import BellmarkError
from grader.intake.numerals import Notation

MAX_TABLE_BYTES = 10 * 1024 * 1024
MAX_ROWS = 100_000
MAX_CELLS = 2_000_000

# In order of preference: a comma may be a decimal mark, and a space may be anything.
_DELIMITERS = "\t;,|"
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1251", "gb18030", "cp932", "cp949"]
_SAMPLE_CHARACTERS = 100_000
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet workbook (.xlsx, .ods or .numbers) or a zip",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls)",
    b"%PDF": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\x93NUMPY": "a NumPy .npy file",
    b"MATLAB 5.0": "a MATLAB .mat file",
}
_CODE_FENCE = re.compile(r"```\w*")  # pasted along with the table
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean|count)\b[\W\d]*", re.I)
_NOTE = re.compile(r"(generated|exported|printed|created|source|notes?|page|end of|total|\(?\d+ \w+)\b", re.I)


class TableError(BellmarkError):
    """A table cannot be read. The message says where, and what to change."""


@dataclass(frozen=True)
class Record:
    line: int  # where it starts in the file, from 1
    cells: tuple[str, ...]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Sheet:
    delimiter: str
    records: tuple[Record, ...]  # without the empty ones

    @cached_property
    def notation(self) -> Notation:
        return Notation.of((cell for record in self.records for cell in record.cells), self.delimiter)


def read_sheets(data: bytes, *, spaces: bool = False) -> Iterator[Sheet]:
    """The file under each delimiter that could be its own, the likeliest first. There is at least one."""
    text = _decode(data)
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*(?=\n)', text, re.I):
        text, delimiters = text[declared.end() :], [declared[1]]
    else:
        scores = {mark: _regularity(text[:_SAMPLE_CHARACTERS], mark) for mark in _DELIMITERS + " " * spaces}
        delimiters = sorted(filter(scores.__getitem__, scores), key=lambda mark: -scores[mark]) or [","]
    for delimiter in delimiters:
        records = tuple(_records(text, delimiter))
        if not records:
            raise TableError("The file is empty. Save the table as CSV and try again.")
        yield Sheet(delimiter, records)


def without_footers(records: list[Record]) -> list[Record]:
    """Drops the totals and notes below a table. A row that might be data stays, and is judged as data."""
    end = len(records)
    while end > 1:
        record, (first, *others) = records[end - 1], records[end - 1].filled
        set_apart = record.line > records[end - 2].line + 1 or len(record.cells) < len(records[0].cells)
        is_prose = not others and " " in first and "@" not in first and any(map(str.isalpha, first))
        is_note = is_prose and (set_apart or _NOTE.match(first))
        is_summary = _SUMMARY.fullmatch(first) and not any(map(str.isalpha, "".join(others)))
        if not (is_note or is_summary or first.startswith("# ")):
            break
        end -= 1
    return records[:end]


def _decode(data: bytes) -> str:
    if len(data) > MAX_TABLE_BYTES:
        raise TableError(f"The file is over the limit of {MAX_TABLE_BYTES >> 20} MB for a table.")
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise TableError(f"The file is {kind}, not CSV. Save or export the table as CSV (UTF-8).")
    import chardet  # slow to load, and most gradings read no table

    guess = chardet.detect(data, max_bytes=MAX_TABLE_BYTES, include_encodings=_UNICODE + _CODE_PAGES)
    text = data.decode(guess["encoding"] or "utf-8", errors="replace")
    if "\0" in text:
        raise TableError("The file is not text. Save or export the table as CSV (UTF-8).")
    text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return re.sub(r"\r\r?\n|\r", "\n", text)


def _regularity(sample: str, delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(TableError):
        for record in _records(sample, delimiter):
            widths[len(record.cells)] += 1
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def _records(text: str, delimiter: str) -> Iterator[Record]:
    if text.count("\n") > MAX_ROWS or text.count(delimiter) > MAX_CELLS:
        raise TableError(f"The table is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells.")
    # The text holds no NUL, so this last line is a row of its own unless a quote was left open.
    lines = chain(io.StringIO(text), ["\0"])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                break
            record = Record(line, tuple(map(_plain, cells)))
            if any(record.cells) and not _CODE_FENCE.fullmatch(record.cells[0]):
                yield record
            line = reader.line_num + 1
    raise TableError(
        f'Line {line} has a quotation mark (") that is never closed, or a cell that is far too long. '
        "Close or remove it."
    )


def _plain(cell: str) -> str:
    """Without padding, and without the two ways of keeping leading zeros: ="007" and '007."""
    cell = cell.strip()
    if cell.startswith(("=", "'")) and (guarded := re.fullmatch(r"=\"([^\"]*)\"|'(\d+)", cell)):
        return guarded[1] or guarded[2] or ""
    return cell
