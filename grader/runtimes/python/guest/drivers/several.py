"""For several calls of one function in one sandbox, where starting a sandbox costs more than a call."""

from collections.abc import Callable
from typing import Any

from ..wire import Result
from . import plain


def call(function: Callable[..., Any], name: str, arguments: dict[str, Any], options: dict[str, Any]) -> Result:
    """`arguments["calls"]` holds each call's arguments. Results are named by their place in it."""
    together = Result()
    for place, own in enumerate(arguments["calls"]):
        result = plain.call(function, name, own, options)
        together.notes[str(place)] = result.description
        if "result" in result.arrays:
            together.arrays[str(place)] = result.arrays["result"].copy()  # the next call may write to it
    return together
