"""Choosing the real entry file among old copies and extra scripts."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any

from grader.intake.submission import Submission
from grader.runtimes.base import EntryError

_LOOKS_OLD = re.compile(
    r"(?<![a-z])(old|older|copy|backup|backups|bak|draft|archive|unused|tmp|temp|starter|template)(?![a-z])"
    r"|\(\d+\)|副本",
    re.IGNORECASE,
)


def choose_entry(submission: Submission, candidates: Iterable[str], what: str, merit: Callable[[str], Any]) -> str:
    """The best of at least one candidate. A tie between files that differ is the student's to settle."""

    def rank(path: str) -> tuple[bool, Any, int]:
        return not _LOOKS_OLD.search(path), merit(path), -len(PurePosixPath(path).parts)

    ranks = {path: rank(path) for path in sorted(candidates)}
    top = max(ranks.values())
    best = [path for path in ranks if ranks[path] == top]
    if len({submission.text(path) for path in best}) > 1:
        raise EntryError(
            f"{what} is in more than one file, and neither is the clear choice: {' and '.join(best[:5])}.",
            "Keep the one that you want graded, and remove the others.",
        )
    return best[0]
