"""The passages that two submissions share, longest first, with each token matched at most once."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grader.similarity.fingerprints import GRAM, Code, Flags, Hashes
from grader.similarity.model import Match

NEARBY_REPEATS = 4  # a repeated gram is tried against this many repeats either side, which keeps time linear
LINES_BRIDGED = 3  # passages this close on both sides are shown as one


@dataclass(frozen=True)
class OwnCode:
    """What is left of a submission's code without the starter and what most of the class has."""

    code: Code
    grams: Hashes
    tokens: Flags

    @property
    def size(self) -> int:
        return int(self.tokens.sum())

    def place(self, start: int, length: int) -> tuple[str, tuple[int, int]]:
        own = start + np.flatnonzero(self.tokens[start : start + length])
        lines = self.code.lines[own]
        return self.code.paths[self.code.files[start]], (int(lines[0]), int(lines[-1]))


@dataclass(frozen=True)
class Alignment:
    matches: tuple[Match, ...]
    left_tokens: int
    right_tokens: int


def align(left: OwnCode, right: OwnCode) -> Alignment:
    left_free, right_free = np.ones_like(left.tokens), np.ones_like(right.tokens)
    matches = []
    for i, j, length in sorted(_runs(left.grams, right.grams), key=lambda run: (-run[2], run)):
        for offset, size in _stretches(left_free[i : i + length] & right_free[j : j + length]):
            here, there = slice(i + offset, i + offset + size), slice(j + offset, j + offset + size)
            if size < GRAM // 2 or not (left.tokens[here].any() and right.tokens[there].any()):
                continue
            left_free[here] = right_free[there] = False
            (path, lines), (other_path, other_lines) = (
                left.place(here.start, size),
                right.place(there.start, size),
            )
            matches.append(Match(left_path=path, left_lines=lines, right_path=other_path, right_lines=other_lines))
    return Alignment(_bridged(matches), int((left.tokens & ~left_free).sum()), int((right.tokens & ~right_free).sum()))


def _runs(left: Hashes, right: Hashes) -> list[tuple[int, int, int]]:
    """Each stretch of equal grams, as its start on either side and its length in tokens."""
    places: dict[int, list[int]] = defaultdict(list)
    for j, gram in enumerate(right.tolist()):
        if gram:
            places[gram].append(j)
    seen: Counter[int] = Counter()
    runs: list[list[int]] = []
    latest: dict[int, list[int]] = {}  # by how far the right side is ahead
    for i, gram in enumerate(left.tolist()):
        if gram not in places:
            continue
        repeat = min(seen[gram], len(places[gram]) - 1)
        seen[gram] += 1
        for j in places[gram][max(repeat - NEARBY_REPEATS, 0) : repeat + NEARBY_REPEATS + 1]:
            run = latest.get(j - i)
            if run and i < run[0] + run[2]:  # grams that overlap lie in one file
                run[2] = i - run[0] + GRAM
            else:
                latest[j - i] = [i, j, GRAM]
                runs.append(latest[j - i])
    return [(i, j, length) for i, j, length in runs]


def _stretches(flags: Flags) -> Iterator[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2).tolist():
        yield start, end - start


def _bridged(matches: list[Match]) -> tuple[Match, ...]:
    merged: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.left_path, match.left_lines)):
        if merged and (merged[-1].left_path, merged[-1].right_path) == (match.left_path, match.right_path):
            left = _joined(merged[-1].left_lines, match.left_lines)
            right = _joined(merged[-1].right_lines, match.right_lines)
            if left and right:
                merged[-1] = match.model_copy(update={"left_lines": left, "right_lines": right})
                continue
        merged.append(match)
    return tuple(merged)


def _joined(first: tuple[int, int], second: tuple[int, int]) -> tuple[int, int] | None:
    if first[0] <= second[0] <= first[1] + LINES_BRIDGED + 1:
        return first[0], max(first[1], second[1])
    return None
