"""Quicker forms of `randi` and `randsample`, which learners call in every step, chosen by how a call is written.

To Octave, a call of a built-in function costs as much as ten operators, and one of an M-function twenty.
What is decided here need not be tested in each step.
"""

from collections.abc import Callable

from grader.runtimes.octave.tokens import Kind, Token, erase, split_arguments

_COUNTS = frozenset({"length", "numel", "nnz"})
_MOST_VALUES = 1_000_000  # as in bm_randi.m


def make_lean_draw(tokens: list[Token], index: int, out: list[str], is_taken: Callable[[str], bool]) -> None:
    """Rewrites a call that draws one number. `is_taken` says whether the student has given a name another meaning."""
    name, close = tokens[index].text, tokens[index + 1].partner
    if name not in ("randi", "randsample") or not (arguments := split_arguments(tokens, index + 1)):
        return
    source, *others = ([token.text for token in tokens[part.start : part.stop]] for part in arguments)
    first = arguments[0]
    # To randsample, [1 4] is two numbers and not a range.
    ends = _typed_bounds(source) if name == "randi" or len(source) == 1 else None
    match name, others:
        case _ if not source:
            return
        case ("randi", [] | [["1"]] | [["1"], ["1"]]) | ("randsample", [["1"]] | [["1"], ["true" | "false"]]):
            if ends and not (is_taken("rand") or is_taken("ceil")):
                out[index : close + 1] = ["(", _inline_draw(*ends), *[""] * (close - index - 2), ")"]
                return
            is_count = name == "randi" and _is_count(tokens, first) and not is_taken(source[0])
            out[index] = "bm_randi_of_count" if is_count else f"bm_{name}_once"
            erase(out, range(first.stop, close))
        case "randsample", [["1"], ["true" | "1"], [_, *_]]:
            out[index] = "bm_randsample_weighted"
            if ends:
                out[first.start] = f"1:{ends[1]}"
            erase(out, range(first.stop, arguments[2].stop))


def _inline_draw(low: int, high: int) -> str:
    draw = f"ceil({high - low + 1}*rand)"
    return draw if low == 1 else f"{low - 1}+{draw}"


def _is_count(tokens: list[Token], argument: range) -> bool:
    first = tokens[argument.start]
    is_whole_call = first.kind is Kind.NAME and tokens[argument.start + 1].partner == argument.stop - 1
    return is_whole_call and first.text in _COUNTS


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
