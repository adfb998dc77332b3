"""The base of everything that a spec declares, and the error that points at one of its fields."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$")]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,59}$")]
Probability = Annotated[float, Field(ge=0, le=1)]
Reward = Annotated[float, Field(ge=-1e12, le=1e12)]
Place = tuple[str | int, ...]


def listed(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


Words = Annotated[tuple[str, ...], BeforeValidator(listed, json_schema_input_type=str | list[str])]
Numbers = Annotated[tuple[int, ...], BeforeValidator(listed, json_schema_input_type=int | list[int])]


class Declaration(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=False,
        defer_build=True,
    )


class FieldError(ValueError):
    """A mistake in a spec. `place` is the path of keys to it, from the declaration that found it."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place

    def within(self, *outer: str | int) -> "FieldError":
        return FieldError(str(self), *outer, *self.place)


class DistantFieldError(FieldError):
    """A mistake in another part of the spec than the one that found it. `place` is from the top."""

    def within(self, *outer: str | int) -> FieldError:
        return self


@contextmanager
def within(*outer: str | int) -> Iterator[None]:
    """For code that looks at the declaration in this place."""
    try:
        yield
    except FieldError as error:
        raise error.within(*outer) from None


def in_words(error: Exception) -> str:
    """Of a declaration that stands in no file, its first fault."""
    if not isinstance(error, ValidationError):
        return str(error)
    detail = error.errors()[0]
    return ": ".join((*map(str, detail["loc"]), detail["msg"].removeprefix("Value error, ")))


def likely_meant(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest of the known words, or with all of them."""
    words = {known_word.lower(): known_word for known_word in known}
    if nearest := difflib.get_close_matches(word.lower(), words, n=1):
        return f"Did you mean {words[nearest[0]]}?"
    return f"Use one of: {', '.join(words.values())}." if words else "There is none."
