"""What cannot run in the students' client, or on Windows and macOS, and what to do instead."""

import sys
from importlib.util import find_spec

import click

_PACKAGE = __name__.partition(".")[0]
IS_CLIENT = find_spec(f"{_PACKAGE}.sandbox") is None

_NEED_LINUX = ("grade", "doctor", "serve", "worker", "backup", "restore", "solve", "starter", "verify")
_PRACTICE = "To try your work on the public instances, run: bellmark submit COURSE/ASSIGNMENT PATH --practice"
_ELSEWHERE = "use a Linux machine, WSL 2 on Windows, or Bellmark's Docker Compose stack."


def obstacle(name: str, module: str) -> str | None:
    """Why this command cannot run here, if it cannot."""
    if IS_CLIENT and not module.startswith("remote."):
        return (
            f"is not part of the students' client.\n{_PRACTICE}\n"
            f"Course staff: install the full package. To grade or serve with it, {_ELSEWHERE}"
        )
    if name in _NEED_LINUX and sys.platform != "linux":
        return f"runs only on Linux, which the sandbox needs.\n{_PRACTICE}\nTo grade or serve, {_ELSEWHERE}"
    return None


def refusal(name: str, reason: str) -> click.Command:
    """Stands in for a command, and gives the reason whatever the arguments are."""

    @click.command(
        name, add_help_option=False, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
    )
    @click.pass_context
    def refuse(ctx: click.Context) -> None:
        raise click.ClickException(f"`{ctx.command_path}` {reason}")

    return refuse
