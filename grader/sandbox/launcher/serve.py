"""Preload, then fork once for each run.

The fork joins the namespaces and forks again, since only children enter a process namespace. It stays
outside, unseen by the program, and writes two lines to the status pipe: "ready" or a fault, then the exit code.
"""

import gc
import importlib
import os
import pickle
import resource
import signal
import site
import socket
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from . import confine

_MOST_DESCRIPTORS = 16


def serve(control_fd: int, guest_folder: str, preload: list[str]) -> None:
    guest = sys.modules["guest"] = types.ModuleType("guest")
    guest.__path__ = [guest_folder]
    site.setquit()
    for name in preload:
        importlib.import_module(name, "guest")
    gc.freeze()  # or each fork's first collection would copy every page
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=control_fd)
    control.send(b"ready")
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 16, _MOST_DESCRIPTORS)
        if not message:
            os._exit(0)
        if os.fork() == 0:
            control.close()
            _supervise(message == b"user", *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _supervise(user_namespace: bool, status: int, pidfd: int, *descriptors: int) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        confine.join(pidfd, user_namespace=user_namespace)
        child = os.fork()
        if child == 0:
            _run(_confined(status, *descriptors))
        for descriptor in descriptors:
            os.close(descriptor)
        os.write(status, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    except BaseException as error:
        os.write(status, f"{error!a}\n".encode())
    finally:
        os._exit(0)


def _confined(
    status: int, order_fd: int, from_host: int, to_host: int, output: int, *cgroups: int
) -> Callable[[], object]:
    """Become the program's process, and return what starts the program."""
    for cgroup in cgroups:
        os.write(cgroup, b"0")
    os.setsid()
    with os.fdopen(order_fd, "rb") as file:
        order: dict[str, Any] = pickle.load(file)  # written by the host; nothing pickled goes the other way
    confine.drop_rights(order["uid"])
    os.umask(0o022)
    os.chdir(order["work_folder"])
    for folder in {*order["folders"], *(Path(path).parent for path in order["files"])}:
        Path(folder).mkdir(parents=True, exist_ok=True)
    for path, content in order.pop("files").items():
        Path(path).write_bytes(content)

    limits = order["limits"]
    if order["argv"] is None:
        # What was preloaded is not the program's to pay for.
        limits[resource.RLIMIT_DATA] += int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    nothing = os.open(os.devnull, os.O_RDONLY)
    confine.set_limits(limits)
    confine.install_filter(order["filter"])
    os.write(status, b"ready\n")

    # The pipes arrived after the status pipe, the pidfd and the order, so none is overwritten early.
    for place, descriptor in enumerate((nothing, output, output, from_host, to_host)):
        os.dup2(descriptor, place)
    os.closerange(5, 1024)
    if order["argv"] is not None:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        return lambda: os.execve(order["argv"][0], order["argv"], order["environment"])
    os.environ.clear()
    os.environ.update(order["environment"])
    sys.argv[:] = [""]
    sys.modules["guest"].__path__ = [order["guest_folder"]]
    return lambda: importlib.import_module(order["module"], "guest").main(order["request"])


def _run(start: Callable[[], object]) -> NoReturn:
    try:
        start()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
