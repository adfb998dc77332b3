"""Reads a world's model from a NumPy or MATLAB file."""

import io
from typing import Any

import numpy as np
import scipy.io

from . import wire
from .failures import ContractError, describe_failure
from .models import as_transitions


def main(request: dict[str, Any]) -> None:
    wire.send("started")
    try:
        wire.send_result(wire.Result(as_transitions(_load(request["content"]), request["axes"], request["first"])))
    except Exception as error:
        wire.send("finished", **describe_failure(error, root="none"))


def _load(content: bytes) -> dict[str, Any]:
    try:
        if content.startswith(b"PK"):
            return dict(np.load(io.BytesIO(content), allow_pickle=False))
        return {name: v for name, v in scipy.io.loadmat(io.BytesIO(content)).items() if not name.startswith("__")}
    except MemoryError:
        raise ContractError("It is too large to read. List its transitions instead.") from None
    except Exception as error:
        raise ContractError(
            f"It cannot be read ({error}). Save plain arrays of numbers, with numpy.savez or MATLAB's save -v7."
        ) from None
