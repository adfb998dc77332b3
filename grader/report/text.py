"""Text for people: users' own made safe to show, and numbers as Bellmark spells them."""

import re

_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # control characters, apart from tab and newline
    r"\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"  # line separators, and whatever reorders text
    r"\ud800-\udfff\ufffe\uffff]"  # what UTF-8 or XML cannot hold
)


def plain(text: str) -> str:
    """`text` with escapes, control characters and bidi overrides spelled out. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """For a name or a cell, where a newline could forge a row."""
    return plain(text).replace("\n", "\\n").replace("\t", " ")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def number(value: float, places: int = 2) -> str:
    return f"{round(value, places) + 0.0:.{places}f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    """Such as "1 page" or "2.5 points"."""
    shown = number(count)
    return f"{shown} {noun}{'s' * (shown != '1')}"


_NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?%?|-?")


def is_numeric(column: list[str]) -> bool:
    """Whether a table's column reads best aligned to the right."""
    return any(column) and all(_NUMBER.fullmatch(cell) for cell in column)
