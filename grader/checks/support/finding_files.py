"""Finding a submission's files by name, in any folder and any letter case."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from grader.checks.support.verdict import UnusableError, Verdict, failed
from grader.intake.submission import Submission
from grader.runtimes.base import EntryError
from grader.runtimes.entry import choose_entry


def matches(text: str, patterns: Iterable[str]) -> bool:
    """Patterns are the shell's. Unlike regular expressions, none can take for ever."""
    return any(fnmatchcase(text.lower(), pattern.lower()) for pattern in patterns)


def files_named(submission: Submission, patterns: Iterable[str]) -> list[str]:
    """A pattern with a slash is matched against the whole path, and any other against the name."""
    whole = [pattern for pattern in patterns if "/" in pattern]
    names = [pattern for pattern in patterns if "/" not in pattern]
    return [path for path in submission.files if matches(path, whole) or matches(PurePosixPath(path).name, names)]


def the_file(submission: Submission, name: str) -> str | None:
    """The one file of this name. Windows hides the suffix, so people add it twice."""
    suffix = PurePosixPath(name).suffix
    candidates = files_named(submission, (name, name + suffix, name + ".txt"))
    try:
        return choose_entry(submission, candidates, name, lambda path: 0) if candidates else None
    except EntryError as error:
        raise UnusableError(failed(str(error), error.hint, "two-files", cause=f"{name}: twice")) from None


def required_file(submission: Submission, name: str) -> bytes:
    path = the_file(submission, name)
    if path is None:
        others = files_named(submission, [f"{PurePosixPath(name).stem}.*"])
        hint = f"Save {others[0]} as CSV." if others else f"Add {name}, as the handout describes it."
        raise UnusableError(failed(f"{name} is missing.", hint, "missing-file", cause=f"{name}: missing"))
    return submission.files[path]


def unreadable_table(name: str, fault: object) -> Verdict:
    hint = "Lay it out as the handout shows."
    return failed(f"{name} cannot be read. {fault}", hint, "unreadable-table", cause=f"{name}: {fault}")


def why_not_found(submission: Submission, name: str) -> list[str]:
    try:
        required_file(submission, name)
    except UnusableError as unusable:
        return [unusable.verdict.message]
    return []
