"""A control group, where the host offers one: the kernel then counts memory and CPU time exactly."""

import contextlib
import itertools
import os
from abc import ABC, abstractmethod
from pathlib import Path

_MOUNT = Path("/sys/fs/cgroup")
_OUR_LEAF = "bellmark-host"
_SLOT_PREFIX = "bellmark-slot-"
_slot_numbers = itertools.count()


class Cgroup(ABC):
    """One for each grading slot, used by one run after another. Its counters only ever grow."""

    version: int

    def __init__(self, parents: list[Path], entrance: str) -> None:
        name = f"{_SLOT_PREFIX}{os.getpid()}-{next(_slot_numbers)}"
        self._folders = [parent / name for parent in parents]
        self.entrances: list[int] = []  # a process joins by writing "0" to each
        try:
            for folder in self._folders:
                _remove_abandoned(folder.parent)
                folder.mkdir(exist_ok=True)
                self.entrances.append(os.open(folder / entrance, os.O_WRONLY))
            self.oom_kills()
        except OSError:
            self.close()
            raise

    @abstractmethod
    def limit_memory(self, limit: int) -> None: ...

    @abstractmethod
    def cpu_seconds(self) -> float: ...

    @abstractmethod
    def oom_kills(self) -> int: ...

    def close(self) -> None:
        while self.entrances:
            os.close(self.entrances.pop())
        for folder in self._folders:
            with contextlib.suppress(OSError):
                folder.rmdir()


class _Version1(Cgroup):
    version = 1

    def __init__(self, memory: Path, cpu: Path) -> None:
        # Moving one thread through `tasks` does not wait for the lock that `cgroup.procs` takes.
        super().__init__([memory, cpu], "tasks")

    def limit_memory(self, limit: int) -> None:
        (self._folders[0] / "memory.limit_in_bytes").write_text(str(limit))
        (self._folders[0] / "memory.swappiness").write_text("0")

    def cpu_seconds(self) -> float:
        return int((self._folders[1] / "cpuacct.usage").read_text()) / 1e9

    def oom_kills(self) -> int:
        return _counter(self._folders[0] / "memory.oom_control", "oom_kill")


class _Version2(Cgroup):
    version = 2

    def __init__(self, own: Path) -> None:
        super().__init__([own.parent if own.name == _OUR_LEAF else _take_over(own)], "cgroup.procs")

    def limit_memory(self, limit: int) -> None:
        (self._folders[0] / "memory.max").write_text(str(limit))
        swap = self._folders[0] / "memory.swap.max"
        if swap.exists():
            swap.write_text("0")

    def cpu_seconds(self) -> float:
        return _counter(self._folders[0] / "cpu.stat", "usage_usec") / 1e6

    def oom_kills(self) -> int:
        return _counter(self._folders[0] / "memory.events", "oom_kill")


def open_cgroup() -> Cgroup | None:
    """None where this process may not make control groups."""
    with contextlib.suppress(OSError, KeyError):
        own = {}
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own |= {name: _MOUNT / name / path.lstrip("/") for name in controllers.split(",")}
        return _Version1(own["memory"], own["cpuacct"]) if "memory" in own else _Version2(own[""])
    return None


def _take_over(own: Path) -> Path:
    """A version 2 group cannot hold both processes and limited children, so its processes move to a leaf."""
    if not _is_delegated(own) or "memory" not in (own / "cgroup.controllers").read_text().split():
        raise PermissionError(own)
    (own / _OUR_LEAF).mkdir(exist_ok=True)
    for pid in (own / "cgroup.procs").read_text().split():
        with contextlib.suppress(ProcessLookupError):
            (own / _OUR_LEAF / "cgroup.procs").write_text(pid)
    (own / "cgroup.subtree_control").write_text("+memory")
    return own


def _is_delegated(own: Path) -> bool:
    """Ours to arrange: given by systemd's Delegate=yes, or a container's own. Never a login session's."""
    containers_own = own == _MOUNT and (own / "cgroup.type").exists()
    given_to_user = own.suffix == ".service" and own.stat().st_uid == os.geteuid() != 0
    return containers_own or given_to_user or bool({"user.delegate", "trusted.delegate"} & {*os.listxattr(own)})


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_SLOT_PREFIX}*"):
        owner = folder.name.removeprefix(_SLOT_PREFIX).partition("-")[0]
        if not Path("/proc", owner).exists():
            with contextlib.suppress(OSError):
                folder.rmdir()


def _counter(path: Path, name: str) -> int:
    return int(dict(line.split() for line in path.read_text().splitlines())[name])
