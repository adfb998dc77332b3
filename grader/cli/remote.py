"""What the commands that talk to a service share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

import click

from grader.cli.output import tell
from grader.client.api import Client
from grader.client.logins import Login, current_logins
from grader.client.messages import Progress
from grader.errors import BellmarkError
from grader.report.text import plain


class AssignmentName(click.ParamType[tuple[str, str]]):
    name = "COURSE/ASSIGNMENT"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, str]:
        course, _, assignment = value.partition("/")
        if not course or not assignment or "/" in assignment:
            self.fail(f"{value!r} is not COURSE/ASSIGNMENT, such as rl-2027/hidden-rewards.", param, ctx)
        return course, assignment


assignment_argument = click.argument("assignment", type=AssignmentName(), metavar="COURSE/ASSIGNMENT")


@contextmanager
def connected(login: Login | None = None) -> Iterator[Client]:
    try:
        with closing(Client([login] if login else current_logins(), on_wait=tell)) as client:
            yield client
    except BellmarkError as error:
        raise BellmarkError(plain(str(error))) from error  # the server's words may quote anyone's


def shown_time(moment: datetime | None) -> str:
    return moment.isoformat(" ", "seconds") if moment else ""


class ProgressLines:
    """Says how a job is getting on, whenever that changes."""

    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._last = ""

    def __call__(self, progress: Progress) -> None:
        if progress.position is None:
            share = f": {100 * progress.done // progress.total}%" if progress.total else "..."
            line = f"{self._doing}{share} {progress.title}".strip()
        else:
            line = f"Queued at position {progress.position}."
            if not progress.has_worker:
                needs = f" that has {' and '.join(progress.needs)}" if progress.needs else ""
                line += f" No worker{needs} is running yet; it is stored, and will wait for one."
        if line != self._last:
            tell(line)
        self._last = line
