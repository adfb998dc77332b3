"""Runs a program in isolation. There is no other way in Bellmark to run one."""

import math
import mmap
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import PurePosixPath
from typing import Any

from grader.errors import GraderError
from grader.sandbox.cell import Cell
from grader.sandbox.cgroups import Cgroups
from grader.sandbox.cores import SharedCore, require_linux
from grader.sandbox.interpreter import ENVIRONMENT, Interpreter
from grader.sandbox.meter import Meter
from grader.sandbox.program import MEGABYTE, Command, Exit, Limit, Limits, Program
from grader.sandbox.watchdog import Watchdog

_MOST_INTERPRETERS = 10
_OPEN_FILES = 128
_STACK_BYTES = 8 * MEGABYTE
_FILES_ROUNDED_TO = 16 * MEGABYTE  # so that the cell that was made ahead nearly always fits
# Ours that count against a program's limit: the last program and the next. Without root, also three
# processes 1, bubblewrap's and the interpreter's two.
_OUR_PROCESSES, _OUR_PROCESSES_WITHOUT_ROOT = 2, 8

_Kind = tuple[str, tuple[str, ...]]  # of interpreter: its guest folder, and what it preloads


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
        require_linux()
        self.cgroups = Cgroups.open() if use_cgroups else None
        self._interpreters: dict[_Kind, Interpreter] = {}  # the one that has been idle longest comes first
        self._spares: dict[_Kind, Cell] = {}
        self._used: list[Cell] = []  # the kernel clears a killed program away while the next one runs
        self._running: Cell | None = None
        self._aborted = False
        self._abort_lock = threading.Lock()

    def __exit__(self, *_: object) -> None:
        self._close_used()
        for kind in list(self._interpreters):
            self._close_interpreter(kind)
        if self.cgroups:
            self.cgroups.close()

    def abort(self) -> None:
        """From another thread: end the current run, which then raises GraderError."""
        with self._abort_lock:
            if self._running:
                self._aborted = True
                self._running.kill()

    @contextmanager
    def run(self, program: Program, limits: Limits, *, share_core: bool = False) -> Iterator[Process]:
        """Leaving the block kills the program and all that it started, and sets the process's `exit`.

        `share_core` is for a program that talks to the host all the time.
        """
        cell, meter = self._start(program, limits)
        core = SharedCore(cell.program_pid) if share_core else None
        watchdog = Watchdog(cell, meter, limits, core)
        process = Process(cell.reader, cell.writer, meter, watchdog)
        try:
            watchdog.start()
            yield process
            cpu_seconds = meter.cpu_seconds()
        finally:
            cell.kill()
            watchdog.stop()
            if core:
                core.release()
            with self._abort_lock:
                self._running = None
            # What else it started would count against the next program's limit on processes.
            self._close_used(keep=0 if cell.has_others() else 1)
        if self._aborted or watchdog.fault:
            raise GraderError("The run was stopped from outside." if self._aborted else watchdog.fault)
        limit = watchdog.limit or _limit_met(meter, watchdog.code, cpu_seconds, limits)
        process.exit = Exit(limit, watchdog.code, cpu_seconds, watchdog.output())

    def _start(self, program: Program, limits: Limits) -> tuple[Cell, Meter]:
        start = program.start
        modules = () if isinstance(start, Command) else (*start.preload, f".{start.module}")
        kind = program.guest_folder, tuple(sorted({*modules}))
        folders = _folders(program)
        file_bytes = mmap.PAGESIZE * len(folders) + sum(len(file) + mmap.PAGESIZE for file in program.files.values())
        sizes = limits.disk_bytes + math.ceil(file_bytes / _FILES_ROUNDED_TO) * _FILES_ROUNDED_TO, limits.disk_bytes
        try:
            cell = self._prepared_cell(kind, sizes)
            if cell.cgroup:
                cell.cgroup.limit_memory(limits.memory_bytes + 2 * file_bytes)
            meter = Meter(cell.proc, cell.cgroup, limits.memory_bytes + file_bytes)
            with self._abort_lock:
                self._running, self._aborted = cell, False
            cell.start(_order(program, folders, limits, own_user=self._interpreters[kind].uid is not None))
            self._spares[kind] = self._new_cell(kind, sizes)
            cell.wait_until_started()
        except BaseException as error:
            with self._abort_lock:
                self._running = None
            self._close_used()
            self._close_interpreter(kind)
            if isinstance(error, OSError):
                raise GraderError(f"The sandbox could not start: {error}") from error
            raise
        return cell, meter

    def _prepared_cell(self, kind: _Kind, sizes: tuple[int, int]) -> Cell:
        if kind in self._interpreters and not self._interpreters[kind].is_alive():
            self._close_interpreter(kind)
        if kind not in self._interpreters and len(self._interpreters) >= _MOST_INTERPRETERS:
            self._close_interpreter(next(iter(self._interpreters)))
        known = self._interpreters.pop(kind, None)
        self._interpreters[kind] = known or Interpreter(*kind, has_cgroup=self.cgroups is not None)
        while True:
            cell = self._spares.pop(kind, None) or self._new_cell(kind, sizes)
            self._used.append(cell)
            cell.wait_until_prepared()
            if cell.sizes == sizes:
                return cell
            self._close_used()

    def _new_cell(self, kind: _Kind, sizes: tuple[int, int]) -> Cell:
        return Cell(self._interpreters[kind], sizes, self.cgroups.take() if self.cgroups else None)

    def _close_used(self, keep: int = 0) -> None:
        while len(self._used) > keep:
            self._close_cell(self._used.pop(0))

    def _close_interpreter(self, kind: _Kind) -> None:
        if kind in self._interpreters:
            self._interpreters.pop(kind).close()
        if kind in self._spares:
            self._close_cell(self._spares.pop(kind))

    def _close_cell(self, cell: Cell) -> None:
        cell.close()
        if self.cgroups and cell.cgroup:
            self.cgroups.give_back(cell.cgroup)


def _folders(program: Program) -> list[str]:
    """Each after its parent."""
    deepest = {*program.folders, *(path.rpartition("/")[0] for path in program.files)} - {""}
    return sorted({str(folder) for path in map(PurePosixPath, deepest) for folder in (path, *path.parents)} - {"."})


def _order(program: Program, folders: list[str], limits: Limits, *, own_user: bool) -> dict[str, Any]:
    """What the launcher needs, in plain types, since it cannot import ours."""
    start = program.start
    order = {
        "files": dict(program.files),
        "folders": folders,
        "limits": {
            # In case the watchdog is late. The kernel counts this limit in ticks, which run ahead under load.
            "RLIMIT_CPU": 2 * math.ceil(limits.cpu_seconds) + 2,
            "RLIMIT_DATA": limits.memory_bytes,
            "RLIMIT_STACK": _STACK_BYTES,
            "RLIMIT_NPROC": limits.processes + (_OUR_PROCESSES if own_user else _OUR_PROCESSES_WITHOUT_ROOT),
            "RLIMIT_NOFILE": _OPEN_FILES,
            "RLIMIT_SIGPENDING": _OPEN_FILES,
            "RLIMIT_CORE": 1,  # unlike 0, this also stops a core that would be piped to a host program
        },
    }
    if isinstance(start, Command):
        return order | {"argv": start.argv, "environment": {**ENVIRONMENT, **start.environment}}
    return order | {"argv": None, "module": f"guest.{start.module}", "request": start.request}


def _limit_met(meter: Meter, code: int | None, cpu_seconds: float, limits: Limits) -> Limit | None:
    """The limit at which the kernel stopped the program before the watchdog did."""
    if meter.was_killed_for_memory():
        return Limit.MEMORY
    return Limit.CPU if code == -signal.SIGKILL and cpu_seconds > limits.cpu_seconds else None
