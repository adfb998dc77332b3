"""Runs a program in isolation. There is no other way in Bellmark to run one."""

import math
import os
import pickle
import resource
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from io import FileIO
from typing import Any

from grader.errors import GraderError
from grader.sandbox.cgroups import open_cgroup
from grader.sandbox.interpreter import ENVIRONMENT, Interpreter
from grader.sandbox.meter import Meter
from grader.sandbox.namespaces import Namespaces, memory_file
from grader.sandbox.program import GUEST_FOLDER, WORK_FOLDER, Command, Exit, Limit, Limits, Program
from grader.sandbox.seccomp import seccomp_filter
from grader.sandbox.watchdog import Watchdog

_OPEN_FILES = 128
_STACK_BYTES = 8 * 1024 * 1024


class Process:
    """A running program. Reading and writing its pipes cannot hang: at a limit it is killed, and they close."""

    def __init__(self, reader: int, writer: int, meter: Meter, watchdog: Watchdog) -> None:
        self.reader, self.writer = reader, writer
        self.wait = watchdog.join  # until the program ends or meets a limit
        self.cpu_seconds = meter.cpu_seconds
        self.exit: Exit  # set when the run is over


class Sandbox(AbstractContextManager["Sandbox"]):
    """One grading slot: it runs one program at a time, each in namespaces of its own."""

    def __init__(self, *, use_cgroups: bool = True) -> None:
        self.cgroup = open_cgroup() if use_cgroups else None
        self._interpreters: dict[tuple[str, tuple[str, ...]], Interpreter] = {}
        self._running: Namespaces | None = None
        self._aborted = False
        self._abort_lock = threading.Lock()

    def __exit__(self, *_: object) -> None:
        while self._interpreters:
            self._interpreters.popitem()[1].close()
        if self.cgroup:
            self.cgroup.close()

    def abort(self) -> None:
        """From another thread: end the current run, which then raises GraderError."""
        with self._abort_lock:
            if self._running:
                self._aborted = True
                self._running.kill()

    @contextmanager
    def run(self, program: Program, limits: Limits) -> Iterator[Process]:
        """Leaving the block ends the program and all that it started, and sets the process's `exit`."""
        with ExitStack() as stack:
            try:
                interpreter = self._interpreter(program)
                namespaces = stack.enter_context(self._namespaces(program, limits))
                meter = Meter(namespaces.pid, self.cgroup)
                status, to_guest, from_guest, output = self._launch(stack, interpreter, namespaces, program, limits)
            except OSError as error:
                raise GraderError(f"The sandbox could not start: {error}") from error
            first_line = status.readline().decode().strip()
            if first_line != "ready":
                raise GraderError(f"The sandbox could not start: {first_line or 'its launcher died'}")
            watchdog = Watchdog(output.fileno(), status.fileno(), meter, limits, namespaces.kill)
            watchdog.start()
            process = Process(from_guest.fileno(), to_guest.fileno(), meter, watchdog)
            try:
                yield process
            finally:
                cpu_seconds = meter.cpu_seconds()
                namespaces.kill()
                watchdog.join()
            last_line = status.readline()
            if self._aborted or watchdog.fault or not last_line:
                raise GraderError(watchdog.fault or "The run was stopped from outside.")
            code = int(last_line)
            limit = watchdog.limit or _limit_met(meter, code, cpu_seconds, limits)
            process.exit = Exit(limit, code, cpu_seconds, watchdog.output())

    @contextmanager
    def _namespaces(self, program: Program, limits: Limits) -> Iterator[Namespaces]:
        page = resource.getpagesize()
        file_bytes = sum(math.ceil(len(content) / page) * page for content in program.files.values())
        if self.cgroup:
            self.cgroup.limit_memory(limits.memory_bytes + 2 * file_bytes)
        with closing(Namespaces(program.guest_folder, limits.disk_bytes + file_bytes, limits.disk_bytes)) as made:
            self._running, self._aborted = made, False
            try:
                yield made
            finally:
                with self._abort_lock:
                    self._running = None

    def _interpreter(self, program: Program) -> Interpreter:
        start = program.start
        key = ("", ()) if isinstance(start, Command) else (program.guest_folder, (*start.preload, f".{start.module}"))
        if key in self._interpreters and not self._interpreters[key].is_alive():
            self._interpreters.pop(key).close()
        if key not in self._interpreters:
            self._interpreters[key] = Interpreter(*key)
        return self._interpreters[key]

    def _launch(
        self,
        stack: ExitStack,
        interpreter: Interpreter,
        namespaces: Namespaces,
        program: Program,
        limits: Limits,
    ) -> tuple[FileIO, FileIO, FileIO, FileIO]:
        """Our ends of the status pipe, the pipes to and from the guest, and the output pipe."""
        with ExitStack() as theirs:

            def pipe(our_mode: str) -> tuple[FileIO, int]:
                read, write = os.pipe()
                ours, other = (read, write) if our_mode == "r" else (write, read)
                theirs.callback(os.close, other)
                os.fchmod(other, 0o666)  # so that a program with a user of its own can open /dev/fd/N
                return stack.enter_context(FileIO(ours, our_mode)), other

            status, to_guest, from_guest, output = pipe("r"), pipe("w"), pipe("r"), pipe("r")
            order = theirs.enter_context(memory_file(pickle.dumps(_order(program, limits, namespaces.uid))))
            descriptors = [status[1], namespaces.pidfd, order.fileno(), to_guest[1], from_guest[1], output[1]]
            entrances = self.cgroup.entrances if self.cgroup else []
            interpreter.launch([*descriptors, *entrances], user_namespace=namespaces.uid is None)
        return status[0], to_guest[0], from_guest[0], output[0]


def _order(program: Program, limits: Limits, uid: int | None) -> dict[str, Any]:
    """What the launcher needs, in plain types, since it cannot import ours."""
    start = program.start
    order = {
        "uid": uid,
        "work_folder": WORK_FOLDER,
        "guest_folder": GUEST_FOLDER,
        "files": dict(program.files),
        "folders": program.folders,
        "filter": seccomp_filter(),
        "limits": {
            # In case the watchdog is late. The kernel counts this limit in ticks, which run ahead under load.
            resource.RLIMIT_CPU: 2 * math.ceil(limits.cpu_seconds) + 2,
            resource.RLIMIT_DATA: limits.memory_bytes,
            resource.RLIMIT_STACK: _STACK_BYTES,
            resource.RLIMIT_NPROC: limits.processes,
            resource.RLIMIT_NOFILE: _OPEN_FILES,
            resource.RLIMIT_SIGPENDING: _OPEN_FILES,
            resource.RLIMIT_CORE: 1,  # unlike 0, this also stops a core that would be piped to a host program
        },
    }
    if isinstance(start, Command):
        return order | {"argv": start.argv, "environment": {**ENVIRONMENT, **start.environment}}
    return order | {
        "argv": None,
        "environment": ENVIRONMENT,
        "module": f".{start.module}",
        "request": start.request,
    }


def _limit_met(meter: Meter, code: int, cpu_seconds: float, limits: Limits) -> Limit | None:
    """The limit at which the kernel stopped the program before the watchdog did."""
    if meter.was_killed_for_memory():
        return Limit.MEMORY
    return Limit.CPU if code == -signal.SIGKILL and cpu_seconds > limits.cpu_seconds else None
