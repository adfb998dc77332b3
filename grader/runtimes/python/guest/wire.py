"""The guest's end of the channel. The host's `channel` module describes the protocol."""

import base64
import contextlib
import json
import os
import struct
import sys
from dataclasses import dataclass, field
from typing import Any

FROM_HOST, TO_HOST = 3, 4
STEP, RESET, MESSAGE = 0, 1, 2
FRAME = struct.Struct("<ii")
REPLY = struct.Struct("<4d")

_MOST_NUMBERS = 1_000_000


@dataclass
class Result:
    arrays: dict[str, Any] = field(default_factory=dict)
    description: str = ""
    notes: dict[str, Any] = field(default_factory=dict)


def send(event: str, **fields: Any) -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(Exception):  # student code may have closed or replaced it
            stream.flush()  # type: ignore[union-attr]
    body = json.dumps({"event": event, **fields}, ensure_ascii=False).encode(errors="replace")
    unsent = memoryview(FRAME.pack(MESSAGE, len(body)) + body)
    while unsent:
        unsent = unsent[os.write(TO_HOST, unsent) :]
    os.read(FROM_HOST, REPLY.size)


def send_result(result: Result) -> None:
    arrays = {name: _as_floats(array) for name, array in result.arrays.items()}
    if (size := sum(array.size for array in arrays.values())) > _MOST_NUMBERS:
        arrays, result = {}, Result(description=f"{size:,} numbers, which is too many")
    encoded = {
        name: {"shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}
        for name, array in arrays.items()
    }
    send("finished", ending="returned", arrays=encoded, description=result.description, notes=result.notes)


def _as_floats(array: Any) -> Any:
    import numpy as np  # here, so that an interpreter that only reads PDFs starts without it

    return np.asarray(array, "<f8")
