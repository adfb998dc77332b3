"""The thread that collects a program's output and stops the program at a limit."""

import contextlib
import os
import random
import select
import socket
import threading
import time

from grader.errors import GraderError
from grader.sandbox.cell import Cell
from grader.sandbox.cores import SharedCore
from grader.sandbox.interpreter import has_input
from grader.sandbox.meter import Meter
from grader.sandbox.program import Limit, Limits

_READING_SECONDS = (0.025, 0.075)  # at uneven times, so that a program cannot keep in step with them
_KEPT_BYTES = 8 * 1024  # of the start of the output, and again of its end
_PIPE_BYTES = 1 << 16
_STARVED_FACTOR = 20


class Watchdog(threading.Thread):
    def __init__(self, cell: Cell, meter: Meter, limits: Limits, core: SharedCore | None) -> None:
        super().__init__(daemon=True)
        self._cell, self._meter, self._limits, self._core = cell, meter, limits, core
        self._head, self._tail = b"", b""
        self._printed = 0
        self._stopping = False
        self.limit: Limit | None = None
        self.fault: str | None = None
        self.code: int | None = None

    def run(self) -> None:
        try:
            self._watch()
        except GraderError as error:
            self.fault = str(error)
        except Exception as error:
            self.fault = f"The sandbox could not be watched: {error!r}"
        finally:
            self._cell.kill()

    def stop(self) -> None:
        """For when the program has been killed."""
        self._stopping = True
        self._cell.status.shutdown(socket.SHUT_RD)
        with contextlib.suppress(RuntimeError):  # it could not be started
            self.join()
        if has_input(self._cell.output, 0):
            self._collect()

    def _watch(self) -> None:
        """Returns when the program's first process has ended, or has to."""
        status, output = self._cell.status.fileno(), self._cell.output
        waiting = select.poll()
        waiting.register(output, select.POLLIN)
        waiting.register(status, select.POLLIN)
        next_reading = time.monotonic() + random.uniform(*_READING_SECONDS)
        while self.limit is None:
            ready = dict(waiting.poll(max(0, next_reading - time.monotonic()) * 1000))
            if status in ready:
                return self._read_code()
            if output in ready:
                size = self._collect()
                if not size:
                    waiting.unregister(output)
                elif size < _PIPE_BYTES // 8:
                    has_input(status, 1)  # lets lines gather: waking for each would cost more than printing it
            if self._printed > self._limits.output_bytes:
                self.limit = Limit.OUTPUT
            elif time.monotonic() >= next_reading:
                self._read_meter()
                next_reading = time.monotonic() + random.uniform(*_READING_SECONDS)
        return None

    def _read_code(self) -> None:
        if self._stopping:
            return
        if said := self._cell.status.recv(16):
            self.code = int(said)
        elif not self._stopping:
            raise GraderError("The sandbox was killed from outside.")

    def _read_meter(self) -> None:
        cpu_seconds = self._meter.cpu_seconds()
        if self._meter.is_over_memory():
            self.limit = Limit.MEMORY
        elif cpu_seconds > self._limits.cpu_seconds:
            self.limit = Limit.CPU
        elif cpu_seconds + self._meter.idle_seconds() > self._limits.wall_seconds:
            self.limit = Limit.WALL
        elif self._meter.elapsed_seconds > _STARVED_FACTOR * self._limits.wall_seconds + 60:
            raise GraderError("This machine is so loaded that the program hardly ran.")
        elif self._core:
            self._core.move_if_crowded(cpu_seconds)

    def _collect(self) -> int:
        chunk = os.read(self._cell.output, _PIPE_BYTES)
        room = _KEPT_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-_KEPT_BYTES:]
        self._printed += len(chunk)
        return len(chunk)

    def output(self) -> str:
        omitted = self._printed - len(self._head) - len(self._tail)
        gap = f"\n[{omitted:,} bytes left out]\n".encode() if omitted else b""
        return (self._head + gap + self._tail).decode(errors="replace")
