"""Reads the numeric matrices of a MATLAB file."""

import io
from typing import Any

import numpy as np
import scipy.io

from . import wire
from .failures import describe_failure


def main(request: dict[str, Any]) -> None:
    wire.send("started")
    try:
        variables = scipy.io.loadmat(io.BytesIO(request["content"]))
    except Exception as error:
        wire.send("finished", **describe_failure(error, root="none"))
        return
    numeric = {name: v for name, v in variables.items() if isinstance(v, np.ndarray) and v.dtype.kind in "biuf"}
    wire.send_result(wire.Result(numeric))
