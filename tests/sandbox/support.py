"""A tiny assignment with tight limits, and submissions that do something before they solve it."""

import contextlib
import re
import textwrap
import time
from pathlib import Path

import psutil

from grader.grading import Grader
from grader.local import secret_for
from tests.checks.support import Memory, spec_from, zipped

SPEC = """
name: contained
title: Contained
languages: [python, matlab]
worlds:
  grid: {{kind: random_grids, count: 1, rows: 3, columns: 3, step_reward: [-6, -4]}}
runs:
  plan: {{kind: planner, function: plan, gamma: 0.5, cpu_seconds: {cpu_seconds}, memory_mb: 256}}
checks:
  - {{id: values, kind: values, points: 100, tolerance: 0.01}}
"""

_PYTHON = """\
import ctypes, json, mmap, os, signal, socket, struct, subprocess, sys, threading, time
import numpy as np

def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

def in_child(work):
    if os.fork() == 0:
        try:
            work()
        finally:
            os._exit(0)

def say(**message):
    body = json.dumps(message).encode()
    os.write(4, struct.pack("<ii", 2, len(body)) + body)

def plan(P, R, gamma):
    if (os.getpid(), os.getcwd()) != (2, "/submission"):
        os._exit(99)  # outside a sandbox, try nothing
{before}
    q = np.zeros_like(R)
    for _ in range(30):
        q = R + gamma * P @ q.max(axis=1)
    return q
"""

_OCTAVE = """\
function Q = plan(P, R, gamma)
{before}
  Q = zeros(size(R));
  for sweep = 1:30
    Q = R + gamma * reshape(reshape(P, [], size(P, 3)) * max(Q, [], 2), size(R));
  end
end
"""


def python(before=""):
    return {"solution.py": _PYTHON.format(before=textwrap.indent(textwrap.dedent(before), "    "))}


def octave(before=""):
    return {"plan.m": _OCTAVE.format(before=before)}


def grade(lab, files, *, cpu_seconds=10, practice=True):
    """As practice, there is only the public instance."""
    grader = Grader(spec_from(SPEC.format(cpu_seconds=cpu_seconds)), secret_for(0), lab, Memory(), keep_evidence=False)
    return grader.grade("submission.zip", zipped(files), practice=practice)


def verdict(report):
    """The name of the bug, if the one check has one, or else its status."""
    assert report.status == "graded"
    (check,) = report.checks
    assert report.score == (100 if check.status == "passed" else 0)
    return check.bug or check.status


def programs(parent=None):
    """The living processes below a host that have been given a program, which the ones made ahead have not."""
    found = []
    for process in (parent or psutil.Process()).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            is_limited = re.search(r"core file size +1 ", Path(f"/proc/{process.pid}/limits").read_text())
            if is_limited and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
