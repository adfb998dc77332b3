"""From an archive to a report: the checks run in order, and each fault is reported once."""

from collections.abc import Callable
from dataclasses import replace

from grader.checks.support.base import Check
from grader.checks.support.verdict import Verdict, review, settled
from grader.declaration import within
from grader.errors import GraderError, RejectedError
from grader.evidence import Store
from grader.intake.archive import read_archive
from grader.intake.submission import Submission
from grader.intake.text import harmless
from grader.report.model import CheckResult, Report
from grader.report.pictures import Exhibit
from grader.runs.case import Case
from grader.runs.entries import Entries, find_entries
from grader.runs.lab import Lab
from grader.runs.truth import Truth
from grader.runtimes.python.runtime import missing_packages, uses_torch
from grader.spec.loading import Spec
from grader.spec.samples import right_samples

OnProgress = Callable[[int, int, str], None]  # how many are done, of how many, and what comes next

_ENOUGH_TO_GO_ON = 0.5  # of the points of a check that another needs


def unwatched(done: int, total: int, title: str) -> None:
    """For a caller that shows no progress."""


class Grader:
    """Grades one assignment's submissions, one at a time. They share its hidden instances."""

    def __init__(self, spec: Spec, secret: bytes, lab: Lab, store: Store, *, keep_evidence: bool = True) -> None:
        self.spec = spec
        definition = spec.definition
        evidence_store = store if keep_evidence else None
        self.truth = Truth(definition.worlds, definition.runs, spec.files, secret, lab, evidence_store, store)

    def grade(
        self, name: str, archive: bytes, *, practice: bool = False, on_progress: OnProgress = unwatched
    ) -> Report:
        """Raises GraderError or SpecError where the fault is not the student's."""
        spec, definition = self.spec, self.spec.definition
        try:
            submission = read_archive(name, archive)
        except RejectedError as error:
            return without_score(spec, name, error).model_copy(update={"practice": practice})
        entries = _entries(spec, submission)
        if entries.runtime.language == "python":
            require_packages(spec)
        case = Case(self.truth, submission, entries, practice, definition.error_of_a_check, definition.packages)
        verdicts: dict[str, Verdict] = {}
        with spec.pointing_at_mistakes():
            for done, check in enumerate(definition.checks):
                on_progress(done, len(definition.checks), check.title or check.id)
                verdicts[check.id] = _blocked(check, verdicts) or _said_once(case, check)
        return Report(
            submission=submission.name,
            spec=spec.name,
            status="graded",
            practice=practice,
            language=entries.runtime.language if entries.paths else None,
            max_score=spec.max_score,
            checks=tuple(_result(check, verdicts[check.id]) for check in definition.checks),
            runs=tuple(case.logs),
        )

    def exhibits(self) -> tuple[Exhibit, ...]:
        """The ground truth. Working it out also shows what is wrong with the spec's worlds and thresholds."""
        found: dict[str, Exhibit] = {}
        with self.spec.pointing_at_mistakes():
            for run in self.spec.definition.runs:
                for hidden in (False, True):
                    self.truth.instances(run, hidden=hidden)
            for index, check in enumerate(self.spec.definition.checks):
                with within("checks", index):
                    found |= {exhibit.title: exhibit for exhibit in check.exhibits(self.truth)}
            for index, check in enumerate(self.spec.definition.checks):
                with within("checks", index):
                    check.require_figures(found.values())
        return tuple(found.values())


def without_score(spec: Spec, name: str, error: RejectedError | GraderError) -> Report:
    status = "rejected" if isinstance(error, RejectedError) else "error"
    return Report(
        submission=harmless(name), spec=spec.name, status=status, message=str(error), max_score=spec.max_score
    )


def requirements(spec: Spec, submission: Submission | None) -> frozenset[str]:
    """What a worker needs to grade this submission or, given None, to verify the spec."""
    if submission is None:
        samples = (read_archive(sample.name, sample.archive) for sample in right_samples(spec))
        try:
            return frozenset({"python"}).union(*(requirements(spec, sample) for sample in samples))
        except RejectedError:
            return frozenset({"python"})  # verifying will say what is wrong with that sample
    entries = _entries(spec, submission)
    language = entries.runtime.language if entries.paths else "python"
    # A spec that offers torch is refused by a worker without it, whether or not this submission imports it.
    torch = language == "python" and ("torch" in (spec.definition.packages or ()) or uses_torch(submission))
    return frozenset({language, *["torch"] * torch})


def warnings(spec: Spec, submission: Submission) -> tuple[str, ...]:
    entries = _entries(spec, submission)
    found = (warning for check in spec.definition.checks for warning in check.warnings(submission, entries))
    return tuple(dict.fromkeys(found))


def require_packages(spec: Spec) -> None:
    if missing := missing_packages(spec.definition.packages or ()):
        raise GraderError(
            f"{spec.name} lets students import {' and '.join(missing)}, which this machine lacks. "
            "Install it with pip, in Bellmark's own environment."
        )


def _entries(spec: Spec, submission: Submission) -> Entries:
    starter = Submission("starter", spec.files_under("starter"))
    return find_entries(submission, spec.definition.runs, spec.definition.languages, starter)


def _blocked(check: Check, earlier: dict[str, Verdict]) -> Verdict | None:
    unmet = [
        name for name in check.needs if earlier[name].credit < _ENOUGH_TO_GO_ON and earlier[name].status != "passed"
    ]
    for name in unmet:
        if earlier[name].status != "review":
            return Verdict("skipped", 0, f"Not checked: see {name}.")
    return review(f"A TA will decide this with {unmet[0]}.") if unmet else None


def _said_once(case: Case, check: Check) -> Verdict:
    verdict = settled(lambda: check.judge(case))
    first = case.reported.setdefault(verdict.cause, check.id) if verdict.cause else check.id
    if first == check.id:
        return verdict
    repeated = replace(verdict, hint="", bug=None)
    if verdict.status == "review":
        return replace(repeated, message=f"A TA will decide this with {first}.")
    if verdict.credit:
        return replace(repeated, message=f"Some instances could not be checked: see {first}.")
    return replace(repeated, status="skipped", message=f"Not checked: see {first}.")


def _result(check: Check, verdict: Verdict) -> CheckResult:
    return CheckResult(
        id=check.id,
        kind=check.kind,
        title=check.title,
        status=verdict.status,
        score=round(check.points * verdict.credit, 2),
        max_score=check.points,
        message=verdict.message,
        hint=verdict.hint,
        bug=verdict.bug,
        findings=verdict.findings,
        multiplier=check.bonus(),
        withdraws=check.withdrawn(),
    )
