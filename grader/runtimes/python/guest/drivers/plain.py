"""For a function that takes its arguments by name and returns one array."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..failures import ContractError
from ..wire import Result


def call(function: Callable[..., Any], name: str, arguments: dict[str, Any], options: dict[str, Any]) -> Result:
    """`options["instead"]` maps a parameter to the name and value of one that the function may take in its place."""
    parameters = inspect.signature(function).parameters
    notes = {}
    for usual, (other, value) in options.get("instead", {}).items():
        if other in parameters and usual not in parameters:
            arguments = {key: given for key, given in arguments.items() if key != usual} | {other: value}
            notes["took"] = other
        elif other in parameters and parameters[other].default is inspect.Parameter.empty:
            arguments = arguments | {other: None}
    value = call_by_name(function, name, arguments)
    array = as_array(value)
    if array is None and isinstance(value, tuple | list) and value:
        array = as_array(value[0])  # the answer, followed by statistics for the student's own plots
    return Result({} if array is None else {"result": array}, describe(value), notes)


def call_by_name(function: Callable[..., Any], name: str, arguments: dict[str, Any]) -> Any:
    signature = inspect.signature(function)
    try:
        signature.bind(**arguments)
    except TypeError:
        raise ContractError(
            f"{name}() must take the parameters ({', '.join(arguments)}) under exactly these names, "
            f"but takes ({', '.join(signature.parameters)})."
        ) from None
    return function(**arguments)


def describe(value: Any) -> str:
    if value is None:
        return "None"
    size = f" of {len(value)} items" if isinstance(value, list | tuple | dict | set) else ""
    return f"a value of type {type(value).__name__}{size}"


def as_array(value: Any) -> Any:
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError):
        return None
    return array if array.dtype.kind in "biuf" else None
