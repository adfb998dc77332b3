"""`bellmark spec new` and `schema`."""

import json
import shlex
from pathlib import Path

import click

from grader.cli.files import write_new_files
from grader.cli.output import tell
from grader.spec.definition import json_schema
from grader.spec.scaffold import ALGORITHMS, WORLDS, name_for, new_spec_files


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="q_learning", show_default=True)
@click.option("--world", type=click.Choice(WORLDS), default="grid", show_default=True)
def new(folder: Path, algorithm: str, world: str) -> None:
    """Write a working spec into DIR, with a handout, a starter and samples. It takes DIR's name.

    Any algorithm goes with any world. `custom` shows how to write a check, or a generator of worlds, in Python.
    """
    write_new_files(folder, new_spec_files(name_for(folder), algorithm, world))
    command = shlex.join(("bellmark", "spec", "verify", str(folder)))
    tell(f"Change spec.yaml and handout.md as you like, and then run: {command}", err=False)


@click.command()
@click.option("--json", is_flag=True, expose_value=False, help="It is JSON in any case.")
def schema() -> None:
    """Print the JSON Schema of spec.yaml, with which an editor completes and checks it."""
    click.echo(json.dumps(json_schema(), indent=2))
