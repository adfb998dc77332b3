"""The rule on what a student's own code may import. It is a course's rule, and no part of the sandbox's walls."""

import builtins
import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder
from typing import Any

from . import stand_ins
from .failures import RefusedImportError

_ALSO_PROVIDES = {"matplotlib": ("mpl_toolkits", "pylab")}


def restrict(root: str, packages: Sequence[str]) -> None:
    """What an allowed package imports in its turn is its own affair."""
    allowed = {*packages, *sys.stdlib_module_names, *stand_ins.NAMES, "__main__"}
    allowed.update(name for package in packages for name in _ALSO_PROVIDES.get(package, ()))
    usual_import, usual_import_module = builtins.__import__, importlib.import_module

    def admit(name: str) -> None:
        top = name.partition(".")[0]
        if not top or top in allowed or not sys._getframe(2).f_code.co_filename.startswith(root + "/"):
            return
        own_folders = [folder for folder in map(os.path.abspath, sys.path) if f"{folder}/".startswith(root + "/")]
        if PathFinder.find_spec(top, own_folders) is None:
            raise RefusedImportError(
                f"{top} is neither one of your files nor a package that this assignment allows.", name=top
            )

    def checked_import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        # Compiled code imports from within its caller's frame, and is known by the list that it passes.
        if level == 0 and not isinstance(fromlist, list):
            admit(name)
        return usual_import(name, globals, locals, fromlist, level)

    def checked_import_module(name: str, package: str | None = None) -> Any:
        admit(name)
        return usual_import_module(name, package)

    builtins.__import__, importlib.import_module = checked_import, checked_import_module
