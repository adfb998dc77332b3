"""Preload, move into the namespaces that bubblewrap built, then fork once for each run and report how it ended."""

import contextlib
import fcntl
import gc
import importlib
import os
import pickle
import select
import signal
import site
import socket
import sys
import termios
import types
from pathlib import Path
from typing import Any, NoReturn

from . import kernel
from .become import Fork

_SHARED = kernel.MOUNTS | kernel.PROCESSES | kernel.IPC | kernel.NETWORK | kernel.UTS | kernel.CGROUPS
# No program can leave anything in the others: it cannot make a socket that has an address, nor set a name.
_FOR_EACH_RUN = kernel.MOUNTS | kernel.PROCESSES | kernel.IPC
_MOST_DESCRIPTORS = 16


def serve(control_fd: int, settings_fd: int, sandbox_pidfd: int) -> NoReturn:
    with os.fdopen(settings_fd, "rb") as file:
        settings: dict[str, Any] = pickle.load(file)  # written by the host; nothing pickled goes the other way
    _preload(settings)
    # A host that runs out of memory then kills programs, and not the database.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    with contextlib.suppress(OSError), Path("/dev/tty").open("rb") as terminal:
        fcntl.ioctl(terminal, termios.TIOCNOTTY)
    kernel.join(sandbox_pidfd, _SHARED | (kernel.USERS if settings["uid"] is None else 0))
    kernel.forbid_new_privileges()
    # Only a child is in the process namespace, where it ends with the sandbox and so with the host.
    if server := os.fork():
        os.close(control_fd)
        os.waitpid(server, 0)
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(sandbox_pidfd, signal.SIGKILL)
        os._exit(0)
    _Server(socket.socket(fileno=control_fd), sandbox_pidfd, Fork(settings)).run()


def _preload(settings: dict[str, Any]) -> None:
    guest = sys.modules["guest"] = types.ModuleType("guest")
    guest.__path__ = [settings["guest_source"]]
    site.setquit()
    for name in settings["preload"]:
        importlib.import_module(name, "guest")
    guest.__path__ = [settings["guest_folder"]]
    os.environ.clear()
    os.environ.update(settings["environment"])
    os.umask(0o022)
    sys.argv[:] = [""]
    # A run's process 1 shares our memory, and a handler is all that would let a program's signal reach it.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE, signal.SIGXFSZ}:
        signal.signal(number, signal.SIG_DFL)


class _Server:
    def __init__(self, control: socket.socket, sandbox_pidfd: int, fork: Fork) -> None:
        self._control, self._sandbox_pidfd, self._fork = control, sandbox_pidfd, fork
        self._waiting = select.poll()
        self._children: dict[int, tuple[int, int, int] | None] = {}  # by pidfd: a program's run, or a process 1

    def run(self) -> NoReturn:
        gc.freeze()  # or each fork's first collection would copy every page
        self._waiting.register(self._control, select.POLLIN)
        self._control.send(b"ready")
        while True:
            for descriptor, _ in self._waiting.poll():
                if descriptor in self._children:
                    self._reap(descriptor)
                else:
                    self._start()

    def _start(self) -> None:
        init = kernel.start_idle_process(_FOR_EACH_RUN)  # first, or it would hold the run's pipes open
        sizes, descriptors, _, _ = socket.recv_fds(self._control, 64, _MOST_DESCRIPTORS)
        if not sizes:
            os._exit(0)
        init_pidfd = os.pidfd_open(init)
        kernel.join(init_pidfd, kernel.PROCESSES)
        program = kernel.fork()
        if program == 0:
            self._fork.become_program(init_pidfd, sizes, *descriptors)
        kernel.join(self._sandbox_pidfd, kernel.PROCESSES)
        status, *passed_on = descriptors
        for descriptor in passed_on:
            os.close(descriptor)
        program_pidfd = os.pidfd_open(program)
        self._children |= {init_pidfd: None, program_pidfd: (program, init, status)}
        self._waiting.register(init_pidfd, select.POLLIN)
        self._waiting.register(program_pidfd, select.POLLIN)

    def _reap(self, pidfd: int) -> None:
        """Process 1 outlives the program, because the kernel keeps it until the program has been waited for."""
        self._waiting.unregister(pidfd)
        if run := self._children.pop(pidfd):
            program, init, status = run
            code = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
            os.kill(init, signal.SIGKILL)
            with contextlib.suppress(OSError):  # the host has what it needs, and has hung up
                os.write(status, b"%d" % code)
            os.close(status)
        else:
            os.waitid(os.P_PIDFD, pidfd, os.WEXITED)
        os.close(pidfd)
