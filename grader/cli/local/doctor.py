"""`bellmark doctor`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from grader.cli.local.options import complete_spec
from grader.cli.output import json_option, print_json, tell
from grader.report.text import counted

if TYPE_CHECKING:
    from grader.health import Finding


@click.command()
@click.option(
    "--spec",
    "specs",
    metavar="SPEC",
    multiple=True,
    shell_complete=complete_spec,
    help="Also require all that this spec needs.",
)
@json_option
def doctor(specs: Sequence[str], as_json: bool) -> None:
    """Prove that this machine can grade safely, by running small programs in the real sandbox.

    Exits with 1 on a fault. A part that only some courses need is "absent", which is no fault.
    """
    from grader.health import Health

    health = Health.of_this_machine(specs)
    if as_json:
        print_json(health)
    else:
        for finding in health.findings:
            _print(finding)
        faults = sum(finding.status == "fault" for finding in health.findings)
        click.echo(f"\n{counted(faults, 'fault')} to fix." if faults else "\nThis machine can grade safely.")
    sys.exit(0 if health.ok else 1)


def _print(finding: "Finding") -> None:
    colour = {"ok": "green", "absent": "yellow", "fault": "red"}[finding.status]
    click.secho(f"{finding.status:8}", fg=colour, nl=False)
    tell(f"{finding.name:16}{finding.message}", err=False)
    for line in finding.remedy.splitlines():
        click.echo(f"{'':24}{line}")
