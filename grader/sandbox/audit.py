"""Proves the sandbox's guarantees on this host, by running small programs in it."""

import contextlib
import json
import os
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.sandbox.interpreter import ENVIRONMENT
from grader.sandbox.mounts import own_code, python_path
from grader.sandbox.program import MEGABYTE, WORK_FOLDER, Exit, Limit, Limits, Program, PythonCall
from grader.sandbox.sandbox import Sandbox

_PROBE = str(Path(__file__).parent / "probe")
_ROOMY = Limits(cpu_seconds=20, wall_seconds=20)
_UNUSUAL_HOST = "Grade nothing here. Use a stock Linux kernel and bubblewrap, and see docs/sandbox.md."


@dataclass(frozen=True)
class Guarantee:
    name: str
    claim: str
    holds: bool
    remedy: str = _UNUSUAL_HOST


def require_isolation() -> None:
    """Raises GraderError, with what to do about it, unless programs are isolated here."""
    with Sandbox() as sandbox:
        for guarantee in isolation(sandbox):
            if not guarantee.holds:
                raise GraderError(f"The sandbox fails a test here: {guarantee.claim}\n{guarantee.remedy}")


def _trial(sandbox: Sandbox, trial: str, limits: Limits = _ROOMY, **arguments: Any) -> tuple[Any, Exit]:
    """The trial's answer, or None if it gave none, and how it ended."""
    program = Program(PythonCall("trials", {"trial": trial, "arguments": arguments}), _PROBE)
    with sandbox.run(program, limits) as process:
        process.wait()
        answer = os.read(process.reader, 1 << 16)
    return json.loads(answer or "null"), process.exit


def _look(sandbox: Sandbox, paths: list[str], port: int) -> dict[str, Any]:
    libraries = [*python_path(), *(str(path) for folder in python_path() for path in Path(folder).glob("numpy"))]
    seen, exit = _trial(sandbox, "look", paths=paths, libraries=libraries, port=port)
    if seen is None:
        raise GraderError(f"A test program failed in the sandbox: {exit.output[-500:] or exit}")
    return dict(seen)


def isolation(sandbox: Sandbox) -> Iterator[Guarantee]:
    """What a program can see and reach. Two short runs."""
    ours = [str(file) for folder in own_code() for file in sorted(folder.iterdir())]
    with tempfile.NamedTemporaryFile() as canary, contextlib.ExitStack() as stack:
        Path(canary.name).chmod(0o644)
        try:
            port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        except OSError:
            port = 0  # a host with no loopback: the list of interfaces alone decides
        _look(sandbox, [], port)
        seen = _look(sandbox, [canary.name, *ours], port)
    yield Guarantee("user", "A program is not root.", seen["user"] != 0)
    yield Guarantee("capabilities", "It holds no capability.", not seen["capabilities"])
    yield Guarantee("privileges", "It can gain no privilege.", seen["no_new_privileges"])
    yield Guarantee("system calls", "Its system calls are filtered.", seen["filtered"])
    yield Guarantee("namespaces", "It cannot make a user namespace.", not seen["nested"])
    host_interfaces = {name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))}
    offline = not seen["connected"] and not host_interfaces & {*seen["interfaces"]}
    yield Guarantee("network", "It reaches no network, nor the host's loopback.", offline)
    yield Guarantee("host processes", "It sees no process of the host or of another run.", seen["processes"] == 2)
    yield Guarantee("host files", "It does not see a file planted on the host.", canary.name not in seen["visible"])
    yield Guarantee(
        "own code",
        "It sees none of Bellmark's code, specs and samples.",
        not {*ours} & {*seen["visible"]},
        "Install Bellmark in a virtual environment of its own, outside /usr.",
    )
    yield Guarantee(
        "libraries",
        "It can read Python's libraries, or its imports would fail through no fault of its own.",
        not seen["unreadable"],
        f"Let every user read them: chmod -R a+rX {' '.join(seen['unreadable'])}",
    )
    yield Guarantee("variables", "It gets none of the host's variables.", seen["environment"] == sorted(ENVIRONMENT))
    yield Guarantee("writing", "It writes only to its own two folders.", {*seen["writable"]} == {WORK_FOLDER, "/tmp"})
    yield Guarantee("next run", "It leaves nothing for the next run.", not seen["left_over"])


def limits(sandbox: Sandbox) -> Iterator[Guarantee]:
    """What a program can use up. No single process of these trials passes the limit; together they do."""
    _, exit = _trial(sandbox, "spin", replace(_ROOMY, cpu_seconds=0.3), children=8, seconds_each=0.25)
    yield Guarantee("CPU time", "CPU time is limited over all of its processes.", exit.limit is Limit.CPU)
    small = replace(_ROOMY, memory_bytes=64 * MEGABYTE)
    _, exit = _trial(sandbox, "allocate", small, children=4, megabytes_each=32, seconds=5)
    yield Guarantee("memory", "Memory is limited over all of its processes.", exit.limit is Limit.MEMORY)
    _, exit = _trial(sandbox, "sleep", replace(_ROOMY, wall_seconds=0.1), seconds=10)
    yield Guarantee("wall time", "It is stopped when it waits too long.", exit.limit is Limit.WALL)
    _, exit = _trial(sandbox, "shout", replace(_ROOMY, output_bytes=MEGABYTE), megabytes=8)
    yield Guarantee("output", "Its output is limited.", exit.limit is Limit.OUTPUT)
    sizes, _ = _trial(sandbox, "fill", replace(_ROOMY, disk_bytes=MEGABYTE), megabytes=4)
    yield Guarantee("disk", "The size of its files is limited.", sizes is not None and max(sizes) <= MEGABYTE)
    # The children hold the pipe that the trial answers on, so they have ended if it closes.
    started, _ = _trial(sandbox, "detach", replace(_ROOMY, processes=8), most=24, seconds=10)
    yield Guarantee(
        "processes",
        "The number of its processes is limited.",
        started is not None and 7 <= started < 12,
        "Use Linux 5.14 or later. In a container, run as an ordinary user.",
    )
