"""What one run has used, over all of its processes."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from grader.sandbox.cgroups import Cgroup
from grader.sandbox.program import WORK_FOLDER

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_BYTES_PER_INODE = 1024
_LONGEST_STEP_SECONDS = 1.0  # a longer gap between two readings means that the host itself stood still


class Meter:
    """Reads the cgroup where there is one, and otherwise the sandbox's own /proc."""

    def __init__(self, init_pid: int, cgroup: Cgroup | None) -> None:
        self._root = Path(f"/proc/{init_pid}/root")
        self._cgroup = cgroup
        self._cpu_before = cgroup.cpu_seconds() if cgroup else 0.0
        self._kills_before = cgroup.oom_kills() if cgroup else 0
        self._own_ticks: dict[tuple[str, str], int] = {}
        self._most_ticks = 0
        self._ticks_lock = threading.Lock()
        self._host_thread = Path(f"/proc/self/task/{threading.get_native_id()}")
        self._host_queued_before = _queued_seconds(self._host_thread)
        self._queued: dict[str, float] = {}
        self._read_at = time.monotonic()
        self.elapsed_seconds = 0.0

    def cpu_seconds(self) -> float:
        if self._cgroup:
            return self._cgroup.cpu_seconds() - self._cpu_before
        with self._ticks_lock:
            with_children = 0
            for process in self._processes():
                with contextlib.suppress(OSError):
                    fields = (process / "stat").read_bytes().rpartition(b")")[2].decode().split()
                    self._own_ticks[process.name, fields[19]] = int(fields[11]) + int(fields[12])
                    with_children += sum(map(int, fields[11:15]))
            # The first sum misses children that lived between two readings, the second those never waited for.
            self._most_ticks = max(self._most_ticks, sum(self._own_ticks.values()), with_children)
            return self._most_ticks / _TICKS_PER_SECOND

    def wall_seconds(self) -> float:
        """Time passed, less the time spent queueing for a core, so that load cannot use up the limit."""
        now = time.monotonic()
        self.elapsed_seconds += min(now - self._read_at, _LONGEST_STEP_SECONDS)
        self._read_at = now
        for process in self._processes():
            for thread in _entries(process / "task"):
                self._queued[thread.name] = max(self._queued.get(thread.name, 0), _queued_seconds(thread))
        host_queued = _queued_seconds(self._host_thread) - self._host_queued_before
        return self.elapsed_seconds - sum(self._queued.values()) - host_queued

    def was_killed_for_memory(self) -> bool:
        return self._cgroup is not None and self._cgroup.oom_kills() > self._kills_before

    def uses_more_memory_than(self, limit: int) -> bool:
        if self._cgroup:
            return self.was_killed_for_memory()
        # A thread's entry still shows the memory when the first thread of its process has ended.
        threads = [_entries(process / "task")[-1:] for process in self._processes()]
        living = [thread for last in threads for thread in last]
        limit -= self._file_bytes()
        if sum(_bytes(thread / "status", b"RssAnon:", b"VmSwap:", b"VmPTE:") for thread in living) <= limit:
            return False
        # Forks share pages. The share of each is slower to read, and a process can make it unreadable.
        return limit < sum(
            (_bytes(thread / "smaps_rollup", b"Pss_Anon:", b"SwapPss:") or _bytes(thread / "status", b"RssAnon:"))
            + _bytes(thread / "status", b"VmPTE:")
            for thread in living
        )

    def _file_bytes(self) -> int:
        total = 0
        for folder in (WORK_FOLDER, "/tmp"):
            with contextlib.suppress(OSError):
                usage = os.statvfs(f"{self._root}{folder}")
                total += (usage.f_blocks - usage.f_bfree) * usage.f_frsize
                total += (usage.f_files - usage.f_ffree) * _BYTES_PER_INODE
        return total

    def _processes(self) -> Iterator[Path]:
        return (entry for entry in _entries(self._root / "proc") if entry.name.isdigit() and entry.name != "1")


def _entries(folder: Path) -> list[Path]:
    """Nothing, if the process has just ended."""
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def _queued_seconds(thread: Path) -> float:
    try:
        return int((thread / "schedstat").read_text().split()[1]) / 1e9
    except OSError:
        return 0.0


def _bytes(path: Path, *names: bytes) -> int:
    try:
        return 1024 * sum(int(line.split()[1]) for line in path.read_bytes().split(b"\n") if line.startswith(names))
    except OSError:
        return 0
