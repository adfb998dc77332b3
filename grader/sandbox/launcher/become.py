"""What a fork does to become a run's program. It gives up every right before it is told what to run.

On its status socket it says "prepared", waits for "go", and says "ready". Any other message is a fault.
"""

import importlib
import os
import pickle
import resource
import signal
import socket
import struct
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

from . import kernel

_BYTES_PER_FILE = 4096
_PLAIN = kernel.NO_SET_ID | kernel.NO_DEVICES
_FIRST_PRIVATE_FD = 5


class Fork:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._uid: int | None = settings["uid"]
        self._work_folder: str = settings["work_folder"]
        self._covered: list[str] = settings["covered"]
        self._filter = kernel.Filter(settings["filter"])
        # A socket object is slow to make in a fork, so this one is made now and given the status socket then.
        self._status, other_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        other_end.close()
        self._preloaded_bytes = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()

    def become_program(
        self, init_pidfd: int, sizes: bytes, status: int, order_fd: int, *pipes_and_cgroups: int
    ) -> NoReturn:
        from_host, to_host, output, *cgroups = pipes_and_cgroups
        try:
            for cgroup in cgroups:
                os.write(cgroup, b"0")
            os.setpgid(0, 0)  # or a signal to its own group would reach the interpreter
            kernel.join(init_pidfd, kernel.MOUNTS | kernel.IPC)
            self._mount(*map(int, sizes.split()))
            kernel.drop_rights(self._uid)
            os.chdir(self._work_folder)
            os.dup2(status, self._status.fileno())
            handles = struct.pack("3i", init_pidfd, os.pidfd_open(os.getpid()), os.open("/proc", os.O_RDONLY))
            self._status.sendmsg([b"prepared"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, handles)])
            self._filter.install()
            if os.read(status, 2) != b"go":
                os._exit(0)
            order: dict[str, Any] = pickle.loads(os.pread(order_fd, os.fstat(order_fd).st_size, 0))
            _write_files(order.pop("files"), order["folders"])
            nothing = os.open(os.devnull, os.O_RDONLY)
            # What was preloaded is not the program's to pay for.
            order["limits"]["RLIMIT_DATA"] += 0 if order["argv"] else self._preloaded_bytes
            _set_limits(order["limits"])
            os.write(status, b"ready")
        except BaseException as error:
            try:
                os.write(status, ascii(error).encode())
            finally:
                os._exit(1)
        _run(order, (nothing, output, output, from_host, to_host))

    def _mount(self, work_bytes: int, tmp_bytes: int) -> None:
        covered = {path: os.open(path, os.O_PATH) for path in self._covered}
        # A writable /proc would be one step nearer to process 1, which keeps its rights.
        kernel.mount("proc", "/proc", "proc", _PLAIN | kernel.NO_PROGRAMS | kernel.READ_ONLY)
        for folder, size in ((self._work_folder, work_bytes), ("/tmp", tmp_bytes)):
            kernel.mount("tmpfs", folder, "tmpfs", _PLAIN, f"size={size},nr_inodes={size // _BYTES_PER_FILE}")
        for path, descriptor in covered.items():
            Path(path).mkdir(parents=True)
            kernel.mount(f"/proc/self/fd/{descriptor}", path, "", kernel.BIND)


def _write_files(files: dict[str, bytes], folders: list[str]) -> None:
    for folder in folders:
        os.mkdir(folder)  # noqa: PTH102 - every page that a fork touches is copied, and pathlib touches many
    for path, content in files.items():
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(content)


def _set_limits(limits: dict[str, int]) -> None:
    for name, wanted in limits.items():
        kind = getattr(resource, name)
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def _run(order: dict[str, Any], descriptors: tuple[int, ...]) -> NoReturn:
    try:
        # The interpreter's own descriptors took the first places, so none of these is overwritten early.
        for place, descriptor in enumerate(descriptors):
            os.dup2(descriptor, place)
        os.closerange(_FIRST_PRIVATE_FD, 1024)
        if order["argv"]:
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            os.execve(order["argv"][0], order["argv"], order["environment"])
        name = order["module"]
        (sys.modules.get(name) or importlib.import_module(name)).main(order["request"])
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
