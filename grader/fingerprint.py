"""A stable hash of the inputs of a computation, under which its result is stored."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

import numpy as np
from pydantic import BaseModel


def fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for chunk in _chunks(parts):
        digest.update(b"%d:" % len(chunk))
        digest.update(chunk)
    return digest.hexdigest()


def _chunks(value: object) -> Iterator[bytes]:
    if value is None or isinstance(value, str | int | float):
        yield ascii(value).encode()
    elif isinstance(value, bytes):
        yield value
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype.str}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, BaseModel):
        yield value.model_dump_json().encode()
    elif isinstance(value, Mapping):
        yield from _chunks(list(value.items()))
    elif is_dataclass(value):
        yield from _chunks([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, list | tuple):
        yield b"[%d" % len(value)
        for item in value:
            yield from _chunks(item)
    else:
        raise TypeError(f"A {type(value).__name__} has no stable fingerprint.")
