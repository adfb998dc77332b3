"""The host's handle on one preloaded interpreter and the sandbox that it lives in."""

import pickle
import select
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import platformdirs

from grader.errors import GraderError
from grader.sandbox.mounts import covered_mounts, python_path
from grader.sandbox.namespaces import REMEDY, Namespaces, memory_file
from grader.sandbox.program import GUEST_FOLDER, WORK_FOLDER
from grader.sandbox.seccomp import seccomp_filter

ENVIRONMENT = {
    "PATH": "/usr/bin",
    "HOME": "/tmp",
    "USER": "student",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",  # or the order of a set would differ from run to run
    "MPLBACKEND": "Agg",
    # A process with several threads cannot be forked safely, and sums in one thread repeat exactly.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}

_BOOTSTRAP = """\
import sys
sys.path[:] = [{folder!r}, *{path!r}]
from launcher.serve import serve
del sys.path[0], sys.modules["launcher"]
serve{descriptors}
"""


class Interpreter:
    def __init__(self, guest_folder: str, preload: Sequence[str], *, has_cgroup: bool) -> None:
        with ExitStack() as stack:
            namespaces = Namespaces(guest_folder)
            stack.callback(namespaces.close)
            self.uid = namespaces.uid
            settings = {
                "uid": namespaces.uid,
                "preload": list(preload),
                "guest_source": guest_folder,
                "guest_folder": GUEST_FOLDER,
                "work_folder": WORK_FOLDER,
                "covered": covered_mounts(),
                "environment": ENVIRONMENT,
                "filter": seccomp_filter(has_cgroup=has_cgroup),
            }
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            stack.enter_context(self._control)
            with memory_file(b"") as complaints:
                with theirs:
                    self._process = _start(theirs.fileno(), settings, namespaces.pidfd, complaints.fileno())
                if not self._control.recv(16):
                    self._process.wait()
                    complaints.seek(0)
                    raise _failure(complaints.read().decode(errors="replace").strip())
            self._resources = stack.pop_all()

    def is_alive(self) -> bool:
        """It says nothing after "ready", so anything to read is its end."""
        return not has_input(self._control.fileno(), 0)

    def fork(self, sizes: tuple[int, int], descriptors: Sequence[int]) -> None:
        socket.send_fds(self._control, [b"%d %d" % sizes], descriptors)

    def close(self) -> None:
        """Returns when no process of any of its runs is left."""
        self._resources.close()
        self._process.wait()


def has_input(descriptor: int, milliseconds: float | None) -> bool:
    waiting = select.poll()
    waiting.register(descriptor, select.POLLIN)
    return bool(waiting.poll(milliseconds))


def _start(control: int, settings: dict[str, Any], pidfd: int, complaints: int) -> subprocess.Popen[bytes]:
    cache = platformdirs.user_cache_path("bellmark")
    with memory_file(pickle.dumps(settings)) as file:
        descriptors = control, file.fileno(), pidfd
        bootstrap = _BOOTSTRAP.format(folder=str(Path(__file__).parent), path=python_path(), descriptors=descriptors)
        return subprocess.Popen(
            [sys.executable, "-S", "-P", "-c", bootstrap],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            pass_fds=descriptors,
            # While it preloads it is on the host, where /tmp is anyone's.
            env={**ENVIRONMENT, "HOME": str(cache), "MPLCONFIGDIR": str(cache / "matplotlib")},
            cwd="/",
            # Not a session of its own: the scheduler switches between two sessions a quarter slower.
            process_group=0,
        )


def _failure(complaint: str) -> GraderError:
    cause = complaint.rpartition("\n")[2][-500:] or "it was killed"
    remedy = REMEDY if "setns" in cause else "Install Bellmark and its libraries again."
    return GraderError(f"Python could not start in the sandbox ({cause}).\n{remedy}")
