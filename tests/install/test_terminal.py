"""Shell completion and progress bars."""

import io
import os
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.cli.remote.common import following
from grader.client.messages import Progress
from tests.install.support import run
from tests.service.support import CHEAP_SPEC

COMMAND = Path(sys.executable).with_name("bellmark")
PRESSES_TAB = """
eval "$(_BELLMARK_COMPLETE=bash_source bellmark)"
COMP_WORDS=(bellmark "$@") COMP_CWORD=$#
_bellmark_completion bellmark
echo "${COMPREPLY[@]}"
"""


def completing(shell, line, **variables):
    *before, last = f"bellmark {line}".split(" ")
    word = last if shell == "fish" else str(len(before))
    variables |= {"_BELLMARK_COMPLETE": f"{shell}_complete", "COMP_WORDS": f"bellmark {line}", "COMP_CWORD": word}
    return run(COMMAND, **variables)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sub", "submit"),
        ("--ver", "--version"),
        ("spec ver", "verify"),
        ("submit --pr", "--practice"),
        *((f"{command} cli", "cliff-walking") for command in ("grade", "spec verify", "spec solve", "spec starter")),
        ("spec upload rl cli", "cliff-walking"),
        ("doctor --spec cli", "cliff-walking"),
    ],
)
def test_bash_completes_without_loading_the_grader(line, offered):
    path = f"{COMMAND.parent}:{os.environ['PATH']}"
    done = run("bash", "-c", PRESSES_TAB, "bash", *line.split(), PATH=path, PYTHONPROFILEIMPORTTIME="1")
    assert done.stdout.split() == [offered]
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "sqlalchemy", "celery"}


@pytest.mark.parametrize(("typed", "meant"), [("sumbit", "submit"), ("spec verfy", "verify"), ("team lsit", "list")])
def test_a_mistyped_command_gets_a_suggestion(typed, meant):
    assert f"Did you mean '{meant}'?" in CliRunner().invoke(main, typed.split()).stderr


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_bundled_names_or_folders(shell):
    assert "cliff-walking" in completing(shell, "grade ").stdout
    assert completing(shell, "grade ./").stdout.startswith("dir")


@pytest.mark.parametrize(
    ("command", "label"), [("grade SPEC WORK WORK", "Grading:"), ("similar WORK WRONG", "Comparing:")]
)
def test_long_work_shows_a_bar_on_a_terminal(command, label):
    paths = {"SPEC": "", "WORK": "samples/right/vectorised", "WRONG": "samples/wrong/no-discount"}
    words = [str(CHEAP_SPEC / paths[word]) if word in paths else word for word in command.split()]
    line = f"stty columns 80 rows 24; {shlex.join([str(COMMAND), *words])}"
    shown = run("script", "--quiet", "--return", "--command", line, "/dev/null", SHELL="/bin/sh").stdout
    assert label in shown
    assert "| 0/" in shown


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_wait_for_the_server_is_a_bar_on_a_terminal_and_lines_elsewhere(is_terminal, monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(screen, "isatty", lambda: is_terminal)
    monkeypatch.setattr(sys, "stderr", screen)
    with following("Grading") as show:
        for position, done in ((3, 0), (3, 0), (None, 1)):
            show(Progress(position=position, done=done, total=4, title="SARSA\x1b[2J", has_worker=True))
    assert screen.getvalue().count("Queued at position 3.\n") == 1
    assert "\x1b" not in screen.getvalue()
    assert ("| 1/4" in screen.getvalue(), "Grading: 25% SARSA" in screen.getvalue()) == (is_terminal, not is_terminal)
