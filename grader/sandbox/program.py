"""What the sandbox is asked to run, under which limits, and how that ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

MEGABYTE = 1024 * 1024

WORK_FOLDER = "/submission"  # writable, and where the program starts
GUEST_FOLDER = "/guest"  # read-only
FROM_HOST_FD = 3
TO_HOST_FD = 4


@dataclass(frozen=True)
class Limits:
    """CPU time and memory are counted over every process of a run."""

    cpu_seconds: float = 30
    wall_seconds: float = 70  # time spent waiting for a free core does not count
    memory_bytes: int = 1024 * MEGABYTE
    processes: int = 32  # threads included
    output_bytes: int = 64 * MEGABYTE
    disk_bytes: int = 64 * MEGABYTE  # on top of the program's own files


class Limit(StrEnum):
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"


@dataclass(frozen=True)
class Command:
    """Execute a program that is installed under /usr."""

    argv: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PythonCall:
    """Call `main(request)` of a module in the guest folder, in a fork of a preloaded interpreter."""

    module: str
    request: Mapping[str, Any]
    preload: tuple[str, ...] = ()


@dataclass(frozen=True)
class Program:
    start: Command | PythonCall
    guest_folder: str  # on the host; the program sees it as GUEST_FOLDER
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path below WORK_FOLDER
    folders: tuple[str, ...] = ()  # empty ones, likewise


@dataclass(frozen=True)
class Exit:
    limit: Limit | None  # the limit that stopped the program, if one did
    code: int | None  # the exit status, or minus the number of the signal; None if we ended it
    cpu_seconds: float
    output: str  # the start and the end of what it printed
