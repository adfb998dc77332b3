"""The report is a PDF that opens, is not too long, and has what its cover needs."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from grader.checks.support.base import Check
from grader.checks.support.finding_files import files_named, matches
from grader.checks.support.verdict import Verdict, failed, passed, review
from grader.declaration import Words
from grader.evidence import Ending
from grader.intake.submission import Submission
from grader.report.text import counted
from grader.runs.case import Case
from grader.runs.entries import Entries
from grader.runtimes.base import EntryError
from grader.runtimes.entry import choose_entry

_MISSING = "There is no PDF report."
_LIKE_A_REPORT = ("*report*.pdf", "*submission*.pdf")
_SHORTEST_COVER = 20  # characters; less means that the page is a picture
_CREDIT_IF_FLAWED = 0.5


class PdfCheck(Check):
    kind: Literal["pdf"]
    named: Words = Field(_LIKE_A_REPORT, description="Tells the report from other PDFs. Any lone PDF is taken.")
    max_pages: int | None = Field(None, ge=1)
    cover: dict[str, str] = Field({}, description="What the first page must have, and a pattern that finds it.")

    def judge(self, case: Case) -> Verdict:
        submission = case.submission
        groups = (files_named(submission, patterns) for patterns in (self.named, _LIKE_A_REPORT, ["*.pdf"]))
        candidates = next(filter(None, groups), [])
        if not candidates:
            hint = "Export your report as a PDF, and put it in the zip."
            return failed(_MISSING, hint, "missing-pdf", cause="*.pdf: missing")
        try:
            path = choose_entry(submission, candidates, "The report", lambda path: 0)
        except EntryError as error:
            return review(f"{error} A TA will pick it.", error.hint)
        return self._on_file(case, path).about(path)

    def warnings(self, submission: Submission, entries: Entries) -> list[str]:
        return [] if files_named(submission, ["*.pdf"]) else [_MISSING]

    def _on_file(self, case: Case, path: str) -> Verdict:
        content = case.submission.files[path]
        if b"%PDF-" not in content[:1024]:
            return failed(
                f"{path} is not a PDF.", "Export it as PDF: renaming a file does not convert it.", "not-a-pdf"
            )
        evidence = case.truth.read("read_pdf", content, read_cover=bool(self.cover))
        if evidence.ending is not Ending.RETURNED:
            verdict = review(f"{path} could not be read, so a TA will open it.", "Export it again, with no password.")
            return replace(verdict, found=evidence.error or evidence.ending)
        pages, cover = evidence.notes["pages"], "".join(evidence.notes["cover"].split())
        if self.max_pages and pages > self.max_pages:
            verdict = failed(
                f"{path} has {pages} pages, and at most {self.max_pages} are allowed.",
                "Shorten it.",
                "too-many-pages",
            )
            return replace(verdict, credit=_CREDIT_IF_FLAWED)
        if self.cover and len(cover) < _SHORTEST_COVER:
            return review(
                f"The cover of {path} has no text to read, so a TA will look at it.", credit=_CREDIT_IF_FLAWED
            )
        if missing := [what for what, pattern in self.cover.items() if not matches(cover, [f"*{pattern}*"])]:
            verdict = failed(
                f"The cover of {path} lacks {' and '.join(missing)}.",
                "Put it on the first page, as text.",
                "incomplete-cover",
                expected=", ".join(self.cover),
                found=" ".join(evidence.notes["cover"].split())[:300],
            )
            return replace(verdict, credit=_CREDIT_IF_FLAWED)
        return passed(f"{path} has {counted(pages, 'page')}.")
