"""Parsing code that may hold IPython's magics and shell escapes, with its line numbers kept."""

import ast
import linecache
import re

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_CELLS_OF_PYTHON = {"time", "timeit", "capture", "prun", "writefile", "file"}
_TIMED = re.compile(r"(\s*)%time\s+(.*)")
_RUN = re.compile(r"(\s*)%run\s+(?:-i\s+)?['\"]?(?:\./)?((?:[^\W\d]\w*/)*[^\W\d]\w*)(?:\.py)?['\"]?\s*$")
_RUN_NOTEBOOK = re.compile(r"^%run\s+(?:-i\s+)?['\"]?(.+\.ipynb)", re.MULTILINE)
_PYLAB = re.compile(r"(\s*)%pylab\b")
_F_STRING = re.compile(
    r"""(?<![\w'"])(r?fr?)(['"])(?!\2)((?:\\.|\{\{|\{(?:[^{}\n]|\{[^{}\n]*\})*+\}|(?!\2)[^{\\\n])*+)\2""", re.IGNORECASE
)
_TYPE_ALIAS = re.compile(r"(\s*)type\s+(\w+)\s*(?:\[[^=]*\])?\s*=")
_TYPE_PARAMETERS = re.compile(r"(\s*(?:def|class)\s+\w+)\[.*?\](?=\s*[(:])")
_FIELD = re.compile(r"\{[^{}]*\}")
_NOT_PYTHON = re.compile(r"(\s*)(?:[!%?]|[\w, ]+=\s*[!%]|[\w.]+\?+\s*$|(?:pip3?|conda|cd|ls|mkdir|cat)\s)")


def written_file(cell: str) -> tuple[str, str] | None:
    """The path and the text of a `%%writefile` cell."""
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] in ("writefile", "file") and magic[2].split():
        return magic[2].split()[-1], cell[magic.end() :]
    return None


def notebooks_run(cell: str) -> list[str]:
    """The paths in its `%run other.ipynb` lines."""
    return _RUN_NOTEBOOK.findall(cell)


def unindented(cell: str) -> str:
    """IPython takes the first line's indentation off a whole cell."""
    indent = re.match(r"(?:[ \t]*\n)*([ \t]*)", cell)
    return re.sub(rf"(?m)^{indent[1]}", "", cell) if indent and indent[1] else cell


def parse(cell: str, filename: str) -> list[ast.stmt]:
    lines = cell.split("\n")
    linecache.cache[filename] = (len(cell), None, [f"{line}\n" for line in lines], filename)
    if magic := _CELL_MAGIC.match(cell):
        if magic[1] not in _CELLS_OF_PYTHON:
            return []
        lines[magic[0].count("\n")] = ""
    # Only a line at which parsing fails is changed, so a line of Python that starts with % or != is safe.
    is_requoted = False
    while True:
        try:
            return ast.parse("\n".join(lines), filename).body
        except SyntaxError as error:
            if error.lineno and error.lineno <= len(lines) and _make_python(lines, error.lineno - 1):
                continue
            if is_requoted:
                raise
            lines, is_requoted = [_F_STRING.sub(_for_older_python, line) for line in lines], True


def _for_older_python(f_string: re.Match[str]) -> str:
    """Since Python 3.12, a field may hold its f-string's own quotes, and backslashes."""
    prefix, quote, body = f_string.groups()
    quotes = quote * (3 if quote in body else 1)

    def without_backslashes(field: re.Match[str]) -> str:
        return re.sub(r"""(['"])\\([nt])\1""", lambda text: "chr(10)" if text[2] == "n" else "chr(9)", field[0])

    return f"{prefix}{quotes}{_FIELD.sub(without_backslashes, body)}{quotes}"


def _make_python(lines: list[str], index: int) -> bool:
    if timed := _TIMED.match(lines[index]):
        lines[index] = timed[1] + timed[2]
        return True
    if run := _RUN.match(lines[index]):
        lines[index] = f"{run[1]}from {run[2].replace('/', '.')} import *"
        return True
    if pylab := _PYLAB.match(lines[index]):
        lines[index] = f"{pylab[1]}from pylab import *; import numpy, numpy as np, matplotlib.pyplot as plt"
        return True
    # These two came with Python 3.12. They serve only annotations, which are never evaluated.
    if alias := _TYPE_ALIAS.match(lines[index]):
        lines[index] = f"{alias[1]}{alias[2]} = lambda:{lines[index][alias.end() :]}"
        return True
    if generic := _TYPE_PARAMETERS.match(lines[index]):
        lines[index] = generic[1] + lines[index][generic.end() :]
        return True
    magic = _NOT_PYTHON.match(lines[index])
    if magic is None:
        return False
    last = index
    while lines[last].endswith("\\") and last + 1 < len(lines):
        last += 1
    lines[index : last + 1] = [f"{magic[1]}pass", *[""] * (last - index)]
    return True
