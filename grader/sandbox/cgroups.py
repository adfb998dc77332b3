"""Control groups, where the host offers them: the kernel then counts memory and CPU time exactly."""

import contextlib
import itertools
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

_MOUNT = Path("/sys/fs/cgroup")
_OUR_LEAF = "bellmark-host"
_SLOT_PREFIX = "bellmark-slot-"
_numbers = itertools.count()


class Cgroup(ABC):
    """Used by one run after another. Its counters only ever grow."""

    version: int
    _entrance: str

    def __init__(self, parents: list[Path]) -> None:
        name = f"{_SLOT_PREFIX}{os.getpid()}-{next(_numbers)}"
        self._folders = [parent / name for parent in parents]
        self._limit = 0
        self._opened: dict[str, int] = {}
        self.entrances: list[int] = []  # a process joins by writing "0" to each
        try:
            for folder in self._folders:
                folder.mkdir(exist_ok=True)
                self.entrances.append(os.open(folder / self._entrance, os.O_WRONLY))
            self.memory_events()
        except (OSError, KeyError):
            self.close()
            raise

    def limit_memory(self, limit: int) -> None:
        if limit != self._limit:
            self._write_limit(limit)
            self._limit = limit

    @abstractmethod
    def _write_limit(self, limit: int) -> None: ...

    @abstractmethod
    def cpu_seconds(self) -> float: ...

    @abstractmethod
    def memory_events(self) -> tuple[int, int]:
        """How many processes were killed for want of memory, and how often the group met its own limit."""

    def _read(self, name: str, folder: int = 0) -> bytes:
        if name not in self._opened:
            self._opened[name] = os.open(self._folders[folder] / name, os.O_RDONLY)
        return os.pread(self._opened[name], 4096, 0)

    def _counter(self, name: str, key: bytes) -> int:
        return int(dict(line.split() for line in self._read(name).splitlines())[key])

    def close(self) -> None:
        for descriptor in (*self.entrances, *self._opened.values()):
            os.close(descriptor)
        for folder in self._folders:
            with contextlib.suppress(OSError):
                folder.rmdir()


class _Version1(Cgroup):
    version = 1
    _entrance = "tasks"  # moving one thread does not wait for the lock that `cgroup.procs` takes

    def _write_limit(self, limit: int) -> None:
        (self._folders[0] / "memory.limit_in_bytes").write_text(str(limit))
        (self._folders[0] / "memory.swappiness").write_text("0")

    def cpu_seconds(self) -> float:
        return int(self._read("cpuacct.usage", folder=1)) / 1e9

    def memory_events(self) -> tuple[int, int]:
        return self._counter("memory.oom_control", b"oom_kill"), int(self._read("memory.failcnt"))


class _Version2(Cgroup):
    version = 2
    _entrance = "cgroup.procs"

    def _write_limit(self, limit: int) -> None:
        (self._folders[0] / "memory.max").write_text(str(limit))
        swap = self._folders[0] / "memory.swap.max"
        if swap.exists():
            swap.write_text("0")

    def cpu_seconds(self) -> float:
        return self._counter("cpu.stat", b"usage_usec") / 1e6

    def memory_events(self) -> tuple[int, int]:
        return self._counter("memory.events", b"oom_kill"), self._counter("memory.events", b"max")


class Cgroups:
    """A slot's groups: one for the run under way, and one for each that has been made ahead."""

    def __init__(self, kind: type[Cgroup], parents: list[Path]) -> None:
        self._kind, self._parents = kind, parents
        self.version = kind.version
        for parent in parents:
            _remove_abandoned(parent)
        self._all = [kind(parents)]
        self._free = self._all.copy()

    @classmethod
    def open(cls) -> Self | None:
        """None where this process may not make control groups."""
        with contextlib.suppress(OSError, KeyError):
            own: dict[str, Path] = {}
            for line in Path("/proc/self/cgroup").read_text().splitlines():
                _, controllers, path = line.split(":", 2)
                own |= {name: _MOUNT / name / path.lstrip("/") for name in controllers.split(",")}
            if "memory" in own:
                return cls(_Version1, [own["memory"], own["cpuacct"]])
            return cls(_Version2, [own[""].parent if own[""].name == _OUR_LEAF else _take_over(own[""])])
        return None

    def take(self) -> Cgroup:
        if self._free:
            return self._free.pop()
        self._all.append(self._kind(self._parents))
        return self._all[-1]

    def give_back(self, cgroup: Cgroup) -> None:
        self._free.append(cgroup)

    def close(self) -> None:
        while self._all:
            self._all.pop().close()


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
