"""What a program can see of the host: the system's programs and Python's libraries, all read-only."""

import sys
import sysconfig
from functools import cache
from pathlib import Path

from grader.sandbox.program import GUEST_FOLDER, WORK_FOLDER

_SYSTEM = (
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
)
# /dev/zero is left out: mapping it gives shared memory that no limit counts without cgroups.
_DEVICES = ("/dev/null", "/dev/random", "/dev/urandom")
_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/dev/shm": "/tmp",
}
_OWN_FOLDERS = ("grader", "reference", "worker", "specs")


@cache
def python_path() -> tuple[str, ...]:
    """The guest's `sys.path`: the standard library and installed packages, never a checkout."""
    standard = Path(sysconfig.get_path("stdlib"))
    installed = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    return tuple(str(path) for path in (standard, standard / "lib-dynload", *installed) if path.is_dir())


@cache
def _bound() -> tuple[Path, ...]:
    bound: list[Path] = []
    # The whole `lib` folder, because conda and pyenv keep the extension modules' libraries there.
    for path in map(Path, (*_SYSTEM, f"{sys.base_prefix}/lib", *python_path())):
        if path.exists() and not any(path.is_relative_to(folder) for folder in bound):
            bound.append(path)
    return tuple(bound)


def covered_mounts() -> list[str]:
    """Those that a run's own folders would hide, and that it mounts again: an installation under /tmp, say."""
    return [str(path) for path in _bound() if path.is_relative_to("/tmp") or path.is_relative_to(WORK_FOLDER)]


def own_code() -> list[Path]:
    """Bellmark's folders, in this installation and in any other that the interpreter can reach."""
    base_packages = sysconfig.get_path("purelib", vars={"base": sys.base_prefix})
    roots = {Path(root).resolve() for root in (str(Path(__file__).parents[2]), base_packages, *python_path())}
    installations = [root for root in roots if (root / "grader" / "sandbox").is_dir()]
    return sorted(root / name for root in installations for name in _OWN_FOLDERS if (root / name).is_dir())


def mount_arguments(guest_folder: str) -> list[str]:
    """bubblewrap's arguments for the file system that all runs start from. None of it can be written."""
    arguments = ["--dir", WORK_FOLDER, "--dir", "/tmp"]
    for path in _bound():
        if path.is_symlink() and path.parent == Path("/"):
            arguments += ["--symlink", str(path.readlink()), str(path)]
        else:
            # Left to itself, bubblewrap makes a mount point's parents private to whoever started it.
            arguments += ["--perms", "0755", "--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    hidden = {
        str(folder / path.relative_to(folder.resolve()))
        for path in own_code()
        for folder in _bound()
        if path.is_relative_to(folder.resolve()) and not (folder.is_symlink() and folder.parent == Path("/"))
    }
    for inside in sorted(hidden):
        arguments += ["--tmpfs", inside, "--remount-ro", inside]
    arguments += ["--ro-bind", guest_folder, GUEST_FOLDER, "--dir", "/dev"]
    for device in _DEVICES:
        arguments += ["--dev-bind", device, device]
    for link, target in _LINKS.items():
        arguments += ["--symlink", target, link]
    return [*arguments, "--proc", "/proc", "--remount-ro", "/proc", "--remount-ro", "/"]
