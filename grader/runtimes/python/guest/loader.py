"""Loading code as students write it: only what the graded function needs is run, and no training."""

import __future__

import ast
import contextlib
import os
import re
import sys
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from . import stand_ins
from .failures import ContractError
from .parsing import notebooks_run, parse, unindented, written_file
from .slicing import Statement, names_taken_from_modules, needed_for, statements_of

_PACKAGE = "_submission"  # the parent that relative imports resolve against


class _TrainingStopped(BaseException):
    """Not an Exception, so that the student's own handlers let it through."""


class _EnclosingFolder:
    """The last import hook. A zip's only folder is not unpacked as one, but its files may import through its name."""

    def __init__(self, root: str) -> None:
        self._root = Path(root)

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if path is not None:
            return None
        through = re.compile(rf"^\s*(?:from|import) {name}(?:\.| import )(\w+)".encode(), re.MULTILINE)
        wanted = {found.decode() for file in self._root.rglob("*.py") for found in through.findall(file.read_bytes())}
        if not wanted & {own.stem for own in self._root.iterdir() if own.suffix in ("", ".py")}:
            return None
        spec = ModuleSpec(name, None)
        spec.submodule_search_locations = [str(self._root)]
        return spec


class Loader:
    """Loads the entry file, and, as an import hook, each module of the student's that it imports."""

    def __init__(self, root: str, graded_functions: Iterable[str], cells: Mapping[str, Sequence[str]]) -> None:
        """`cells` are those of the entry file and of each notebook."""
        self.root = root
        self._unread = {Path(root, path): own for path, own in cells.items()}
        self._graded_functions = set(graded_functions)
        self._failures: dict[str, BaseException] = {}  # by the name that was left unset
        self._entry_statements: list[Statement] = []
        self._taken: dict[Path, set[str]] = {}

    def load(self, entry: str, name: str, also: Sequence[str] = ()) -> Callable[..., Any]:
        """The names in `also` are set too, if the entry file has them."""
        path = Path(self.root, entry)
        os.chdir(path.parent)
        sys.path[:0] = [str(folder) for folder in path.parents if folder.is_relative_to(self.root)]
        stand_ins.install()
        sys.meta_path[:] = [self, *sys.meta_path, _EnclosingFolder(self.root)]
        # At home, a file such as statistics.py is found first. Here the library's module may be loaded already.
        for own in path.parent.glob("*.py"):
            if own.stem in sys.stdlib_module_names and own != path:
                sys.modules.pop(own.stem, None)
        sys.modules[_PACKAGE] = types.ModuleType(_PACKAGE)
        sys.modules[_PACKAGE].__path__ = [self.root]
        module = types.ModuleType(path.stem)
        module.__file__, module.__package__ = str(path), ".".join((_PACKAGE, *Path(entry).parts[:-1]))
        sys.modules.setdefault(path.stem, module)

        if path.suffix.lower() == ".ipynb":
            self._entry_statements = self._read_notebook(path)
            vars(module)["display"] = print
        else:
            self._entry_statements = list(statements_of(parse(self._unread.pop(path)[0], str(path)), str(path)))
        self._execute(needed_for([name, *also], self._entry_statements), module)
        function = vars(module).get(name)
        if not callable(function):
            raise self._failures.get(name) or ContractError(f"{name}() is not defined at the top level of {entry}.")
        return function  # type: ignore[no-any-return]

    def root_cause(self, error: BaseException) -> BaseException:
        """For a name that is missing because the statement that sets it failed, that statement's error."""
        if isinstance(error, NameError | AttributeError | ImportError):
            missing = getattr(error, "name_from", None) or error.name
            if isinstance(error, ImportError) and "cannot import name" in str(error):
                missing = str(error).split("'")[1]
            if missing in self._failures:
                return self._failures[missing]
            if isinstance(error, NameError) and "*" in self._failures:
                return self._failures["*"]
        return error

    def _read_notebook(self, path: Path) -> list[Statement]:
        statements: list[Statement] = []
        for number, cell in enumerate(self._unread.pop(path, ()), 1):
            for other in notebooks_run(cell):
                statements += self._read_notebook(Path(other).resolve())
            if written := written_file(cell):
                with contextlib.suppress(OSError):
                    Path(written[0]).write_text(written[1])
            filename = f"{path}, cell {number}"
            try:
                statements += statements_of(parse(unindented(cell), filename), filename)
            except SyntaxError as error:
                # As in Jupyter, the other cells still run. This one is to blame for what it would have defined.
                for line in cell.splitlines():
                    words = line.replace("(", " ").replace(":", " ").replace("=", " = ").split()
                    if len(words) > 1 and not line[0].isspace():
                        self._failures[words[0] if words[1] == "=" else words[1]] = error
        return statements

    def _execute(self, statements: list[Statement], module: types.ModuleType) -> None:
        """A statement that fails matters only if the function then misses what it should have set."""
        outer_watch = sys.getprofile()
        for statement in statements:
            before = {name: vars(module).get(name) for name in statement.names.binds & self._graded_functions}
            code = ast.Module([statement.node], [])
            # Annotations are never evaluated, so a type that is imported only for them cannot be missed.
            flags = __future__.annotations.compiler_flag
            try:
                compiled = compile(code, statement.filename, "exec", flags, dont_inherit=True)
                sys.setprofile(None if statement.is_import or statement.may_train else self._stop_training)
                exec(compiled, vars(module))
            except _TrainingStopped:
                pass
            except (Exception, SystemExit) as error:
                self._failures |= dict.fromkeys(statement.names.binds, self.root_cause(error))
            finally:
                sys.setprofile(outer_watch)
            # A script that is done with a function may use its name again, as in `sarsa = np.mean(runs)`.
            for name, earlier in before.items():
                if _is_function(earlier) and not _is_function(vars(module).get(name)):
                    vars(module)[name] = earlier

    def _stop_training(self, frame: types.FrameType, event: str, _: object) -> None:
        if event == "call":
            code = frame.f_code
            is_graded = code.co_name in self._graded_functions and code.co_filename.startswith(self.root)
            if is_graded or (code.co_name == "step" and code.co_varnames[:1] == ("self",)):
                raise _TrainingStopped

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or not (spec.origin or "").startswith(self.root + "/") or not str(spec.origin).endswith(".py"):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """The default module will do."""

    def exec_module(self, module: types.ModuleType) -> None:
        path = Path(str(module.__file__))
        statements = [statement for statement in _read(path) if not statement.in_main_block]
        wanted = self._taken_by_others(path)
        wanted.update(*(statement.names.binds for statement in statements if statement.is_constant))
        self._execute(needed_for(wanted, statements), module)
        if "__all__" in vars(module):  # `import *` fails on a name in it that was left out
            left_out = {name for statement in statements for name in statement.names.binds} - set(vars(module))
            vars(module)["__all__"] = [name for name in module.__all__ if name not in left_out]

    def _taken_by_others(self, own: Path) -> set[str]:
        if not self._taken:
            self._taken[Path()] = names_taken_from_modules(self._entry_statements)
            for path in Path(self.root).rglob("*.py"):
                with contextlib.suppress(SyntaxError, ValueError):
                    self._taken[path] = names_taken_from_modules(_read(path))
        return set().union(*(names for path, names in self._taken.items() if path != own))


def _is_function(value: object) -> bool:
    """A network can be called too."""
    return callable(value) and not hasattr(value, "forward")


def _read(path: Path) -> list[Statement]:
    return list(statements_of(parse(path.read_text("utf-8-sig", "replace"), str(path)), str(path)))
