"""The `bellmark spec` group."""

import click

from grader.cli import LazyGroup

COMMANDS = {
    "list": ("spec.show", "list_specs", "List the bundled specs."),
    "new": ("spec.new", "new", "Write a working spec to start from."),
    "solve": ("spec.show", "solve", "Print and draw a spec's ground truth."),
    "starter": ("spec.show", "starter", "Write the handout and the files that students start from."),
    "verify": ("spec.verify", "verify", "Grade a spec's samples and report wrong verdicts."),
    "schema": ("spec.new", "schema", "Print the JSON Schema of spec.yaml."),
    "upload": ("spec.upload", "upload", "Make a spec an assignment of a course."),
}


@click.group(cls=LazyGroup, lazy=COMMANDS)
def spec() -> None:
    """Write, solve, verify and upload specs. SPEC is a bundled name or a folder."""
