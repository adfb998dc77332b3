"""Finds the M-file, and the function in it, that a run calls."""

from functools import lru_cache

from grader.intake.submission import Submission
from grader.runtimes.base import EntryError, Script, Target
from grader.runtimes.entry import choose_entry
from grader.runtimes.octave.outline import Function, Outline
from grader.runtimes.octave.sources import read_sources, stem

_outline = lru_cache(maxsize=32)(Outline)


def read_outlines(submission: Submission) -> dict[str, Outline]:
    return {path: _outline(source) for path, source in read_sources(submission).items()}


def find_function(path: str, outline: Outline, name: str) -> Function | None:
    if outline.is_class:
        return None
    named = [function for function in outline.functions if function.name.lower() == name.lower()]
    if not outline.is_script and stem(path).lower() == name.lower():
        named.insert(0, outline.functions[0])  # MATLAB goes by the file's name
    return next((function for function in named if function.name == name), named[0] if named else None)


def locate(submission: Submission, target: Target) -> str:
    outlines = read_outlines(submission)
    if target.script and (entry := _locate_script(submission, outlines, target, target.script)):
        return entry
    name = target.function
    candidates = [path for path, outline in outlines.items() if find_function(path, outline, name)]
    if candidates:
        return choose_entry(
            submission, candidates, f"{name}()", lambda path: (stem(path).lower() == name.lower(), stem(path) == name)
        )
    if target.script:
        message = f"There is no {target.script.file}, and no script names {target.script.output}."
        hint = f"Add {target.script.file}, which reads {target.parameters[0]} and sets {target.script.output}."
    else:
        message = f"No M-file defines the function {name}."
        hint = f"Define {name}({', '.join(target.parameters)}) in {name}.m."
    read = set(map(stem, outlines))
    if unread := [path for path in submission.files if path.lower().endswith(".mlx") and stem(path) not in read]:
        hint += f" No code could be read from {unread[0]}: save it as a .m file."
    raise EntryError(message, hint)


def _locate_script(submission: Submission, outlines: dict[str, Outline], target: Target, script: Script) -> str | None:
    wanted = (script.output, target.parameters[0])

    def merit(path: str) -> tuple[bool, ...]:
        outline = outlines[path]
        return outline.is_script, script.output in outline.variables, *(word in outline.words for word in wanted)

    named = [path for path in outlines if stem(path).lower() == stem(script.file).lower()]
    if named:
        return choose_entry(submission, named, script.file, lambda path: merit(path)[2:])
    naming = [path for path, o in outlines.items() if not o.is_class and not o.words.isdisjoint(wanted)]
    # A file that another one calls is a helper, even if it sets the result.
    callers: dict[str, set[str]] = {stem(path): set() for path in naming}
    for path in naming:
        for word in outlines[path].words & callers.keys():
            callers[word].add(stem(path))
    candidates = [
        path
        for path in naming
        if callers[stem(path)] <= {stem(path)}
        and (outlines[path].is_script or len(outlines[path].functions[0].parameters) <= 1)
    ] or [path for path in naming if outlines[path].is_script]
    return choose_entry(submission, candidates, "The main script", merit) if candidates else None
