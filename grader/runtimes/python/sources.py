"""A submission's Python code as text. The host never parses it: that happens in the sandbox."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from grader.intake.submission import Submission

SUFFIXES = (".py", ".ipynb")
MOST_CHARACTERS = 5_000_000  # of code that is searched for the graded functions

_MOST_VALUES = 3_000_000  # of JSON in a submission's notebooks: a value of two bytes is parsed into a hundred
_MOST_CELLS = 10_000


class _Cell(BaseModel):
    cell_type: str
    source: str | Annotated[list[str], Field(fail_fast=True)] = ""


class _Notebook(BaseModel):
    cells: Annotated[list[_Cell], Field(max_length=_MOST_CELLS, fail_fast=True)]


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def source_paths(submission: Submission) -> list[str]:
    return sorted(path for path in submission.files if PurePosixPath(path).suffix.lower() in SUFFIXES)


def cells(submission: Submission, path: str) -> list[str]:
    """A script is one cell. A notebook's text cells are empty, so that cells keep their numbers.

    A notebook that cannot be read has none.
    """
    if not is_notebook(path):
        return [submission.text(path)]
    if _values_in(submission.files[path]) > _MOST_VALUES:
        return []
    try:
        notebook = _Notebook.model_validate_json(submission.text(path))
    except ValidationError:
        return []
    return ["".join(cell.source) if cell.cell_type == "code" else "" for cell in notebook.cells]


def searched_cells(submission: Submission) -> Mapping[str, list[str]]:
    """The cells of each source file. Past the limits, the largest files are left out."""
    return _searched_cells(tuple((path, submission.files[path]) for path in source_paths(submission)))


@lru_cache(1)  # every run asks again
def _searched_cells(sources: tuple[tuple[str, bytes], ...]) -> dict[str, list[str]]:
    submission, found = Submission("", dict(sources)), {}
    characters = values = 0
    for path, content in sorted(sources, key=lambda source: len(source[1])):
        values += _values_in(content) if is_notebook(path) else 0
        if is_notebook(path) and values > _MOST_VALUES:
            continue
        own = cells(submission, path)
        if characters + sum(map(len, own)) <= MOST_CHARACTERS:
            found[path] = own
            characters += sum(map(len, own))
    return dict(sorted(found.items()))


def _values_in(notebook: bytes) -> int:
    return sum(map(notebook.count, (b",", b"[", b"{")))
