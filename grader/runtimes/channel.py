"""The host's end of the two pipes to a guest.

The guest writes frames to TO_HOST_FD and reads one reply to each from FROM_HOST_FD, all little-endian.
A frame is two int32, a kind and a value:

    STEP     the action, from 0
    RESET    0
    MESSAGE  the length of the UTF-8 JSON object that follows

A reply is four float64: the state from 0, the reward, terminated and truncated; all 0 after a message.
The messages, in this order:

    {"event": "started"}    the guest is up and no student code has run; the clock starts
    {"event": "finished", "ending": "returned" | "raised" | "unsupported" | "memory" | "disk" | "processes",
     "arrays": {NAME: {"shape": [...], "data": base64 of float64 in row-major order}},
     "description": "", "notes": {}, "error": "", "traceback": ""}    the clock stops
    {"event": "drew", "drawings": [Sketch or Image, ...]}    optional

Student code can write any of this. It gains nothing: a message only says what the call gave.
"""

import base64
import math
import os
import struct
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from grader.report.pictures import Drawing
from reference.mdp import Floats

STEP, RESET, MESSAGE = 0, 1, 2
FRAME = struct.Struct("<ii")
REPLY = struct.Struct("<4d")
MAX_MESSAGE_BYTES = 16 * 1024 * 1024

_MOST_VALUES = 500_000  # of JSON in a message; an array's data is one
_LONGEST_TEXT = 4000


class GarbledError(Exception):
    """What arrived is not in the protocol."""


class _Array(BaseModel):
    shape: Annotated[list[Annotated[int, Field(ge=0, le=10**7)]], Field(max_length=4)]
    data: str

    def decoded(self) -> Floats:
        values = np.frombuffer(base64.b64decode(self.data), "<f8")
        if values.size != math.prod(self.shape):
            raise ValueError("the data do not fill the shape")
        return values.reshape(self.shape)


class Started(BaseModel):
    event: Literal["started"]


class _Finished(BaseModel):
    event: Literal["finished"]
    ending: Literal["returned", "raised", "unsupported", "memory", "disk", "processes"]
    arrays: Annotated[dict[str, _Array], Field(max_length=200)] = {}
    description: str = ""
    notes: dict[str, Any] = {}
    error: str = ""
    traceback: str = ""


@dataclass(frozen=True)
class Finished:
    ending: str
    arrays: dict[str, Floats]
    description: str
    notes: dict[str, Any]
    error: str
    traceback: str


class Drew(BaseModel):
    event: Literal["drew"]
    drawings: Annotated[tuple[Drawing, ...], Field(max_length=6)]


_MESSAGES: TypeAdapter[Started | _Finished | Drew] = TypeAdapter(
    Annotated[Started | _Finished | Drew, Field(discriminator="event")]
)


def read_exactly(reader: int, count: int, start: bytes = b"") -> bytes:
    received = bytearray(start)
    while len(received) < count:
        chunk = os.read(reader, count - len(received))
        if not chunk:
            raise GarbledError if received else EOFError
        received += chunk
    return bytes(received)


def read_message(reader: int, length: int) -> Started | Finished | Drew:
    if not 0 < length <= MAX_MESSAGE_BYTES:
        raise GarbledError
    body = read_exactly(reader, length)
    # A value of two bytes becomes an object of a hundred.
    if length > _MOST_VALUES and sum(map(body.count, (b",", b"[", b"{"))) > _MOST_VALUES:
        raise GarbledError
    try:
        message = _MESSAGES.validate_json(body.decode(errors="replace"))
        if not isinstance(message, _Finished):
            return message
        arrays = {name: array.decoded() for name, array in message.arrays.items()}
    except ValueError as error:
        raise GarbledError from error
    return Finished(
        message.ending,
        arrays,
        message.description[:200],
        message.notes,
        message.error[:_LONGEST_TEXT],
        message.traceback[-_LONGEST_TEXT:],
    )
