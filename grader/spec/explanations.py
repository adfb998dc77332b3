"""What pydantic found wrong with a spec, in an instructor's words and with the likely fix."""

import re
from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from grader.declaration import FieldError, Place, likely_meant
from grader.intake.text import quoted

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_NO_MAPPING = "Expected lines of the form `key: value` here, with a space after each colon."
_WORDING = {
    "model_type": _NO_MAPPING,
    "model_attributes_type": _NO_MAPPING,
    "dict_type": _NO_MAPPING,
    "union_tag_not_found": "`kind` is missing. Add it.",
    "tuple_type": "Expected a list here, such as [a, b], or lines that begin with a dash and a space.",
    "string_type": "Expected text here. Put quotes round it.",
    "bool_parsing": "Write true or false.",
    "bool_type": "Write true or false.",
}
_NOT_A_NUMBER = ("float_parsing", "float_type", "int_parsing", "int_type", "int_from_float", "finite_number")


def mistakes_in(model: type[BaseModel], invalid: ValidationError) -> Iterator[FieldError]:
    # A misspelt key is also a missing one, and a wrong item also makes its list too short.
    details = invalid.errors()
    unknown = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
    causes = [
        detail
        for detail in details
        if not (detail["type"] == "missing" and detail["loc"][:-1] in unknown)
        and not (detail["type"] == "too_short" and len(details) > 1)
    ]
    return (_explained(model, detail) for detail in causes or details)


def _explained(model: type[BaseModel], detail: ErrorDetails) -> FieldError:
    place, context, given = detail["loc"], detail.get("ctx", {}), detail["input"]
    if isinstance(cause := context.get("error"), FieldError):
        return cause.within(*place)
    match kind := detail["type"]:
        case "extra_forbidden" if given is None:
            message = f"This key is not known. {_after_a_comma(str(place[-1]), _keys_at(model, place[:-1]))}"
        case "extra_forbidden":
            message = f"This key is not known. {likely_meant(str(place[-1]), _keys_at(model, place[:-1]))}"
        case "missing":
            message = f"`{place[-1]}` is missing. Add it." if isinstance(place[-1], str) else "A value is missing."
        case "union_tag_invalid":
            kinds = context["expected_tags"].replace("'", "").split(", ")
            return FieldError(f"{context['tag']} is not a kind. {likely_meant(context['tag'], kinds)}", *place, "kind")
        case _ if given is None:
            message = "There is no value here. Give one, indented further if it has lines of its own."
        case "literal_error":
            choices = [quoted or bare for quoted, bare in re.findall(r"'([^']*)'|(\d+)", context["expected"])]
            message = f"{_shown(given)} is not a choice here. {likely_meant(str(given), choices)}"
        case "string_pattern_mismatch":
            letters = "letters" if "A-Z" in context["pattern"] else "small letters, -"
            message = f"{_shown(given)} is not a usable name. Use up to 60 {letters}, digits and _, and no spaces."
        case "too_long" | "too_short":
            bound = f"at most {context['max_length']}" if kind == "too_long" else f"at least {context['min_length']}"
            message = f"Give {bound} here."
        case _ if kind in _NOT_A_NUMBER:
            wanted = "a whole number, such as 1000" if kind.startswith("int") else "a plain number, such as 0.25"
            message = f"Found {_shown(given)}. Write {wanted}, with no comma, unit, fraction or percent sign."
        case _ if bounds := context.keys() & _BOUNDS:
            message = f"It must be {_BOUNDS[bound := bounds.pop()]} {context[bound]:,.15g}, and is {given}."
        case _:
            message = _WORDING.get(kind) or f"{cause or detail['msg']}"
    return FieldError(message if message.endswith((".", "?")) else f"{message}.", *place)


def _after_a_comma(key: str, known: list[str]) -> str:
    """In braces, a comma ends a value, and what follows is taken for a key."""
    if re.fullmatch(r"\w+:\S+", key):
        return "Put a space after the colon."
    if key[:1].isdigit():
        return "Write numbers with a decimal point and no comma."
    return f"If it is part of a text with a comma, put quotes round that text. {likely_meant(key, known)}"


def _shown(value: object) -> str:
    return quoted(str(value))


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    """The fields of the model that pydantic tried at this place."""
    models = [model]
    for key in place:
        if tagged := [
            m for m in models if "kind" in m.model_fields and key in get_args(m.model_fields["kind"].annotation)
        ]:
            models = tagged
        elif len(models) == 1 and key in models[0].model_fields:
            models = list(_models_in(models[0].model_fields[str(key)].annotation)) or models
    return list(models[0].model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) in (Annotated, Union, UnionType, dict, tuple):
        for argument in get_args(annotation):
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
