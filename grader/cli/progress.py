"""A bar for long work. It is drawn only on a terminal, and leaves nothing behind."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NoReturn, TypeVar

from grader.cli.output import tell
from grader.report.text import one_line

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")


class Bar(AbstractContextManager["Bar"]):
    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._drawn: tqdm[NoReturn] | None = None
        self._last_line = ""

    def __exit__(self, *_: object) -> None:
        self._erase()

    def show(self, done: int, total: int, *, note: str = "", otherwise: str = "") -> None:
        """`otherwise` is the line to print where there is no terminal, or no total yet."""
        if not (total and sys.stderr.isatty()):
            self._say(otherwise)
            return
        if self._drawn is None:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # or it starts a thread, and grading forks
            form = "{l_bar}{bar}| {n}/{total} [{elapsed}<{remaining}{postfix}]"
            self._drawn = tqdm(desc=self._doing, initial=done, total=total, leave=False, bar_format=form, miniters=0)
        self._drawn.total = total
        self._drawn.set_postfix_str(one_line(note), refresh=False)
        self._drawn.update(done - self._drawn.n)

    def _say(self, line: str) -> None:
        """A line in the bar's place, unless it is the same as the last."""
        self._erase()
        if line and line != self._last_line:
            tell(line)
        self._last_line = line

    def _erase(self) -> None:
        if self._drawn is not None:
            self._drawn.close()
        self._drawn = None


def with_progress(items: Iterable[T], total: int, doing: str = "Grading") -> Iterator[T]:
    if total < 2:
        yield from items
        return
    with Bar(doing) as bar:
        bar.show(0, total)
        for done, item in enumerate(items, 1):
            yield item
            bar.show(done, total)
