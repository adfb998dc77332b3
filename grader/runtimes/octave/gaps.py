"""Which names in a submission, if Octave does not know them, may be MATLAB's and not the student's mistake."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice, pairwise

from grader.runtimes.octave.names import matlab_functions
from grader.runtimes.octave.outline import Outline
from grader.runtimes.octave.sources import stem
from grader.runtimes.octave.tokens import Kind

_COMPILED = re.compile(r"\.(p|mlx|mex\w+)$", re.IGNORECASE)
_TOOLBOX_FAMILY = re.compile(r"(rl|mustBe)[A-Z]|[a-z]\w+Layer$")
_TOOLBOX_STYLE = re.compile(r"[a-z][a-z0-9]{2,11}")
_OFTEN_MISTYPED = ["length", "zeros", "ones", "size", "numel", "find", "disp", "fprintf", "reshape", "floor", "isempty"]
_MOST_COMPARED = 30
_ALIKE = 0.82


def possible_gaps(outlines: Iterable[Outline], paths: Iterable[str], own: frozenset[str]) -> list[str]:
    """`own` has the student's variables and functions."""
    words: set[str] = set()
    called: set[str] = set()
    for outline in outlines:
        words |= outline.words
        called |= {t.text for t, after in pairwise(outline.tokens) if t.kind is Kind.NAME and after.text == "("}
    known = matlab_functions()
    gaps = (words & known) | {word for word in words if _TOOLBOX_FAMILY.match(word)}
    gaps |= {stem(path) for path in paths if _COMPILED.search(path)}
    # No list has every toolbox. Their older functions have short lower-case names, which leaves typing slips.
    unlisted = [name for name in sorted(called - known - own) if _TOOLBOX_STYLE.fullmatch(name)]
    familiar = [name.lower() for name in sorted(own)[:1000]] + _OFTEN_MISTYPED
    slips = {name for name in islice(unlisted, _MOST_COMPARED) if get_close_matches(name, familiar, 1, _ALIKE)}
    return sorted(gaps | (set(unlisted) - slips))
