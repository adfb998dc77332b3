"""What the commands that talk to a service share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from typing import TypeVar

import click
from pydantic import BaseModel, ValidationError

from grader.cli.output import print_json, print_rows, tell
from grader.cli.progress import Bar
from grader.client.api import Client
from grader.client.logins import Login, current_logins
from grader.client.messages import Message, Progress
from grader.errors import BellmarkError
from grader.report.text import number, plain

Sent = TypeVar("Sent", bound=Message)


class AssignmentName(click.ParamType[tuple[str, str]]):
    name = "COURSE/ASSIGNMENT"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, str]:
        course, _, assignment = value.partition("/")
        if not course or not assignment or "/" in assignment:
            self.fail(f"{value!r} is not COURSE/ASSIGNMENT, such as rl-2027/hidden-rewards.", param, ctx)
        return course, assignment


assignment_argument = click.argument("assignment", type=AssignmentName(), metavar="COURSE/ASSIGNMENT")

reason_option = click.option("--reason", default="", help="For the audit log. Students do not see it.")


@contextmanager
def connected(login: Login | None = None) -> Iterator[Client]:
    try:
        with closing(Client([login] if login else current_logins(), on_wait=tell)) as client:
            yield client
    except BellmarkError as error:
        raise BellmarkError(plain(str(error))) from error  # the server's words may quote anyone's


def message(kind: type[Sent], **fields: object) -> Sent:
    """What the user typed, as a message for the server."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        name = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "")
        raise click.UsageError(f"{name.replace('_', ' ').capitalize()}: {fault['msg']}.") from None


def print_data(
    data: BaseModel | Sequence[BaseModel], as_json: bool, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """As JSON, or else as a table."""
    if as_json:
        print_json(data)
    else:
        print_rows(header, rows)


def print_outcome(data: BaseModel | Sequence[BaseModel], as_json: bool, sentence: str) -> None:
    if as_json:
        print_json(data)
    else:
        tell(sentence, err=False)


def shown_score(score: float | None) -> str:
    return "" if score is None else number(score)


def shown_time(moment: datetime | None) -> str:
    return moment.isoformat(" ", "seconds") if moment else ""


def progress_line(doing: str, progress: Progress) -> str:
    if progress.position is None:
        share = f": {100 * progress.done // progress.total}%" if progress.total else "..."
        return f"{doing}{share} {progress.title}".strip()
    line = f"Queued at position {progress.position}."
    if not progress.has_worker:
        needs = f" that has {' and '.join(progress.needs)}" if progress.needs else ""
        line += f" No worker{needs} is running yet; it is stored, and will wait for one."
    return line


@contextmanager
def following(doing: str) -> Iterator[Callable[[Progress], None]]:
    """Shows how a job is getting on, whenever that changes."""

    def show(progress: Progress) -> None:
        total = progress.total if progress.position is None else 0
        bar.show(progress.done, total, note=progress.title, otherwise=progress_line(doing, progress))

    with Bar(doing) as bar:
        yield show
