"""For a function that returns several arrays: a tuple in the order of `options["names"]`, or a dict by them."""

from collections.abc import Callable
from typing import Any

from ..wire import Result
from .plain import as_array, call_by_name, describe


def call(function: Callable[..., Any], name: str, arguments: dict[str, Any], options: dict[str, Any]) -> Result:
    value = call_by_name(function, name, arguments)
    parts = dict(zip(options["names"], value, strict=False)) if isinstance(value, tuple | list) else value
    if not isinstance(parts, dict):
        return Result(description=describe(value))
    arrays = {name: array for name in options["names"] if (array := as_array(parts.get(name))) is not None}
    return Result(arrays, describe(value))
