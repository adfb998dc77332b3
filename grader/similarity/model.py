"""What a comparison finds."""

from grader.report.pictures import Frozen


class Match(Frozen):
    """One passage in both submissions. Lines are the first and last, from 1, in `source_text`."""

    left_path: str
    left_lines: tuple[int, int]
    right_path: str
    right_lines: tuple[int, int]


class Pair(Frozen):
    """A share is the part of that side's own code, from 0 to 1, that the other side has too."""

    left: str
    right: str
    share_left: float
    share_right: float
    matches: tuple[Match, ...]
