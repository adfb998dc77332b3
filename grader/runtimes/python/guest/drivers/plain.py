"""For a function that takes its arguments by name and returns one array."""

import inspect
from collections.abc import Callable, Mapping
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
    # The answer may be followed by statistics for the student's own plots.
    answers = [value, *value[:1]] if isinstance(value, tuple | list) else [value]
    arrays = (as_array(_filled_in(answer, arguments.get("initial_q"))) for answer in answers)
    array = next((array for array in arrays if array is not None), None)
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


def _filled_in(value: Any, initial_q: Any) -> Any:
    """A table that was kept as a dict, by state or by state and action. It may lack what was never visited."""
    if initial_q is None or not isinstance(value, Mapping) or not value:
        return value
    table = np.array(initial_q)
    try:
        for key, entry in value.items():
            if isinstance(entry, Mapping):
                table[key, list(entry)] = list(entry.values())
            elif np.shape(entry) == table[key].shape:
                table[key] = entry
            else:
                return value  # such as a policy, with one action for each state
    except (IndexError, TypeError, ValueError):
        return value
    return table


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
