"""Other kinds of host, made from this one."""

import os
import shutil
import sys
from pathlib import Path

import reference

CHECKOUT = Path(reference.__file__).parents[1]
NOBODY = 65534


def as_ordinary_user(*reachable):
    """The start of a command line. For root it opens the way to this installation, in a private view."""
    if os.geteuid() != 0:
        return []
    needed = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, CHECKOUT, *reachable)})
    command, opened = [shutil.which("bwrap"), "--dev-bind", "/", "/"], set()
    for path in needed:
        if closed := [folder for folder in path.parents if not folder.stat().st_mode & 0o001]:
            if closed[-1] not in opened:
                opened.add(closed[-1])
                command += ["--tmpfs", str(closed[-1])]
            command += ["--perms", "0755", "--dir", str(path.parent), "--bind", str(path), str(path)]
    return [*command, shutil.which("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def home_in(folder):
    """Variables for a process whose home is there, whoever it runs as."""
    folder.chmod(0o777)
    return {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
