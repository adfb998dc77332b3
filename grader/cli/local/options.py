"""What several commands take. So that completion is quick, each imports the grader only when it runs."""

from pathlib import Path

import click
from click.shell_completion import CompletionItem

from grader.spec.bundled import bundled_names


def complete_spec(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Bundled names, or else folders: in bash, click cannot offer both at once."""
    names = [CompletionItem(name) for name in bundled_names() if name.startswith(typed)]
    return names or [CompletionItem(typed, type="dir")]


spec_argument = click.argument("spec", shell_complete=complete_spec)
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
