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
        found = list(_normalised(text, language))
        files += [len(paths)] * len(found)
        lines += [line for _, _, line in found]
        grams.append(_grams([kind for kind, _, _ in found], [value for _, value, _ in found]))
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


def _normalised(text: str, language: Language) -> Iterator[tuple[str, str, int]]:
    """Each token's normal form, text and line. Only the names of library functions keep their spelling."""
    found = [token for token in tokens(text, language) if token[0] not in ("comment", "string")]
    values = ["", *(value for _, value, _ in found), ""]
    defined = {name for word, name in pairwise(values) if word in ("def", "class")}
    line, counted, import_line = 1, 0, 0
    for (kind, value, offset), before, after in zip(found, values, values[2:], strict=False):
        line += text.count("\n", counted, offset)
        counted = offset
        if language is PYTHON and value in ("import", "from"):
            import_line = line
        if value in _LAYOUT or line == import_line:
            continue
        if kind in ("name", "builtin"):
            library = kind == "builtin" or (language is PYTHON and before == ".")
            yield (value if library and after == "(" and value not in defined else _NAME), value, line
        elif kind == "number":
            yield _NUMBER, value, line
        else:
            yield (_MATLAB_SPELLINGS.get(value, value) if language is MATLAB else value), value, line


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
