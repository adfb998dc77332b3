"""The full package on Windows and macOS, as far as Linux can pretend to be them."""

import ssl
import sys

import certifi
import pytest

from grader.client.connection import Connection
from tests.install.support import run

# The libraries load first, since they would believe it too and look for that system's own modules.
PRETENDS = """
import os, select, signal, socket, sys
import click, click.shell_completion, platformdirs
{preloaded}
sys.modules.update(dict.fromkeys("fcntl resource pwd grp termios pyseccomp".split()))
del os.sched_getaffinity, os.fork, os.geteuid, os.memfd_create, os.sysconf, select.poll, socket.AF_UNIX
del signal.SIGKILL, signal.SIGXCPU, signal.SIGCHLD, signal.SIGSYS, signal.SIGPIPE
sys.platform = {platform!r}
from grader.cli import main
main(prog_name="bellmark")
"""


def bellmark_on(platform, command, preloaded="", **options):
    code = PRETENDS.format(platform=platform, preloaded=preloaded)
    return run(sys.executable, "-P", "-c", code, *command.split(), **options)


@pytest.mark.parametrize("platform", ["win32", "darwin"])
@pytest.mark.parametrize("command", ["grade a b", "serve", "worker", "doctor --json", "spec verify a"])
def test_what_needs_linux_says_what_to_do(platform, command):
    said = bellmark_on(platform, command, status=1).stderr
    assert all(words in said for words in ("only on Linux", "--practice", "WSL", "Compose"))


def test_help_leaves_it_out():
    listed = bellmark_on("win32", "--help").stdout
    assert "  submit " in listed
    assert "  serve " not in listed


def test_specs_are_read_without_what_only_linux_has():
    assert "cliff-walking" in bellmark_on("darwin", "spec list", "import numpy, zoneinfo").stdout


def test_a_python_with_no_authorities_still_trusts_the_public_ones(monkeypatch):
    loaded = []
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda _, file, *rest: loaded.append(file))
    monkeypatch.setattr(sys, "platform", "darwin")
    Connection("https://127.0.0.1")
    assert loaded == [certifi.where()]
    monkeypatch.setenv("BELLMARK_CA_FILE", "course.pem")
    Connection("https://127.0.0.1")
    assert loaded[1:] == ["course.pem"]
