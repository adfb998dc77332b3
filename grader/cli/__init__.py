"""The `bellmark` command. Each command's module is imported only when it is used."""

import importlib
from typing import Any

import click

from grader.errors import BellmarkError

# name: (module in this package, attribute, one line of help)
COMMANDS = {
    "grade": ("grade", "grade", "Grade zips or folders on this machine."),
    "spec": ("spec", "spec", "List, solve, verify and upload specs."),
    "doctor": ("doctor", "doctor", "Prove that this machine can grade safely."),
}


class LazyGroup(click.Group):
    """A group whose help and whose light commands do not pay for the imports of the heavy ones."""

    def __init__(self, *args: Any, lazy: dict[str, tuple[str, str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.lazy)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.lazy:
            return None
        module, attribute, _ = self.lazy[cmd_name]
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, _, summary) in self.lazy.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BellmarkError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, lazy=COMMANDS)
@click.version_option(package_name="bellmark")
def main() -> None:
    """An autograder for reinforcement-learning coursework."""
