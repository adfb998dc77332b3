"""A submission's Python code as text. The host never parses it: that happens in the sandbox."""

from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from grader.intake.submission import Submission

SUFFIXES = (".py", ".ipynb")


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(BaseModel):
    cells: list[_Cell]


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
    try:
        notebook = _Notebook.model_validate_json(submission.text(path))
    except ValidationError:
        return []
    return ["".join(cell.source) if cell.cell_type == "code" else "" for cell in notebook.cells]
