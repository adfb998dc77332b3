"""The files and functions that the handout asks for are there."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field, PositiveInt

from grader.checks.support.base import Check
from grader.checks.support.finding_files import files_named, matches, unreadable_table
from grader.checks.support.verdict import Verdict, failed, missing_entry, passed
from grader.declaration import Declaration, FieldError, Words, likely_meant
from grader.intake.submission import Submission
from grader.intake.tables import TableError, read_matrix
from grader.runs.base import RunDeclaration
from grader.runs.case import Case
from grader.runs.entries import Entries
from grader.runtimes.base import EntryError
from grader.worlds.base import WorldDeclaration

_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".pages")  # a search of their bytes says nothing


class Wanted(Declaration):
    what: str = Field(description="As a student is told of it, such as 'a readme'.")
    named: Words = Field(description="Shell patterns, in any letter case. One with a slash is for the whole path.")
    but_not: Words = ()
    count: int = Field(1, ge=1)
    mentions: Words = Field((), description="Its name or its text has one of these.")
    lists_code: bool = Field(False, description="Its text names a file that holds a graded function.")
    only_if: Words = Field((), description="Asked for only if some file matches these, as a rule on names is.")
    with_run: str = Field("", description="Asked for only if the function of this optional run is handed in.")
    table: tuple[PositiveInt, PositiveInt] | None = Field(None, description="It has these rows and columns of numbers.")

    def judge(self, submission: Submission, entries: Entries) -> Verdict | None:
        if self.only_if and not files_named(submission, self.only_if):
            return None
        if self.with_run and isinstance(entries.by_run[self.with_run], EntryError):
            return None
        left_out = set(files_named(submission, self.but_not))
        paths = [path for path in files_named(submission, self.named) if path not in left_out]
        if self.mentions:
            paths = [path for path in paths if _mentions(submission, path, self.mentions)]
        if len(paths) < self.count:
            expected = f"{self.count} named {' or '.join(self.named)}"
            expected += f", mentioning {' or '.join(self.mentions)}" if self.mentions else ""
            verdict = failed(f"Missing: {self.what}.", f"Add {self.what}.", "missing-file", expected=expected)
            return replace(verdict, found=", ".join(paths) or "none", cause=f"{self.named[0]}: missing")
        if self.table and all(faults := [_table_fault(submission.files[path], self.table) for path in paths]):
            return unreadable_table(paths[0], faults[0])
        stems = [PurePosixPath(path).stem for path in entries.paths]
        is_text = not any(path.lower().endswith(_NOT_TEXT) for path in paths)
        if self.lists_code and is_text and stems and not any(_mentions(submission, path, stems) for path in paths):
            hint = "List the important files there, by name."
            return failed(f"{paths[0]} does not list your code.", hint, expected=f"a mention of {stems[0]}")
        return passed(f"Found {self.what}.")


class FilesCheck(Check):
    kind: Literal["files"]
    functions: bool = Field(True, description="Asks for the function of every run that is not optional.")
    folder: Words = Field((), description="Patterns for the name of a folder that must enclose everything.")
    folder_rule: str = Field("as the handout says", description="How the folder is to be named, in words.")
    require: tuple[Wanted, ...] = ()

    def validate_within(self, runs: Mapping[str, RunDeclaration], worlds: Mapping[str, WorldDeclaration]) -> None:
        for index, wanted in enumerate(self.require):
            if wanted.with_run and wanted.with_run not in runs:
                message = f"There is no such run. {likely_meant(wanted.with_run, runs)}"
                raise FieldError(message, "require", index, "with_run")

    def judge(self, case: Case) -> Verdict:
        verdicts = self._verdicts(case.submission, case.entries)
        faults = {subject: verdict for subject, verdict in verdicts.items() if verdict.status != "passed"}
        if not faults:
            return passed(" ".join(dict.fromkeys(v.message for v in verdicts.values())) or "Nothing is missing.")
        for verdict in faults.values():
            if verdict.cause:
                case.reported.setdefault(verdict.cause, self.id)
        return replace(
            next(iter(faults.values())),
            credit=1 - len(faults) / len(verdicts),
            message=" ".join(dict.fromkeys(verdict.message for verdict in faults.values())),
            cause=None,
            findings=tuple(verdict.finding(subject) for subject, verdict in faults.items()),
        )

    def warnings(self, submission: Submission, entries: Entries) -> list[str]:
        verdicts = self._verdicts(submission, entries).values()
        return [verdict.message for verdict in verdicts if verdict.status != "passed"]

    def _verdicts(self, submission: Submission, entries: Entries) -> dict[str, Verdict]:
        verdicts = {
            f"{function}()": missing_entry(entry) if isinstance(entry, EntryError) else passed(f"Found {entry}.")
            for function, entry in entries.required.items()
            if self.functions
        }
        if self.folder:
            verdicts["the folder"] = self._on_folder(submission)
        return verdicts | {each.what: verdict for each in self.require if (verdict := each.judge(submission, entries))}

    def _on_folder(self, submission: Submission) -> Verdict:
        folders = submission.enclosing_folders
        if any(matches(folder, self.folder) for folder in folders):
            return passed("The folder is named correctly.")
        return failed(
            f"The zip must hold one folder, named {self.folder_rule}.",
            "Put everything in that folder, and zip the folder.",
            "folder-name",
            expected=f"a folder named {self.folder_rule}",
            found=f"the folder {folders[-1]}" if folders else "no single enclosing folder",
        )


def _table_fault(content: bytes, shape: tuple[int, int]) -> str:
    try:
        read_matrix(content, shape)
    except TableError as error:
        return str(error)
    return ""


def _mentions(submission: Submission, path: str, words: list[str] | tuple[str, ...]) -> bool:
    # Notepad's UTF-16 puts a zero byte beside each letter.
    text = f"{path}\n{submission.text(path)}".replace("\0", "").lower()
    return any(word.lower() in text for word in words)
