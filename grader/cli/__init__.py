"""The `bellmark` command. Each command's module is imported only when it is used."""

import gc
import importlib
from typing import TYPE_CHECKING, Any

import click

from grader.cli.availability import IS_CLIENT, obstacle, refusal
from grader.errors import BellmarkError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# name: (module in this package, attribute, one line of help)
COMMANDS = {
    "grade": ("grade", "grade", "Grade zips or folders on this machine."),
    "spec": ("spec", "spec", "List, solve, verify and upload specs."),
    "doctor": ("doctor", "doctor", "Prove that this machine can grade safely."),
    "serve": ("service", "serve", "Run the service: the API, its queue and workers."),
    "worker": ("service", "worker", "Grade for a service that runs here or elsewhere."),
    "backup": ("service", "backup", "Copy the service's database to one file."),
    "restore": ("service", "restore", "Fill a new database from a backup."),
    "login": ("people", "login", "Save a server's address and your token."),
    "course": ("people", "course", "Create a course, set its grace days, or delete it."),
    "roster": ("people", "roster", "Enrol people from a CSV file, list them, or drop one."),
    "token": ("people", "token", "Revoke and reissue tokens."),
    "assignment": ("assignment", "assignment_group", "List assignments and deadlines, get a handout, set rules."),
    "team": ("team", "team", "Form and list teams."),
    "submit": ("submit", "submit", "Hand in a zip or folder and print its report."),
    "report": ("submit", "report", "Print a submission's report."),
    "download": ("submit", "download", "Save what was handed in."),
    "choose": ("allowances", "choose", "Choose the attempt that counts."),
    "request": ("regrade", "request", "Ask for a regrade, or answer such a request."),
    "scores": ("scores", "scores", "List, search and sort an assignment's scores."),
    "overview": ("scores", "overview", "Show how a class has done in an assignment."),
    "mark": ("mark", "mark", "Mark rubric items, and checks that the grader left open."),
    "extend": ("allowances", "extend", "Give one student more time or attempts."),
    "excuse": ("allowances", "excuse", "Excuse a student from an assignment."),
    "override": ("allowances", "override", "Set a student's score, with a reason."),
    "regrade": ("regrade", "regrade", "Preview and apply grading by a corrected spec."),
    "release": ("assignment", "release", "Show students their marks and hidden results."),
    "export": ("export", "export", "Write scores for a spreadsheet, Canvas, Moodle or Gradescope."),
    "audit": ("export", "audit", "List every change to a score."),
    "similar": ("similar", "similar", "Find alike submissions, here or in an assignment."),
    "status": ("status", "status", "Show the queue, the workers and failed jobs."),
    "retry": ("status", "retry", "Grade again what the grader failed on."),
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
        except BellmarkError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, lazy=COMMANDS)
@click.version_option(package_name="bellmark-client" if IS_CLIENT else "bellmark")
def main() -> None:
    """An autograder for reinforcement-learning coursework."""
