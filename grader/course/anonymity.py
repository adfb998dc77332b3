"""Anonymous marking. TAs see aliases everywhere; instructors see them only where they mark."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from grader.course.access import Actor
from grader.course.tables import Assignment, Standing
from grader.report.model import Report

ALIAS_PREFIX = "anon-"
# A short number, or one plain word, may as well be a part of the program.
TELLING = re.compile(r"(?!\d{1,5}$|[^\W\d_]+$).{4,}")
_PROSE = {"message", "hint", "subject", "expected", "found", "output", "traceback"}


def is_blind(actor: Actor, assignment: Assignment) -> bool:
    return assignment.anonymous and actor.role == "ta"


def label(standing: Standing, *, anonymous: bool) -> str:
    return ALIAS_PREFIX + standing.alias if anonymous else standing.member.roster_id


def masker(team: Sequence[Standing]) -> Callable[[str], str]:
    """Puts the alias where a text has a member's id, address or name, as file names and comments often do."""
    people = [standing.member for standing in team]
    telling = {text for p in people for text in (p.roster_id, p.email, p.email.partition("@")[0], p.name)}
    patterns = [
        r"[\W_]?".join(map(re.escape, text.replace(",", " ").split()))
        for text in sorted(telling, key=len, reverse=True)
        if TELLING.fullmatch(text.strip(", "))
    ]
    if not patterns:
        return str
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return lambda text: pattern.sub(label(team[0], anonymous=True), text)


def masked(report: Report, team: Sequence[Standing]) -> Report:
    mask = masker(team)

    def within(data: Any) -> Any:
        if isinstance(data, dict):
            return {
                key: mask(value) if key in _PROSE and isinstance(value, str) else within(value)
                for key, value in data.items()
            }
        return tuple(map(within, data)) if isinstance(data, tuple) else data

    data = within(report.model_dump(exclude={"score", "open_points"}))
    return Report.model_validate(data | {"submission": label(team[0], anonymous=True)})
