"""An exception, told in terms of the student's own files."""

import errno
import traceback
from typing import Any

_MOST_FRAMES = 12
# A student may fairly expect these. Any other module that is missing is a file that was left out of the zip.
_WELL_KNOWN_LIBRARIES = {
    *("pandas", "polars", "sklearn", "statsmodels", "sympy", "networkx", "joblib", "einops"),
    *("tensorflow", "keras", "jax", "torchvision", "cv2", "imageio", "pygame", "tabulate", "prettytable"),
}


class ContractError(Exception):
    """The student's code does not have the form that the handout asks for. The message says all."""


class RefusedImportError(ContractError, ImportError):
    """An ImportError too, so that a student's own fallback for a missing package is taken."""


def describe_failure(error: BaseException, root: str) -> dict[str, Any]:
    traceback.clear_frames(error.__traceback__)  # they may hold all the memory that there is
    frames = [
        f"{frame.filename.removeprefix(root + '/')}, line {frame.lineno}, in {frame.name}\n    {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(root + "/")
    ]
    if isinstance(error, SyntaxError):
        place = f"{(error.filename or '').removeprefix(root + '/')}, line {error.lineno}"
        frames.append(f"{place}\n    {(error.text or '').strip()}")
        summary = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, ContractError):
        summary = str(error)
    else:
        summary = traceback.format_exception_only(error)[0].strip()[:2000]
    return {
        "ending": _ending(error),
        "notes": {"refused_import": True} if isinstance(error, RefusedImportError) else {},
        "error": summary,
        "traceback": "\n".join([*frames[-_MOST_FRAMES:], summary]),
    }


def _ending(error: BaseException) -> str:
    code = error.errno if isinstance(error, OSError) else None
    message = str(error) if isinstance(error, RuntimeError) else ""
    if isinstance(error, MemoryError) or code == errno.ENOMEM or "can't allocate memory" in message:
        return "memory"
    if isinstance(error, ModuleNotFoundError) and error.name in _WELL_KNOWN_LIBRARIES:
        return "unsupported"
    if code == errno.ENOSPC:
        return "disk"
    if code == errno.EAGAIN or "can't start new thread" in message:
        return "processes"
    return "raised"
