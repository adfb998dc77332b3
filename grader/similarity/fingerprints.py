"""A submission's code as hashes that renaming, comments and layout do not change.

A gram is `GRAM` consecutive tokens. In it a name stands for how far back the same name last came, so that
`a = a + b` equals `x = x + y` and differs from `x = y + z`.
"""

import zlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from grader.intake.submission import Submission
from grader.similarity.tokens import MATLAB, PYTHON, Language, language_of, source_text, tokens

GRAM = 14
WINDOW = 4  # a passage of GRAM + WINDOW - 1 tokens always shares a fingerprint
LEAST_VARIETY = 5  # kinds of token in a gram: a list of numbers or of settings looks like any other
MOST_CHARACTERS = 500_000  # of code in one submission; the smallest files are read first

Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

_NAME, _NUMBER = "<name>", "<number>"
_LAYOUT = frozenset("(),;\\")  # what a formatter adds and removes
_BLOCK_ENDS = ("endif", "endfor", "endwhile", "endswitch", "endfunction", "end_try_catch")
_MATLAB_SPELLINGS = dict.fromkeys(_BLOCK_ENDS, "end") | {"!": "~"}
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Code:
    """The arrays have one entry a token."""

    paths: tuple[str, ...]
    files: NDArray[np.int32]  # into `paths`
    lines: NDArray[np.int32]
    grams: Hashes  # of the gram that starts here, or 0 where there is none worth comparing


def read_code(submission: Submission) -> Code:
    paths: list[str] = []
    files: list[int] = []
    lines: list[int] = []
    grams = [np.empty(0, np.uint64)]
    for path, text, language in _sources(submission):
        forms, values, own_lines = _normalised(text, language)
        files += [len(paths)] * len(forms)
        lines += own_lines
        grams.append(_grams(forms, values))
        paths.append(path)
    return Code(tuple(paths), np.array(files, np.int32), np.array(lines, np.int32), np.concatenate(grams))


def winnowed(grams: Hashes) -> Hashes:
    """The fingerprints: the greatest hash of each window, which copies agree on wherever a passage stands."""
    chosen = sliding_window_view(np.pad(grams, (0, WINDOW)), WINDOW).max(axis=1)
    return np.unique(chosen[chosen != 0])


def covered(starts: Flags) -> Flags:
    """The tokens that lie in any of the grams that start at `starts`."""
    return np.asarray(sliding_window_view(np.pad(starts, (GRAM, 0)), GRAM).any(axis=1))[1:]


def _sources(submission: Submission) -> Iterator[tuple[str, str, Language]]:
    sources = [
        (path, source_text(submission, path), language) for path in submission.files if (language := language_of(path))
    ]
    room = MOST_CHARACTERS
    for path, text, language in sorted(sources, key=lambda source: (len(source[1]), source[0])):
        yield path, text[:room], language
        room = max(room - len(text), 0)


def _normalised(text: str, language: Language) -> tuple[list[str], list[str], list[int]]:
    """The tokens' normal forms, texts and lines. Only the names of library functions keep their spelling."""
    found = [token for token in tokens(text, language) if token[0] not in ("comment", "string")]
    around = ["", *[value for _, value, _ in found], ""]
    defined = {name for word, name in pairwise(around) if word in ("def", "class")}
    is_python, spellings = language is PYTHON, _MATLAB_SPELLINGS if language is MATLAB else {}
    text += "\n"  # so that the last line has an end too
    forms, values, lines = [], [], []
    line, line_end, import_line = 0, -1, 0
    for (kind, value, offset), before, after in zip(found, around, around[2:], strict=False):
        while offset > line_end:
            line, line_end = line + 1, text.index("\n", line_end + 1)
        if is_python and value in ("import", "from"):
            import_line = line
        if value in _LAYOUT or line == import_line:
            continue
        if kind in ("name", "builtin"):
            is_library_call = after == "(" and (kind == "builtin" or (is_python and before == "."))
            forms.append(value if is_library_call and value not in defined else _NAME)
        else:
            forms.append(_NUMBER if kind == "number" else spellings.get(value, value))
        values.append(value)
        lines.append(line)
    return forms, values, lines


def _grams(forms: Sequence[str], values: Sequence[str]) -> Hashes:
    grams = np.zeros(len(forms), np.uint64)
    count = len(forms) - GRAM + 1
    if count <= 0:
        return grams
    numbering = {form: zlib.crc32(ascii(form).encode()) for form in set(forms)}
    codes = np.array([numbering[form] for form in forms], np.uint64)
    same_form = _distances(forms)
    same_name = np.where(codes == numbering.get(_NAME), _distances(values), GRAM).astype(np.uint64)
    hashes, variety = np.zeros(count, np.uint64), np.zeros(count, int)
    for place in range(GRAM):
        here = slice(place, place + count)
        hashes = (hashes ^ (codes[here] + same_name[here] * (same_name[here] <= place))) * _MIXER
        hashes ^= hashes >> np.uint64(29)
        variety += same_form[here] > place
    grams[:count] = hashes * (variety >= LEAST_VARIETY)
    return grams


def _distances(items: Sequence[Hashable]) -> NDArray[np.int64]:
    """How far back each item last came. A first appearance is at least a gram away."""
    last: dict[Hashable, int] = {}
    distances = []
    for index, item in enumerate(items):
        distances.append(index - last.get(item, -GRAM))
        last[item] = index
    return np.array(distances, np.int64)
