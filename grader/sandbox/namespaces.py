"""The namespaces that bubblewrap builds for an interpreter. Each of its runs starts from a copy of them."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from functools import cache
from pathlib import Path
from typing import BinaryIO

from grader.errors import GraderError
from grader.sandbox.mounts import mount_arguments
from grader.sandbox.seccomp import seccomp_filter

# Far above the ids of people and of containers. Adding a process id gives each interpreter a user of its own.
_FIRST_SANDBOX_UID = 1_900_000_000

REMEDY = """\
Where user namespaces are off: sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1
On Ubuntu 24.04 and later, allow bubblewrap to make user namespaces with an AppArmor profile.
In a container, run as an ordinary user, with unmasked system paths and relaxed seccomp and AppArmor.
docs/sandbox.md gives the steps."""


@cache
def is_host_root() -> bool:
    """True for the machine's own root, and false for the root of a container's user namespace."""
    return os.geteuid() == 0 and Path("/proc/self/uid_map").read_text().split() == ["0", "0", "4294967295"]


@cache
def _bubblewrap() -> str:
    path = shutil.which("bwrap")
    if path is None:
        raise GraderError("bubblewrap is missing.\nInstall it: sudo apt-get install bubblewrap")
    return path


def memory_file(content: bytes) -> BinaryIO:
    """A file with no name that holds `content`, to hand to another process."""
    file = os.fdopen(os.memfd_create("bellmark"), "w+b")
    file.write(content)
    file.seek(0)
    return file


class Namespaces:
    """Process 1 is `cat`. It ends when the host does, however that happens, and takes all that is inside along."""

    def __init__(self, guest_folder: str) -> None:
        # Root builds the mounts with its own rights, and the program then becomes another user.
        identity = [] if is_host_root() else ["--unshare-user", "--uid", "1000", "--gid", "1000"]
        status_read, status_write = os.pipe()
        with os.fdopen(status_read, "rb") as status:
            with os.fdopen(status_write, "wb"), memory_file(seccomp_filter(has_cgroup=True)) as rules:
                self._bubblewrap = subprocess.Popen(
                    [
                        _bubblewrap(),
                        *identity,
                        *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
                        *("--unshare-cgroup", "--hostname", "sandbox", "--cap-drop", "ALL"),
                        *("--as-pid-1", "--die-with-parent", "--new-session"),
                        *("--seccomp", str(rules.fileno()), "--info-fd", str(status_write)),
                        *mount_arguments(guest_folder),
                        "/usr/bin/cat",
                    ],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    bufsize=0,
                    pass_fds=(status_write, rules.fileno()),
                    env={},  # --clearenv would leave ours readable in /proc/1/environ
                    start_new_session=True,
                )
            self._wait_until_built()
            pid: int = json.load(status)["child-pid"]
        self.pidfd = os.pidfd_open(pid)
        self.uid = _FIRST_SANDBOX_UID + pid if is_host_root() else None

    def _wait_until_built(self) -> None:
        """`cat` can echo only once bubblewrap has finished the mounts."""
        assert self._bubblewrap.stdin and self._bubblewrap.stdout
        with contextlib.suppress(BrokenPipeError):
            self._bubblewrap.stdin.write(b"?")
        if not self._bubblewrap.stdout.read(1):
            complaint = self._bubblewrap.communicate()[1].decode(errors="replace").strip()
            raise GraderError(f"bubblewrap cannot build a sandbox here ({complaint}).\n{REMEDY}")

    def close(self) -> None:
        """Returns when no process is left inside."""
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.pidfd, signal.SIGKILL)
        with self._bubblewrap:
            os.close(self.pidfd)
