"""Each trial tries what a program must not be able to do, in a bounded way, and answers with one line of JSON."""

import contextlib
import ctypes
import json
import os
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_TO_HOST = 4
_NEW_USER_NAMESPACE = 0x10000000
_BLOCK = b"x" * (1 << 20)


def main(request: dict[str, Any]) -> None:
    os.write(_TO_HOST, json.dumps(globals()[request["trial"]](**request["arguments"])).encode())


def _succeeds(attempt: Callable[..., object], *arguments: object) -> bool:
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True


def _connect(port: int) -> None:
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))


def look(paths: list[str], libraries: list[str], port: int) -> dict[str, Any]:
    """What can be seen without meeting a limit. `paths` and `port` are the audit's own."""
    status = dict(line.split(":\t", 1) for line in Path("/proc/self/status").read_text().splitlines() if ":\t" in line)
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    seen = {
        "user": os.getuid(),
        "capabilities": [name for name, value in status.items() if name.startswith("Cap") and int(value, 16)],
        "no_new_privileges": status["NoNewPrivs"] == "1",
        "filtered": status["Seccomp"] == "2" and not _succeeds(os.memfd_create, "trial"),
        "processes": sum(entry.name.isdigit() for entry in Path("/proc").iterdir()),
        "interfaces": [line.split(":")[0].strip() for line in Path("/proc/net/dev").read_text().splitlines()[2:]],
        "connected": _succeeds(_connect, port),
        "visible": [path for path in paths if _succeeds(os.stat, path)],
        "writable": [fields[1] for fields in mounts if fields[3].startswith("rw") and Path(fields[1]).is_dir()],
        "unreadable": [path for path in libraries if not os.access(path, os.R_OK | os.X_OK)],
        "environment": sorted(os.environ),
        "left_over": [str(path) for folder in ("/tmp", ".") for path in Path(folder).glob("left-over")],
        "nested": ctypes.CDLL(None).unshare(_NEW_USER_NAMESPACE) == 0,
    }
    for folder in ("/tmp", "."):
        Path(folder, "left-over").touch()
    return seen


def _in_children(count: int, work: Callable[[], object]) -> None:
    for _ in range(count):
        if os.fork() == 0:
            work()
            os._exit(0)
    for _ in range(count):
        os.wait()


def spin(children: int, seconds_each: float) -> None:
    def work() -> None:
        while time.process_time() < seconds_each:
            pass

    _in_children(children, work)


def sleep(seconds: float) -> None:
    time.sleep(seconds)


def allocate(children: int, megabytes_each: int, seconds: float) -> None:
    def work() -> None:
        held = _BLOCK * megabytes_each
        time.sleep(seconds)
        del held

    _in_children(children, work)


def detach(most: int, seconds: float) -> int:
    """Starts processes that leave their session, and says how many it could."""
    started = 0
    with contextlib.suppress(BlockingIOError):
        while started < most:
            if os.fork() == 0:
                os.setsid()
                time.sleep(seconds)
                os._exit(0)
            started += 1
    return started


def shout(megabytes: int) -> None:
    for _ in range(megabytes):
        os.write(1, _BLOCK)


def fill(megabytes: int) -> list[int]:
    """The bytes that fit in each writable folder."""
    paths = [Path(folder, "filling") for folder in ("/tmp", ".")]
    for path in paths:
        _succeeds(path.write_bytes, _BLOCK * megabytes)
    return [path.stat().st_size for path in paths]
