"""Parsing code that may hold IPython's magics and shell escapes, with its line numbers kept."""

import ast
import linecache
import re

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_CELLS_OF_PYTHON = {"time", "timeit", "capture", "prun", "writefile", "file"}
_TIMED = re.compile(r"(\s*)%time\s+(.*)")
_NOT_PYTHON = re.compile(r"(\s*)(?:[!%?]|[\w, ]+=\s*[!%]|[\w.]+\?+\s*$|(?:pip3?|conda|cd|ls|mkdir|cat)\s)")


def written_file(cell: str) -> tuple[str, str] | None:
    """The path and the text of a `%%writefile` cell."""
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] in ("writefile", "file") and magic[2].split():
        return magic[2].split()[-1], cell[magic.end() :]
    return None


def parse(cell: str, filename: str) -> list[ast.stmt]:
    lines = cell.split("\n")
    linecache.cache[filename] = (len(cell), None, [f"{line}\n" for line in lines], filename)
    if magic := _CELL_MAGIC.match(cell):
        if magic[1] not in _CELLS_OF_PYTHON:
            return []
        lines[magic[0].count("\n")] = ""
    # Only a line at which parsing fails is changed, so a line of Python that starts with % or != is safe.
    while True:
        try:
            return ast.parse("\n".join(lines), filename).body
        except SyntaxError as error:
            if not error.lineno or error.lineno > len(lines) or not _make_python(lines, error.lineno - 1):
                raise


def _make_python(lines: list[str], index: int) -> bool:
    if timed := _TIMED.match(lines[index]):
        lines[index] = timed[1] + timed[2]
        return True
    magic = _NOT_PYTHON.match(lines[index])
    if magic is None:
        return False
    last = index
    while lines[last].endswith("\\") and last + 1 < len(lines):
        last += 1
    lines[index : last + 1] = [f"{magic[1]}pass", *[""] * (last - index)]
    return True
