"""Quicker forms of `randi`, which learners call in every step, chosen by how the call is written.

To Octave, a call of a built-in function costs as much as ten operators, and one of an M-function twenty.
What is decided here need not be tested in each step.
"""

from collections.abc import Callable

from grader.runtimes.octave.tokens import Kind, Token, split_arguments

_COUNTS = frozenset({"length", "numel", "nnz"})
_MOST_VALUES = 1_000_000  # as in bm_randi.m


def make_lean_randi(tokens: list[Token], index: int, out: list[str], is_taken: Callable[[str], bool]) -> None:
    """Rewrites a call for one number. `is_taken` says whether the student has given a name another meaning."""
    if not (arguments := split_arguments(tokens, index + 1)):
        return
    bounds, *sizes = ([token.text for token in tokens[part.start : part.stop]] for part in arguments)
    if not bounds or sizes not in ([], [["1"]], [["1"], ["1"]]):
        return
    first, close = tokens[arguments[0].start], tokens[index + 1].partner
    ends = _typed_bounds(bounds)
    if ends and not (is_taken("rand") or is_taken("ceil")):
        low, high = ends
        draw = f"ceil({high - low + 1}*rand)"
        out[index : close + 1] = ["(", draw if low == 1 else f"{low - 1}+{draw}", *[""] * (close - index - 2), ")"]
        return
    is_whole_call = first.kind is Kind.NAME and tokens[arguments[0].start + 1].partner == arguments[0].stop - 1
    is_count = is_whole_call and first.text in _COUNTS and not is_taken(first.text)
    out[index] = "bm_randi_of_count" if is_count else "bm_randi_once"
    out[arguments[0].stop : close] = [""] * (close - arguments[0].stop)


def _typed_bounds(texts: list[str]) -> tuple[int, int] | None:
    """Of `4`, `[1 4]` or `[1, 4]`."""
    match texts:
        case [high]:
            low = "1"
        case ["[", low, high, "]"] | ["[", low, ",", high, "]"]:
            pass
        case _:
            return None
    if not all(end.isdecimal() and end.isascii() and len(end) < 8 for end in (low, high)):
        return None
    return (int(low), int(high)) if 0 <= int(high) - int(low) < _MOST_VALUES else None
