"""The host side of the Python runtime."""

import hashlib
import importlib.metadata
import importlib.util
import platform
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

from grader.intake.submission import Submission
from grader.runtimes.base import Call, EntryError, Language, Target
from grader.runtimes.entry import choose_entry
from grader.runtimes.mat_files import mat_file
from grader.runtimes.python.sources import MOST_CHARACTERS, SUFFIXES, is_notebook, searched_cells, source_paths
from grader.sandbox.program import Program, PythonCall

GUEST = Path(__file__).parent / "guest"

_ALWAYS_PRELOADED = ("numpy.random", ".main", ".baseline", ".drivers.plain", ".drivers.several")
_USUAL_STEM = "solution"
_LIBRARIES = ("numpy", "scipy", "gymnasium", "matplotlib", "pypdf", "torch")
_DEFINITION = re.compile(r"^(?:def|class) .*\n(?:[ \t#)].*\n|\n)*+", re.MULTILINE)
_SLOW_TO_IMPORT = ("scipy.special", "scipy.stats", "scipy.sparse", "tqdm")
_IMPORT = re.compile(r"^[ \t]{0,40}(?:from|import) .*", re.MULTILINE)
_WORD = re.compile(r"\w+")
_PLOTTING = re.compile(r"\b(?:plt|pyplot|matplotlib|pylab)\b")
_IMPORTS_TORCH = re.compile(
    r"(?:^|[;:])[ \t]*(?:from torch\b|import (?:[\w.]+(?: as \w+)?, ?){0,9}torch\b)", re.MULTILINE
)


class PythonRuntime:
    language: ClassVar[Language] = "python"
    suffixes: ClassVar[tuple[str, ...]] = SUFFIXES
    emulated: ClassVar[bool] = False

    def version(self) -> str:
        return _version()

    def locate(self, submission: Submission, target: Target, others: Sequence[Target] = ()) -> str:
        code = _code(submission)
        name = target.function
        candidates = [
            path
            for path, text in code.items()
            if _defines(text, name) or _assigns(text, name) or (_is_usual(path) and _imports(text, name))
        ]
        if not candidates:
            raise _not_found(submission, target)
        # Before all else: the real work may have a name such as "Copy of homework (1).ipynb".
        candidates = [path for path in candidates if not _is_stub(code[path], name)] or candidates

        def merit(path: str) -> tuple[object, ...]:
            text = code[path]
            n_others = sum(_defines(text, other.function) for other in others)
            return _is_usual(path), _defines(text, name), n_others, not is_notebook(path)

        return choose_entry(submission, candidates, f"{name}()", merit)

    def program(self, submission: Submission, entry: str, call: Call) -> Program:
        request = {
            "entry": entry,
            "cells": {
                path: own for path, own in searched_cells(submission).items() if path == entry or is_notebook(path)
            },
            "function": call.target.function,
            "graded_functions": (call.target.function, *call.graded_functions),
            "arguments": dict(call.arguments),
            "seed": call.seed,
            "spaces": call.spaces,
            "record_drawings": call.record_drawings,
            "packages": call.packages,
            "driver": call.driver,
            "options": dict(call.driver_options),
        }
        preload = {*_ALWAYS_PRELOADED, *_heavy_libraries(submission)}
        if ".torch_support" not in preload:  # which has all of these, so that one such interpreter is enough
            preload |= {f".drivers.{call.driver}", *[".environment"] * bool(call.spaces)}
        files = {**submission.files, **_data_left_out(submission, entry, call)}
        start = PythonCall("main", request, tuple(preload))
        return Program(start, str(GUEST), files, submission.empty_folders)

    def baseline(self) -> Program:
        return Program(PythonCall("baseline", {}, _ALWAYS_PRELOADED), str(GUEST))


def tool(module: str, request: Mapping[str, Any]) -> Program:
    """A guest module of our own, such as one that reads an untrusted file."""
    return Program(PythonCall(module, request), str(GUEST))


def uses_torch(submission: Submission) -> bool:
    return any(_IMPORTS_TORCH.search(text) for text in _code(submission).values())


@cache
def missing_packages(packages: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in packages if importlib.util.find_spec(name) is None)


def has_torch() -> bool:
    return not missing_packages(("torch",))


@cache
def _version() -> str:
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(GUEST.rglob("*.py"))))
    for library in _LIBRARIES:
        if library != "torch" or has_torch():
            digest.update(importlib.metadata.version(library).encode())
    return f"python {platform.python_version()} {digest.hexdigest()[:16]}"


def _code(submission: Submission) -> dict[str, str]:
    return {path: "\n".join(cells) + "\n" for path, cells in searched_cells(submission).items()}


def _data_left_out(submission: Submission, entry: str, call: Call) -> dict[str, bytes]:
    """Students do not hand the course's own files back, though their code may load one to learn its shape."""
    script, texts = call.target.script, _code(submission).values()
    if script is None:
        return {}
    present = {part for path in (*submission.files, *submission.empty_folders) for part in PurePosixPath(path).parts}
    missing = [name for name in script.data_files if name not in present and any(name in text for text in texts)]
    ((argument, matrix),) = call.arguments.items()
    variables = dict.fromkeys((argument, *script.aliases), matrix)
    return {str(PurePosixPath(entry).parent / PurePosixPath(name).name): mat_file(**variables) for name in missing}


def _heavy_libraries(submission: Submission) -> list[str]:
    """Worth a preloaded interpreter of their own. Plots at the top level are never run, so need none."""
    texts = _code(submission).values()
    definitions = "".join(body for text in texts for body in _DEFINITION.findall(text))
    plots = bool(_PLOTTING.search(definitions))
    used = set(_WORD.findall(definitions)) - {"from", "import", "as"}
    imports = [words for text in texts for line in _IMPORT.findall(text) if (words := set(_WORD.findall(line))) & used]
    slow = [name for name in _SLOW_TO_IMPORT if any(words.issuperset(name.split(".")) for words in imports)]
    return slow + ["matplotlib.pyplot"] * plots + [".torch_support"] * (has_torch() and uses_torch(submission))


def _is_usual(path: str) -> bool:
    return PurePosixPath(path).stem.lower() == _USUAL_STEM


def _defines(text: str, name: str) -> bool:
    return bool(
        re.search(rf"^[ \t]*def[ \t]+{name}(?:\[.{{1,200}}?\])?[ \t]*\((?!\s{{0,40}}self\b)", text, re.MULTILINE)
    )


def _assigns(text: str, name: str) -> bool:
    return bool(re.search(rf"^(?:\w+, ?){{0,5}}{name}(?:, ?\w+){{0,5}}[ \t]*=(?!=)", text, re.MULTILINE))


def _imports(text: str, name: str) -> bool:
    pattern = rf"^from [\w.]+ import (?:[\w, ]{{0,500}}|\([\w,\s]{{0,500}})\b{name}\b"
    return bool(re.search(pattern, text, re.MULTILINE))


def _is_stub(text: str, name: str) -> bool:
    """The starter's placeholder, left beside the file that holds the real work."""
    bodies = [body for body in _DEFINITION.findall(text) if body.startswith(f"def {name}(")]
    before, placeholder, _ = bodies[-1].partition("\n    raise NotImplementedError") if bodies else ("", "", "")
    return bool(placeholder) and "    return " not in before


def _not_found(submission: Submission, target: Target) -> EntryError:
    signature = f"def {target.function}({', '.join(target.parameters)})"
    searched = searched_cells(submission)
    for path in source_paths(submission):
        if path not in searched:
            return EntryError(
                f"{target.function}() was not found, and {path} is too large to search.",
                f"Keep your code under {MOST_CHARACTERS // 10**6} MB in all, and clear a notebook's long outputs.",
            )
        if not searched[path] and is_notebook(path):
            return EntryError(
                f"{target.function}() was not found, and {path} cannot be read as a notebook.",
                "Open it in Jupyter and save it again.",
            )
    plain = target.function.replace("_", "")
    for path, text in _code(submission).items():
        for found in re.findall(r"^[ \t]*def[ \t]+(\w+)", text, re.MULTILINE):
            if found.lower().replace("_", "") == plain:
                what = "a method" if found == target.function else f"{found}()"
                return EntryError(
                    f"{target.function}() was not found; {path} has {what} instead.",
                    f"Write it at the top level of the file, exactly as `{signature}`.",
                )
    return EntryError(
        f"No .py file or notebook defines {target.function}().", f"Add `{signature}` to {_USUAL_STEM}.py."
    )
