"""Lays a submission out for Octave: rewritten M-files, generated helpers and the guest's request."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from grader.intake.submission import Submission
from grader.runtimes.base import Call, Script
from grader.runtimes.octave import names
from grader.runtimes.octave.gaps import possible_gaps
from grader.runtimes.octave.locate import find_function, read_outlines
from grader.runtimes.octave.outline import Function, Outline
from grader.runtimes.octave.rewrite import Context, Rewriter, makes_strings
from grader.runtimes.octave.sources import stem
from grader.runtimes.octave.syntax import has_syntax_error
from grader.runtimes.octave.tokens import Kind, quote
from grader.sandbox.program import WORK_FOLDER

GENERATED = ".bellmark"
_IDENTIFIER = re.compile(r"[A-Za-z]\w*", re.ASCII)
_IN_PACKAGE = re.compile(r"(^|/)[+@]")
_RAISERS = frozenset({"error", "assert", "narginchk", "validateattributes"})
_CALLS_BY_NAME = frozenset({"eval", "evalc", "feval", "str2func"})
_NEEDS_FRAME = frozenset({"persistent", "narginchk", "varargin", "varargout"})


def _inside(path: str) -> str:
    return str(PurePosixPath(WORK_FOLDER, path))


def _forwarder(name: str, callee: str, first_argument: str = "") -> str:
    call = f"[varargout{{1:nargout}}] = {callee}({first_argument}varargin{{:}});"
    return f"function varargout = {name}(varargin)\n{call}\nend\n"


class Workspace:
    def __init__(self, submission: Submission, entry: str, call: Call, lean: bool) -> None:
        self.entry, self.call, self.home = entry, call, PurePosixPath(entry).parent
        self.outlines = read_outlines(submission)
        self.files = {path: data for path, data in submission.files.items() if path not in self.outlines}
        self.sources: list[dict[str, Any]] = []  # which of the student's files each M-file comes from
        outlines = self.outlines.values()
        self.words = frozenset().union(*(outline.words for outline in outlines))
        self.stems = frozenset(map(stem, self.outlines))
        self.context = Context(
            functions=self.stems,
            script_variables=frozenset().union(*(outline.variables for outline in outlines)),
            uses_strings=any(makes_strings(outline, self.stems) for outline in outlines),
            maps=frozenset().union(*map(_maps, outlines)),
            moved={
                stem(path): f"bm0_{stem(path)}"
                for path, outline in self.outlines.items()
                if stem(path) in names.RESERVED and not outline.is_class and not _IN_PACKAGE.search(path)
            },
            lean=lean,
            has_environment=call.spaces is not None,
        )
        self.local_names = Counter(f.name for outline in outlines if outline.is_script for f in outline.functions)

        for number, (path, outline) in enumerate(self.outlines.items()):
            runnable = self._runnable(path)
            if outline.is_script and outline.functions:
                self._split(path, runnable, f"bm{number}_")
            else:
                self._add_source(runnable, path, Rewriter(outline, self.context, {}).text())
        self._add_graphics()
        self._add_other_spellings()
        script = call.target.script
        request = self._request() | (self._script_request(script) if script else self._function_request())
        setup = f"1;\nfunction request = bm_request()\nrequest = {self._literal(request)};\nend\n"
        self._generate("last/bm_setup", setup)

    def _literal(self, value: Any) -> str:
        """`value` as an Octave expression. A mapping becomes a struct, a list a cell row and a tuple a row."""
        if value is None:
            return "[]"
        if isinstance(value, str):
            return quote(value) if value.isprintable() else f"char({list(value.encode(errors='replace'))})"
        if isinstance(value, Mapping):
            return "struct(" + ", ".join(f"'{key}', {{{self._literal(item)}}}" for key, item in value.items()) + ")"
        if isinstance(value, list):
            return "{" + ", ".join(map(self._literal, value)) + "}"
        if isinstance(value, tuple):
            return str(list(value))
        array = np.asarray(value, dtype=np.float64)
        if array.ndim == 0:
            return repr(array.item())
        # Not as text: the time that Octave takes to parse a line grows with the square of its length.
        path = f"{GENERATED}/{len(self.files)}.array"
        self.files[path] = array.tobytes(order="F")
        return f"bm_take_array('{_inside(path)}', {list(array.shape if array.ndim > 1 else (array.size, 1))})"

    def _runnable(self, path: str) -> str:
        return str(PurePosixPath(path).parent / f"{self.context.moved.get(stem(path), stem(path))}.m")

    def _generate(self, name: str, text: str) -> None:
        self.files[f"{GENERATED}/{name}.m"] = text.encode(errors="replace")

    def _add_source(self, path: str, origin: str, text: str) -> None:
        self.files[path] = text.encode(errors="replace")
        outline = self.outlines[origin]
        variables = outline.variables.union(*(function.variables for function in outline.functions))
        self.sources.append(
            {
                "file": _inside(path),
                "origin": origin,
                "variables": sorted(variables),
                "malformed": has_syntax_error(outline),
                "raising_lines": tuple(_raising_lines(outline)),
            }
        )

    def _define(self, path: str, prefix: str, functions: list[Function]) -> tuple[Rewriter, list[bool], str]:
        """Writes `functions` to a file of definitions, under names that no other file uses.

        Gives the rewriter, which tokens were moved, and the statement that makes the definitions.
        """
        outline = self.outlines[path]
        rewriter = Rewriter(outline, self.context, {f.name: prefix + f.name for f in functions})
        moved = [False] * len(outline.tokens)
        for function in functions:
            span = range(function.start, min(function.stop + outline.functions_end, len(moved)))
            moved[span.start : span.stop] = [True] * len(span)
            if not outline.functions_end and function is not functions[0]:
                rewriter.out[function.start] = "end; function"
        closing = "end\n" if functions and not outline.functions_end else ""
        definitions = f"{GENERATED}/{prefix}definitions.m"
        self._add_source(definitions, path, "1; " + rewriter.text(moved) + closing)
        return rewriter, moved, f"bm_define('{_inside(definitions)}'); "

    def _split(self, path: str, runnable: str, prefix: str) -> None:
        """Octave knows a script's functions only once it has run past them, so they are defined first."""
        outline = self.outlines[path]
        rewriter, moved, define = self._define(path, prefix, outline.functions)
        self._add_source(runnable, path, define + rewriter.text([not token for token in moved]))
        if outline.words & _CALLS_BY_NAME:
            for name in (function.name for function in outline.functions):
                if _IDENTIFIER.fullmatch(name) and self.local_names[name] == 1:
                    self._generate(f"last/{name}", _forwarder(name, prefix + name))

    def _add_graphics(self) -> None:
        for name in self.words & names.GRAPHICS:
            self._generate(name, _forwarder(name, "bm_graphics", f"'{name}', "))

    def _add_other_spellings(self) -> None:
        """Lets `getstate` reach GetState.m. These come last on the path, so they hide nothing."""
        by_lower = {stem(path).lower(): path for path in self.outlines if _IDENTIFIER.fullmatch(stem(path))}
        for word in self.words - self.stems:
            if path := by_lower.get(word.lower()):
                is_script = self.outlines[path].is_script
                self._generate(f"last/{word}", f"{stem(path)};\n" if is_script else _forwarder(word, stem(path)))

    def _request(self) -> dict[str, Any]:
        def distance(folder: PurePosixPath) -> tuple[bool, int, str]:
            return not folder.is_relative_to(self.home), len(folder.parts), str(folder)

        def on_path(folder: PurePosixPath) -> PurePosixPath:
            special = (i for i, part in enumerate(folder.parts) if part[0] in "+@" or part == "private")
            return PurePosixPath(*folder.parts[: next(special, None)])

        folders = {on_path(PurePosixPath(path).parent) for path in self.outlines}
        all_folders = {PurePosixPath(path).parent for path in self.files if not path.startswith(GENERATED)}
        functions = [function for outline in self.outlines.values() for function in outline.all_functions]
        own = self.stems.union(self.context.script_variables, *({f.name, *f.variables} for f in functions))
        own = own.union(self.call.target.parameters)
        return {
            "seed": self.call.seed,
            "spaces": self.call.spaces,
            "record": self.call.record_drawings,
            "home": _inside(str(self.home)),
            "folders": [_inside(str(folder)) for folder in sorted(folders, key=distance)],
            "sources": self.sources,
            "matlab_functions": possible_gaps(self.outlines.values(), self.files, own),
            "hides_functions": not self.stems.isdisjoint(names.matlab_functions()),
            "entry": _inside(self.entry),
            "root": WORK_FOLDER,
            "file_folders": [_inside(str(folder)) for folder in sorted(all_folders, key=distance)],
            "inputs": [],
            "result_count": 0,
            "matrix": None,
            "define": "",
            "callee": "",
            "script": "",
            "output": "",
            "names": [],
            "provided": [],
            "fields": [],
            "data_files": [],
            "data_paths": [],
        }

    def _function_request(self, function: Function | None = None) -> dict[str, Any]:
        outline = self.outlines[self.entry]
        function = function or find_function(self.entry, outline, self.call.target.function)
        assert function, "`locate` chose the entry"
        inputs = list(self.call.arguments.values())
        if self.call.target.script:
            inputs = inputs[: len(function.parameters)]
        request = {"inputs": inputs, "result_count": min(1, len(function.outputs)), "script": ""}
        if not outline.is_script and function is outline.functions[0] and _IDENTIFIER.fullmatch(stem(self.entry)):
            return request | {"callee": stem(self._runnable(self.entry))}
        return request | {
            "callee": f"bm00_{function.name}",
            "define": self._define(self.entry, "bm00_", outline.functions)[2],
        }

    def _script_request(self, script: Script) -> dict[str, Any]:
        outline, argument = self.outlines[self.entry], self.call.target.parameters[0]
        known = [argument, *script.aliases]
        aliases = [name for name in script.aliases if name not in self.stems and not _sets_first(outline, name)]
        fields = {t.text for o in self.outlines.values() for t in o.tokens if t.kind is Kind.FIELD}
        data_files = {name.lower() for name in script.data_files}
        copies = [path for path in self.files if PurePosixPath(path).name.lower() in data_files]
        for path in copies:
            self.files[path] = b""  # keeps its folder; the guest writes the matrix into it
        request = {
            "script": _inside(self._runnable(self.entry)),
            "output": script.output,
            "matrix": self.call.arguments[argument],
            "names": known,
            "provided": [argument, *aliases],
            # `load` gives a struct of one field, unless the code asks for another by name.
            "fields": [] if "struct2cell" in self.words else [name for name in known if name in fields],
            "data_files": list(script.data_files),
            "data_paths": sorted({_inside(p) for p in [*copies, *(str(self.home / n) for n in script.data_files)]}),
        }
        function = find_function(self.entry, outline, self.call.target.function)
        if outline.is_script:
            is_main = stem(self.entry).lower() == stem(script.file).lower() or script.output in outline.variables
            if is_main or not function:
                return request
        elif outline.functions:
            main = outline.functions[0]
            if function in (None, main) or script.output in main.variables:
                function = main
                if not (main.has_nested or main.argument_blocks or _needs_frame(outline, main)):
                    return request | self._as_script(main, script, request["provided"])
        return request | self._function_request(function) if function else request

    def _as_script(self, main: Function, script: Script, provided: Any) -> dict[str, Any]:
        """Runs a function's body as a script, so that its result outlives an error further down."""
        outline = self.outlines[self.entry]
        rewriter, _, define = self._define(self.entry, "bm00_", outline.functions[1:])
        body = range(main.header.stop, main.stop)
        parameters = [outline.tokens[i].text for i in main.parameters if outline.tokens[i].kind is Kind.NAME]
        counts = {"nargin": str(min(1, len(main.parameters))), "nargout": str(len(main.outputs))}
        for index in body:
            if outline.tokens[index].kind is Kind.NAME:
                rewriter.out[index] = counts.get(rewriter.out[index], rewriter.out[index])
        path = str(self.home / "bm00_main.m")
        self._add_source(path, self.entry, define + rewriter.text([i in body for i in range(len(outline.tokens))]))
        given = [name for name in parameters if name in self.call.target.parameters] or parameters
        output = script.output if script.output in main.variables or not main.outputs else main.outputs[0]
        return {"script": _inside(path), "output": output, "provided": [*provided, *given[:1]]}


def _maps(outline: Outline) -> set[str]:
    tokens = outline.tokens
    return {tokens[i].text for i, equals in outline.assignments.items() if tokens[equals + 1].text == "containers"}


def _raising_lines(outline: Outline) -> list[int]:
    """Where the student's code raises an error on purpose."""
    tokens = outline.tokens
    raising = (s for s in outline.statements if any(tokens[i].text in _RAISERS for i in s))
    return sorted({tokens[i].line for statement in raising for i in statement})


def _needs_frame(outline: Outline, function: Function) -> bool:
    return any(token.text in _NEEDS_FRAME for token in outline.tokens[function.start : function.stop])


def _sets_first(outline: Outline, name: str) -> bool:
    """Whether the code's first use of `name` builds an array of its own, as in `reward(k) = r`."""
    tokens = outline.tokens
    for index, token in enumerate(tokens):
        if token.kind is Kind.NAME and token.text == name:
            if index not in outline.assignments or tokens[index + 1].text == "=":
                return False
            # `reward(reward == -1) = -Inf` and `reward(100, :) = 0` edit the matrix instead.
            after = tokens[index + 1]
            return after.text != "(" or all(t.text not in (",", name) for t in tokens[index + 2 : after.partner])
    return False
