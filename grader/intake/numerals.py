"""Numbers as spreadsheets in different countries write them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

_SIGNS = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\uff0d", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u2019'", " ")
    | {"\uff0b": "+", "\uff0c": ",", "\uff0e": ".", "\uff05": "%"}
)
_SHAPE = re.compile(r"(?P<sign>[+-]?)(?P<digits>[\d.,][\d., ]{0,400}?)(?P<power>[eE][+-]?\d{1,4})?(?P<percent> ?%)?")
_BY_MARK = {
    ".": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[, ]\d{3})+)(?:\.\d*)?|\.\d+"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,\d+)?|,\d+"),
}
# (1.5) and 1.5- are negative, but (1,2) is a state.
_ACCOUNTING = re.compile(r"\((?!\d\d?,\d\d?\))(\d[\d., ]*)\)|(\d[\d., ]*)-")
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity|\u221e)", re.I)
_BLANKS = frozenset({"", "-", "--", "na", "n/a", "#n/a", "none", "null"})


def is_blank(text: str) -> bool:
    return text.translate(_SIGNS).lower() in _BLANKS


def looks_numeric(text: str) -> bool:
    return bool(_readings(text) or _NOT_FINITE.fullmatch(text))


def _readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes sense of it."""
    text = text.translate(_SIGNS)
    if negative := _ACCOUNTING.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    shape = _SHAPE.fullmatch(text)
    if shape is None:
        return {}
    power = int((shape["power"] or "e0")[1:]) - (2 if shape["percent"] else 0)
    return {
        mark: float(shape["sign"] + re.sub(rf"[^\d{mark}]", "", shape["digits"]).replace(",", ".") + f"e{power}")
        for mark, pattern in _BY_MARK.items()
        if pattern.fullmatch(shape["digits"])
    }


@dataclass(frozen=True)
class Notation:
    """What a table's other cells say about its decimal mark. That settles 1,234 and 1.234."""

    marks: frozenset[str]

    @classmethod
    def of(cls, cells: Iterable[str], delimiter: str) -> "Notation":
        readings = (_readings(cell) for cell in set(cells) if "." in cell or "," in cell)
        marks = frozenset(mark for reading in readings if len(reading) == 1 for mark in reading)
        # Spreadsheets put semicolons between cells where the comma is taken.
        return cls(marks or frozenset(",." if delimiter == ";" else ""))

    def parse(self, text: str) -> float:
        """Raises a ValueError that completes a sentence about the text."""
        text = text.translate(_SIGNS)
        readings = _readings(text)
        if not readings and not _NOT_FINITE.fullmatch(text):
            raise ValueError("is not a number. Write one such as 0.25")
        if not readings or not all(map(math.isfinite, readings.values())):
            raise ValueError("is not a finite number. Check the calculation that gave it")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if "." in text and self.marks != {","}:
            return readings["."]
        if "," in text and self.marks:
            return readings["," if "," in self.marks else "."]
        low, high = sorted(readings.values(), key=abs)
        raise ValueError(f"could mean {low:g} or {high:g}. Use one decimal mark throughout, and no thousands separator")
