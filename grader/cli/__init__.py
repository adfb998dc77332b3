"""The `bellmark` command. Each command's module is imported only when it is used."""

import gc
import importlib
import os
from typing import TYPE_CHECKING, Any

import click

from grader.cli.availability import IS_CLIENT, obstacle, refusal
from grader.errors import BellmarkError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Or pydantic searches every installed package for plugins, and loads any that a student happens to have.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")

# name: (module in this package, attribute, one line of help)
COMMANDS = {
    "grade": ("local.grade", "grade", "Grade zips or folders on this machine."),
    "spec": ("spec", "spec", "List, solve, verify and upload specs."),
    "doctor": ("local.doctor", "doctor", "Prove that this machine can grade safely."),
    "serve": ("local.service", "serve", "Run the service: the API, its queue and workers."),
    "worker": ("local.service", "worker", "Grade for a service that runs here or elsewhere."),
    "backup": ("local.service", "backup", "Copy the service's database to one file."),
    "restore": ("local.service", "restore", "Fill a new database from a backup."),
    "login": ("remote.people", "login", "Save a server's address and your token."),
    "assignment": (
        "remote.assignment",
        "assignment_group",
        "List assignments and deadlines, get a handout, set rules.",
    ),
    "team": ("remote.team", "team", "Form and list teams."),
    "submit": ("remote.submit", "submit", "Hand in a zip or folder and print its report."),
    "report": ("remote.submit", "report", "Print a submission's report."),
    "download": ("remote.submit", "download", "Save what was handed in."),
    "choose": ("remote.allowances", "choose", "Choose the attempt that counts."),
    "request": ("remote.regrade", "request", "Ask for a regrade, or answer such a request."),
    "course": ("remote.people", "course", "Create a course, set its grace days, or delete it."),
    "roster": ("remote.people", "roster", "Enrol people from a CSV file, list them, or drop one."),
    "token": ("remote.people", "token", "Revoke and reissue tokens."),
    "scores": ("remote.scores", "scores", "List, search and sort an assignment's scores."),
    "overview": ("remote.scores", "overview", "Show how a class has done in an assignment."),
    "mark": ("remote.mark", "mark", "Mark rubric items, and checks that the grader left open."),
    "extend": ("remote.allowances", "extend", "Give one student more time or attempts."),
    "excuse": ("remote.allowances", "excuse", "Excuse a student from an assignment."),
    "override": ("remote.allowances", "override", "Set a student's score, with a reason."),
    "regrade": ("remote.regrade", "regrade", "Preview and apply grading by a corrected spec."),
    "release": ("remote.assignment", "release", "Show students their marks and hidden results."),
    "export": ("remote.export", "export", "Write scores for a spreadsheet, Canvas, Moodle or Gradescope."),
    "audit": ("remote.export", "audit", "List every change to a score."),
    "similar": ("local.similar", "similar", "Find alike submissions, here or in an assignment."),
    "status": ("remote.status", "status", "Show the queue, the workers and failed jobs."),
    "retry": ("remote.status", "retry", "Grade again what the grader failed on."),
}


class LazyGroup(click.Group):
    """A group whose help and whose light commands do not pay for the imports of the heavy ones."""

    def __init__(self, *args: Any, lazy: dict[str, tuple[str, str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, (module, _, _) in self.lazy.items() if not obstacle(name, module)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.lazy:
            return None
        module, attribute, _ = self.lazy[cmd_name]
        if reason := obstacle(cmd_name, module):
            return refusal(cmd_name, reason)
        # Modules are never garbage. Looking through them, now and at exit, slows every short command.
        gc.disable()
        try:
            command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), attribute)
        finally:
            gc.freeze()
            gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, self.lazy[name][2]) for name in self.list_commands(ctx)])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = [name for name in self.list_commands(ctx) if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*(CompletionItem(name, help=self.lazy[name][2]) for name in names), *options]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchCommand as error:
            if error.ctx is not ctx:
                raise
            # click suggests a name only from among the commands that are loaded.
            raise click.NoSuchCommand(error.command_name, possibilities=self.list_commands(ctx), ctx=ctx) from None
        except BellmarkError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, lazy=COMMANDS)
@click.version_option(package_name="bellmark-client" if IS_CLIENT else "bellmark")
def main() -> None:
    """An autograder for reinforcement-learning coursework."""
