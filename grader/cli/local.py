"""What the commands that grade on this machine share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import click

from grader.errors import BellmarkError

T = TypeVar("T")

seed_option = click.option(
    "--seed",
    type=int,
    help="Decides the hidden instances. Without it, a secret that this account keeps does.",
)
jobs_option = click.option("--jobs", type=click.IntRange(1, 1024), help="Grading slots. Default: one a core.")
html_option = click.option(
    "--html",
    "pages",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write pages there.",
)


def with_progress(items: Iterable[T], total: int) -> Iterable[T]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return iter(tqdm(items, total=total, leave=False, unit="grading"))


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BellmarkError(f"Cannot write {path}: {error.strerror}.") from None
