"""The host's cores. A learner shares one with the thread that serves it: waking another costs several steps."""

import contextlib
import os
import random
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from grader.errors import GraderError

_CROWDED_BELOW = 0.8  # of the core, used by the pair
_FREE_ABOVE = 0.5  # of a core, unused


def require_linux() -> None:
    if sys.platform != "linux":
        raise GraderError(
            "Grading needs Linux, whose namespaces make the sandbox.\n"
            "Use WSL 2, a virtual machine or the Docker image. `bellmark submit` works on any system."
        )


def core_count() -> int:
    require_linux()
    return len(os.sched_getaffinity(0))


class SharedCore:
    """The kernel does not move what is pinned, so the pair moves itself.

    It goes by which cores are idle, and so needs no agreement with other slots, processes or containers.
    """

    def __init__(self, program_pid: Callable[[], int | None]) -> None:
        self._program_pid = program_pid
        self._thread = threading.get_native_id()
        self._clock = time.pthread_getcpuclockid(threading.get_ident())
        self._allowed = os.sched_getaffinity(0)
        self._read_at, self._used = time.monotonic(), time.clock_gettime(self._clock)
        self._idle_before: dict[int, float] = {}
        self._pin(int(Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()[36]))

    def move_if_crowded(self, program_seconds: float) -> None:
        now, used = time.monotonic(), program_seconds + time.clock_gettime(self._clock)
        passed = now - self._read_at
        idle = _idle_seconds() if used - self._used < _CROWDED_BELOW * passed else {}
        shares = {core: (idle[core] - before) / passed for core, before in self._idle_before.items() if core in idle}
        free = [core for core, share in shares.items() if share > _FREE_ABOVE and core in self._allowed]
        # Two pairs on one core see the same, and must not both leave.
        if free and self._core not in free and random.random() < 0.5:
            self._pin(random.choice(free))
        self._read_at, self._used, self._idle_before = now, used, idle

    def release(self) -> None:
        _set_cores(self._thread, self._allowed)

    def _pin(self, core: int) -> None:
        self._core = core
        if (pid := self._program_pid()) and _set_cores(pid, {core}):
            _set_cores(self._thread, {core})


def _set_cores(task: int, cores: set[int]) -> bool:
    """A failure costs only time."""
    with contextlib.suppress(OSError):
        os.sched_setaffinity(task, cores)
        return True
    return False


def _idle_seconds() -> dict[int, float]:
    rows = (line.split() for line in Path("/proc/stat").read_text().splitlines()[1:] if line.startswith("cpu"))
    return {int(row[0][3:]): (int(row[4]) + int(row[5])) / os.sysconf("SC_CLK_TCK") for row in rows}
