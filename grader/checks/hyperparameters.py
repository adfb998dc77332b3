"""The student's tuned settings, scored by the reference learner over many seeds."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field

from grader.checks.learners.tuning import (
    Configuration,
    Tuning,
    configurations_of,
    reaches,
    read_tunings,
    typical_return,
    usual_tunings,
)
from grader.checks.support.base import RunCheck
from grader.checks.support.finding_files import required_file, unreadable_table, why_not_found
from grader.checks.support.verdict import Verdict, failed, passed
from grader.declaration import FieldError, Probability
from grader.intake.submission import Submission
from grader.intake.tables import TableError
from grader.report.pictures import Exhibit, TablePicture
from grader.runs.base import RunDeclaration
from grader.runs.case import Case
from grader.runs.entries import Entries
from grader.runs.learner import LearnerRun
from grader.runs.truth import Truth
from grader.worlds.base import WorldDeclaration


class HyperparametersCheck(RunCheck):
    run_kinds: ClassVar = (LearnerRun,)
    statistical: ClassVar = True

    kind: Literal["hyperparameters"]
    file: str = "hyperparameters.csv"
    episodes: int = Field(5000, ge=10, le=200_000)
    tuned: str | None = Field(None, description="The spec's own table, which sets the bar. Else the optimum does.")
    margin: float = Field(gt=0, description="How far below that the greedy policy's expected return may be.")
    relative_margin: Probability = Field(0, description="Or this share of that return's size, if that is more.")

    def validate_within(self, runs: Mapping[str, RunDeclaration], worlds: Mapping[str, WorldDeclaration]) -> None:
        super().validate_within(runs, worlds)
        if len(runs[self.run].world) != 1:
            raise FieldError("Settings are tuned for one world, so the run must have only one.", "run")

    def named_files(self) -> tuple[str, ...]:
        return (self.tuned,) if self.tuned else ()

    def judge(self, case: Case) -> Verdict:
        run, configurations = case.truth.run(self.run, LearnerRun), configurations_of(case.truth, self.run)
        try:
            tunings = read_tunings(required_file(case.submission, self.file), run, configurations)
        except TableError as error:
            return unreadable_table(self.file, error)
        faults = []
        for configuration in configurations:
            tuning, bar = tunings[configuration], self._bar(case.truth, configuration)
            if isinstance(tuning, str):
                faults.append((configuration.label, f"{bar:.1f}", tuning))
            elif not reaches(case.truth, configuration, tuning, self.episodes, bar, case.error / len(configurations)):
                typical = typical_return(case.truth, configuration, tuning, self.episodes)
                faults.append((configuration.label, f"{bar:.1f}", f"{typical:.1f}"))
        if not faults:
            return passed(
                f"The settings for {run.function}() reach the bar in all {len(configurations)} configurations."
            )
        verdict = failed(
            f"The settings for {run.function}() miss the bar, or are not usable, in {len(faults)} of "
            f"{len(configurations)} configurations.",
            "Compare settings by the greedy policy's mean undiscounted return, over several seeds each.",
        )
        table = TablePicture(
            title="Configurations that fall short",
            header=("configuration", "bar", "yours"),
            rows=tuple(faults),
        )
        return replace(verdict, credit=1 - len(faults) / len(configurations), pictures=(table,)).about(self.file)

    def warnings(self, submission: Submission, entries: Entries) -> list[str]:
        return why_not_found(submission, self.file)

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        rows = []
        for configuration in configurations_of(truth, self.run):
            own = self._own(truth)[configuration] if self.tuned else None
            bar = self._bar(truth, configuration)
            self._require_reachable(truth, configuration, bar)
            rows.append((configuration.label, str(own or ""), f"{configuration.optimum:.2f}", f"{bar:.2f}"))
        header = ("configuration", "the reference's settings", "optimal return", "bar")
        table = TablePicture(title=f"After {self.episodes:,} episodes", header=header, rows=tuple(rows))
        yield Exhibit(title=f"Tuning {truth.runs[self.run].function}()", pictures=(table,))

    def _require_reachable(self, truth: Truth, configuration: Configuration, bar: float) -> None:
        """A bar that `tuned` sets is met by those settings."""
        best = -float("inf")
        for tuning in () if self.tuned else usual_tunings(configuration):
            best = max(best, typical_return(truth, configuration, tuning, self.episodes))
            if best >= bar:
                return
        if not self.tuned:
            raise FieldError(
                f"The reference cannot meet this for {configuration.label}: the bar is {bar:.4g}, and its best is "
                f"{best:.4g}. Raise `margin` or `episodes`, or give settings of your own in `tuned`.",
                "margin",
            )

    def _bar(self, truth: Truth, configuration: Configuration) -> float:
        best = configuration.optimum
        if self.tuned:
            best = typical_return(truth, configuration, self._own(truth)[configuration], self.episodes)
        return best - max(self.margin, self.relative_margin * abs(best))

    def _own(self, truth: Truth) -> dict[Configuration, Tuning]:
        def read() -> dict[Configuration, Tuning]:
            run, configurations = truth.run(self.run, LearnerRun), configurations_of(truth, self.run)
            try:
                tunings = read_tunings(truth.files[self.tuned or ""], run, configurations)
            except TableError as error:
                raise FieldError(f"{self.tuned}: {error}", "tuned") from None
            for configuration, tuning in tunings.items():
                if isinstance(tuning, str):
                    raise FieldError(f"{self.tuned}, {configuration.label}: {tuning}.", "tuned")
            return tunings  # type: ignore[return-value]

        return truth.once(("tuned", self.id), read)
