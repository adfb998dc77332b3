"""One run's process and namespaces. They are made ahead of time, while the run before is under way."""

import contextlib
import os
import pickle
import signal
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.sandbox.cgroups import Cgroup
from grader.sandbox.interpreter import Interpreter, has_input
from grader.sandbox.namespaces import REMEDY, memory_file


class Cell:
    """Used once. Nothing inside can signal its process 1, whose end is the end of all that is inside."""

    def __init__(self, interpreter: Interpreter, sizes: tuple[int, int], cgroup: Cgroup | None) -> None:
        self.sizes, self.cgroup = sizes, cgroup
        self._pidfds: list[int] = []  # of process 1 and of the program
        with ExitStack() as ours, ExitStack() as theirs:

            def pipe(*, we_read: bool) -> tuple[int, int]:
                read, write = os.pipe()
                our_end, their_end = (read, write) if we_read else (write, read)
                ours.callback(os.close, our_end)
                theirs.callback(os.close, their_end)
                os.fchmod(their_end, 0o666)  # so that a program with a user of its own can open /dev/fd/N
                return our_end, their_end

            self.status, status = socket.socketpair(type=socket.SOCK_SEQPACKET)
            ours.enter_context(self.status)
            theirs.enter_context(status)
            self._order = ours.enter_context(memory_file(b""))
            self.writer, from_host = pipe(we_read=False)
            self.reader, to_host = pipe(we_read=True)
            self.output, output = pipe(we_read=True)
            descriptors = [status.fileno(), self._order.fileno(), from_host, to_host, output]
            interpreter.fork(sizes, [*descriptors, *(cgroup.entrances if cgroup else ())])
            self._resources = ours.pop_all()

    def wait_until_prepared(self) -> None:
        said, handles, _, _ = socket.recv_fds(self.status, 1000, 3)
        for handle in handles:
            self._resources.callback(os.close, handle)
        if said != b"prepared":
            raise GraderError(f"The sandbox could not be entered ({_fault(said)}).\n{REMEDY}")
        *self._pidfds, proc = handles
        self.proc = Path(f"/proc/self/fd/{proc}")  # the run's own /proc

    def start(self, order: dict[str, Any]) -> None:
        with self._order:
            pickle.dump(order, self._order)
        self.status.send(b"go")

    def wait_until_started(self) -> None:
        if (said := self.status.recv(1000)) != b"ready":
            raise GraderError(f"The program could not start in the sandbox: {_fault(said)}")

    def program_pid(self) -> int | None:
        """As the host knows it, or None once the process has ended."""
        about = Path(f"/proc/self/fdinfo/{self._pidfds[1]}").read_text()
        number = int(about.partition("\nPid:")[2].split()[0])
        return number if number > 0 else None

    def kill(self) -> None:
        # The program first: process 1 would pass it on, but only when it next has a core.
        for pidfd in reversed(self._pidfds):
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(pidfd, signal.SIGKILL)

    def has_others(self) -> bool:
        """Whether there is a process or thread beside process 1 and the program's first."""
        tasks = []
        for folder in ("", "2/task"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                tasks += os.listdir(f"{self.proc}/{folder}")  # noqa: PTH208
        return any(name.isdigit() and int(name) > 2 for name in tasks)

    def close(self) -> None:
        """Returns when no process of the run is left."""
        self.kill()
        if self._pidfds:
            has_input(self._pidfds[0], None)
        self._pidfds = []
        self._resources.close()


def _fault(said: bytes) -> str:
    text = said.decode(errors="replace")
    return text if text.strip("-0123456789") else "its process was killed"
