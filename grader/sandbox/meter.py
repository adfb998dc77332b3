"""What one run has used, over all of its processes."""

import contextlib
import os
import threading
import time
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox.cgroups import Cgroup
from grader.sandbox.program import WORK_FOLDER

_BYTES_PER_INODE = 1024
_BYTES_PER_SOCKET = 256 * 1024  # the most that its buffer holds
_LONGEST_STEP_SECONDS = 0.25  # a longer gap between two readings means that the host itself stood still


class Meter:
    """Reads the cgroup where there is one, and otherwise the run's own /proc."""

    def __init__(self, proc: Path, cgroup: Cgroup | None, memory_bytes: int) -> None:
        self._proc, self._cgroup, self._memory_bytes = proc, cgroup, memory_bytes
        self._memory_before = cgroup.memory_events() if cgroup else (0, 0)
        self._thread_seconds: dict[str, float] = {}
        self._most_seconds = 0.0
        self._seconds_lock = threading.Lock()
        self._host_thread = threading.get_native_id()
        self._busy_seconds: dict[Path, float] = {}
        self._idle_seconds = 0.0
        self._read_at = time.monotonic()
        self.elapsed_seconds = 0.0
        self._cpu_before = cgroup.cpu_seconds() if cgroup else 0.0

    def cpu_seconds(self) -> float:
        if self._cgroup:
            return self._cgroup.cpu_seconds() - self._cpu_before
        with self._seconds_lock:
            ticks = 0
            for process in self._processes():
                ticks += sum(map(int, _stat(process)[11:15]))
                for thread in _entries(process / "task"):
                    known = self._thread_seconds.get(thread.name, 0)
                    self._thread_seconds[thread.name] = max(known, _schedule(thread)[0])
            # The sum by thread is exact, but misses what lived between two readings. Ticks include that.
            by_thread, by_ticks = sum(self._thread_seconds.values()), ticks / os.sysconf("SC_CLK_TCK")
            self._most_seconds = max(self._most_seconds, by_thread, by_ticks)
            return self._most_seconds

    def idle_seconds(self) -> float:
        """The time in which the program neither ran, nor queued for a core, nor waited for the host."""
        now = time.monotonic()
        passed, self._read_at = min(now - self._read_at, _LONGEST_STEP_SECONDS), now
        self.elapsed_seconds += passed
        host = Path(f"/proc/self/task/{self._host_thread}")
        threads = [thread for process in self._processes() for thread in _entries(process / "task")]
        before = self._busy_seconds
        self._busy_seconds = {thread: sum(_schedule(thread)) for thread in (host, *threads)}
        # The kernel adds a wait for a core only when it is over, so one that goes on shows in the state alone.
        if before and not any(_stat(thread)[:1] == [b"R"] for thread in (host, *threads)):
            busy = [seconds - before.get(thread, 0) for thread, seconds in self._busy_seconds.items()]
            self._idle_seconds += max(0, passed - busy[0] - max([0, *busy[1:]]))
        return self._idle_seconds

    def was_killed_for_memory(self) -> bool:
        """Raises GraderError if the memory that ran out was the host's."""
        if self._cgroup is None:
            return False
        kills, at_limit = self._cgroup.memory_events()
        if kills > self._memory_before[0] and at_limit == self._memory_before[1]:
            raise GraderError("This machine ran out of memory, and killed a program that was within its limit.")
        return kills > self._memory_before[0]

    def is_over_memory(self) -> bool:
        if self._cgroup:
            return self.was_killed_for_memory()
        # A thread's entry still shows the memory when the first thread of its process has ended.
        living = [thread for process in self._processes() for thread in _entries(process / "task")[-1:]]
        limit = self._memory_bytes - self._kernel_bytes()
        if sum(_bytes(thread / "status", b"RssAnon:", b"VmSwap:", b"VmPTE:") for thread in living) <= limit:
            return False
        # Forks share pages. The share of each is slower to read, and a process can make it unreadable.
        return limit < sum(
            (_bytes(thread / "smaps_rollup", b"Pss_Anon:", b"SwapPss:") or _bytes(thread / "status", b"RssAnon:"))
            + _bytes(thread / "status", b"VmPTE:")
            for thread in living
        )

    def _kernel_bytes(self) -> int:
        total = 0
        with contextlib.suppress(OSError):
            for folder in (WORK_FOLDER, "/tmp"):
                usage = os.statvfs(f"{self._proc}/1/root{folder}")
                total += (usage.f_blocks - usage.f_bfree) * usage.f_frsize
                total += (usage.f_files - usage.f_ffree) * _BYTES_PER_INODE
            total += ((self._proc / "1/net/unix").read_bytes().count(b"\n") - 1) * _BYTES_PER_SOCKET
        return total

    def _processes(self) -> list[Path]:
        return [entry for entry in _entries(self._proc) if entry.name.isdigit() and entry.name != "1"]


# Each of these gives nothing for a process that has just ended.


def _entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _stat(task: Path) -> list[bytes]:
    """The fields after the name, which the program chooses."""
    return _read(task / "stat").rpartition(b")")[2].split()


def _schedule(thread: Path) -> tuple[float, float]:
    """Its seconds on a core, and queueing for one."""
    running, queueing = _read(thread / "schedstat").split()[:2] or (b"0", b"0")
    return int(running) / 1e9, int(queueing) / 1e9


def _bytes(path: Path, *names: bytes) -> int:
    return 1024 * sum(int(line.split()[1]) for line in _read(path).split(b"\n") if line.startswith(names))
