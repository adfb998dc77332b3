"""The thread that collects a program's output and stops the program at a limit."""

import os
import select
import threading
import time
from collections.abc import Callable

from grader.sandbox.meter import Meter
from grader.sandbox.program import Limit, Limits

_READING_SECONDS = 0.05
_KEPT_BYTES = 8 * 1024  # of the start of the output, and again of its end
_STARVED_FACTOR = 20


class Watchdog(threading.Thread):
    def __init__(self, output: int, status: int, meter: Meter, limits: Limits, kill: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._output, self._status = output, status
        self._meter, self._limits, self._kill = meter, limits, kill
        self._head, self._tail = b"", b""
        self._printed = 0
        self.limit: Limit | None = None
        self.fault: str | None = None

    def run(self) -> None:
        try:
            self._watch()
        except Exception as error:
            self.fault = f"The sandbox could not be watched: {error!r}"
        finally:
            self._kill()
        while self._collect():
            pass

    def _watch(self) -> None:
        """Returns when the program's first process has ended, or has to."""
        waiting = select.poll()
        waiting.register(self._output, select.POLLIN)
        waiting.register(self._status, select.POLLIN)
        next_reading = time.monotonic() + _READING_SECONDS
        while self.limit is None and self.fault is None:
            ready = dict(waiting.poll(_READING_SECONDS * 1000))
            if self._status in ready:
                return
            if self._output in ready and not self._collect():
                waiting.unregister(self._output)
            if self._printed > self._limits.output_bytes:
                self.limit = Limit.OUTPUT
            elif time.monotonic() >= next_reading:
                self._read_meter()
                next_reading = time.monotonic() + _READING_SECONDS

    def _read_meter(self) -> None:
        if self._meter.uses_more_memory_than(self._limits.memory_bytes):
            self.limit = Limit.MEMORY
        elif self._meter.cpu_seconds() > self._limits.cpu_seconds:
            self.limit = Limit.CPU
        elif self._meter.wall_seconds() > self._limits.wall_seconds:
            self.limit = Limit.WALL
        elif self._meter.elapsed_seconds > _STARVED_FACTOR * self._limits.wall_seconds + 60:
            self.fault = "This machine is so loaded that the program hardly ran."

    def _collect(self) -> bool:
        chunk = os.read(self._output, 1 << 16)
        room = _KEPT_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-_KEPT_BYTES:]
        self._printed += len(chunk)
        return bool(chunk)

    def output(self) -> str:
        omitted = self._printed - len(self._head) - len(self._tail)
        gap = f"\n[{omitted:,} bytes left out]\n".encode() if omitted else b""
        return (self._head + gap + self._tail).decode(errors="replace")
