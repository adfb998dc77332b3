"""Evidence: everything that a run leaves behind. Checks see student code only through it."""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Protocol, Self

import numpy as np
from pydantic import TypeAdapter

from grader.report.pictures import Drawing
from reference.mdp import Floats
from reference.trace import Trace

DRAWINGS: TypeAdapter[tuple[Drawing, ...]] = TypeAdapter(tuple[Drawing, ...])


class Ending(StrEnum):
    RETURNED = "returned"
    RAISED = "raised"
    UNSUPPORTED = "unsupported"  # the runtime lacks a feature of the student's language
    EXITED = "exited"  # the process ended with no result
    GARBLED = "garbled"  # it wrote something else on the grader's channel
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"
    DISK = "disk"
    PROCESSES = "processes"
    STEPS = "steps"  # it used up the step budget
    BAD_ACTION = "bad-action"
    NO_RESET = "no-reset"  # it stepped outside an episode


@dataclass(frozen=True, eq=False)
class Evidence:
    """The host measures `ending`, the times and `trace`. The rest comes from the student's process."""

    ending: Ending
    cpu_seconds: float = 0.0
    baseline_seconds: float | None = None  # of the runtime's fixed workload, on the same worker
    trace: Trace | None = None
    arrays: Mapping[str, Floats] = field(default_factory=dict)  # "result" is what the call gave
    description: str = ""  # of what the call gave, in words, for when it is no array
    notes: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""
    traceback: str = ""
    output: str = ""
    drawings: tuple[Drawing, ...] = ()

    def to_bytes(self) -> bytes:
        """A line of JSON and then the arrays, each in NumPy's own format, all compressed."""
        plain = {f.name: getattr(self, f.name) for f in fields(self)}
        plain |= {"drawings": DRAWINGS.dump_python(self.drawings, mode="json"), "arrays": list(self.arrays)}
        buffer = io.BytesIO()
        buffer.write(json.dumps(plain | {"trace": self.trace is not None}).encode() + b"\n")
        columns = [] if self.trace is None else [getattr(self.trace, f.name) for f in fields(Trace)]
        for array in (*self.arrays.values(), *columns):
            np.save(buffer, array, allow_pickle=False)
        return zlib.compress(buffer.getbuffer(), level=1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        buffer = io.BytesIO(zlib.decompress(data))
        plain = json.loads(buffer.readline())
        plain["arrays"] = {name: np.load(buffer, allow_pickle=False) for name in plain["arrays"]}
        plain["trace"] = (
            Trace(*(np.load(buffer, allow_pickle=False) for _ in fields(Trace))) if plain["trace"] else None
        )
        plain |= {"ending": Ending(plain["ending"]), "drawings": DRAWINGS.validate_python(plain["drawings"])}
        return cls(**plain)


class Store(Protocol):
    """Keeps what was costly to find out: evidence, and the reference's own results."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...
