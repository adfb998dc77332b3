"""How every command prints: data on stdout, and lines for a person beside it."""

import json
import sys
from collections.abc import Iterable, Sequence

import click
from pydantic import BaseModel

from grader.report.text import one_line

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout.")


def tell(text: str, *, err: bool = True) -> None:
    """One line for a person, by default apart from the data on stdout."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(one_line(text).encode(encoding, "backslashreplace").decode(encoding), err=err)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from grader.report.terminal import print_table  # loads rich, which JSON need not wait for

    print_table(header, rows)


def print_json(data: BaseModel | Sequence[BaseModel]) -> None:
    if isinstance(data, BaseModel):
        click.echo(json.dumps(data.model_dump(mode="json"), indent=2))
    else:
        click.echo(json.dumps([each.model_dump(mode="json") for each in data], indent=2))
