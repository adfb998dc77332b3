"""What every kind of check declares and does."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar

from pydantic import Field

from grader.checks.support.verdict import Verdict
from grader.declaration import Declaration, FieldError, Name, Words
from grader.intake.submission import Submission
from grader.report.pictures import Exhibit
from grader.runs.base import RunDeclaration
from grader.runs.case import Case
from grader.runs.entries import Entries
from grader.runs.truth import Truth
from grader.worlds.base import WorldDeclaration


class Check(Declaration, ABC):
    # Whether chance could make it fail correct code. Those checks share the spec's error budget.
    statistical: ClassVar[bool] = False

    id: Name
    kind: str
    title: str = ""
    points: float = Field(ge=0, le=10_000)
    needs: Words = Field((), description="Skipped unless each of these earlier checks earned half its points.")

    @abstractmethod
    def judge(self, case: Case) -> Verdict:
        """May raise UnusableError or EntryError in place of a verdict."""

    def validate_within(self, runs: Mapping[str, RunDeclaration], worlds: Mapping[str, WorldDeclaration]) -> None:
        """Raises FieldError if the check does not fit the rest of the spec."""

    def warnings(self, submission: Submission, entries: Entries) -> list[str]:
        """Of missing and misnamed files. The server asks before an attempt is used, and runs nothing."""
        return []

    def named_files(self) -> tuple[str, ...]:
        """The spec's files that this check reads."""
        return ()

    def withdrawn(self) -> tuple[str, ...]:
        """The checks that lose their points if this one fails."""
        return ()

    def bonus(self) -> float | None:
        """By how much the other points are multiplied once this check has passed."""
        return None

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        """The ground truth behind this check. Raises FieldError if the reference itself cannot meet the check."""
        yield from ()

    def require_figures(self, exhibits: Collection[Exhibit]) -> None:
        """Raises FieldError if the check names a figure that is not among the whole spec's."""


class RunCheck(Check):
    """A check on the evidence of one run."""

    run_kinds: ClassVar[tuple[type[RunDeclaration], ...]]

    run: str = Field("", description="May be left out when the spec has one run.")

    @property
    def needs_a_run(self) -> bool:
        return True

    def validate_within(self, runs: Mapping[str, RunDeclaration], worlds: Mapping[str, WorldDeclaration]) -> None:
        if self.run not in runs:
            raise FieldError(f"`run` must name one of the spec's runs: {', '.join(runs) or 'it has none'}.", "run")
        if not isinstance(runs[self.run], self.run_kinds):
            kinds = " or ".join(kind.__name__.removesuffix("Run").lower() for kind in self.run_kinds)
            raise FieldError(f"A check of the kind {self.kind} needs a run of the kind {kinds}.", "run")
