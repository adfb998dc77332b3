"""The host's handle on one preloaded interpreter."""

import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from grader.errors import GraderError
from grader.sandbox.mounts import python_path
from grader.sandbox.namespaces import memory_file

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
serve({control}, {guest_folder!r}, {preload!r})
"""


class Interpreter:
    def __init__(self, guest_folder: str, preload: Sequence[str]) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        bootstrap = _BOOTSTRAP.format(
            folder=str(Path(__file__).parent),
            path=python_path(),
            control=theirs.fileno(),
            guest_folder=guest_folder,
            preload=list(preload),
        )
        cache = platformdirs.user_cache_path("bellmark")
        with theirs, memory_file(b"") as complaints:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", bootstrap],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                pass_fds=(theirs.fileno(),),
                # While it preloads it is on the host, where /tmp is anyone's.
                env={**ENVIRONMENT, "HOME": str(cache), "MPLCONFIGDIR": str(cache / "matplotlib")},
                cwd="/",
                start_new_session=True,
            )
            theirs.close()
            if not self._control.recv(16):
                self.close()
                complaints.seek(0)
                complaint = complaints.read().decode(errors="replace").strip()[-500:]
                raise GraderError(f"Python could not preload {', '.join(preload)}: {complaint}")

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def launch(self, descriptors: Sequence[int], *, user_namespace: bool) -> None:
        socket.send_fds(self._control, [b"user" if user_namespace else b"root"], descriptors)

    def close(self) -> None:
        self._control.close()
        self._process.kill()
        self._process.wait()
