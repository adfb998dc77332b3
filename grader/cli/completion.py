"""Shell completion of SPEC. A module that uses it imports what is heavy only when its command runs."""

import click
from click.shell_completion import CompletionItem

from grader.spec.bundled import bundled_names


def complete_spec(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Bundled names, or else folders: in bash, click cannot offer both at once."""
    names = [CompletionItem(name) for name in bundled_names() if name.startswith(typed)]
    return names or [CompletionItem(typed, type="dir")]


spec_argument = click.argument("spec", shell_complete=complete_spec)
