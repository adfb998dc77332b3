"""Grading a spec's own samples, to learn whether its checks give the right verdicts."""

from collections.abc import Iterable, Iterator

from pydantic import computed_field

from grader.errors import GraderError, SpecError
from grader.grading import Grader, OnProgress, require_packages, unwatched
from grader.report.model import CheckResult, Report
from grader.report.pictures import Frozen
from grader.spec.loading import Spec
from grader.spec.samples import Sample, right_samples
from reference.statistics import upper_bound

_FAULTS_SHOWN = 5


class Rate(Frozen):
    count: int
    of: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def upper_bound(self) -> float:
        """On the true rate, with 95% confidence."""
        return upper_bound(self.count, self.of)


class CheckTally(Frozen):
    id: str
    kind: str
    false_failures: Rate  # over the right samples
    reviews: Rate
    missed_bugs: Rate  # over the wrong samples that are filed with this check
    named_bugs: Rate


class Verification(Frozen):
    spec: str
    seeds: int
    false_failures: Rate  # gradings of a right sample in which any check failed
    missed_bugs: Rate
    checks: tuple[CheckTally, ...]
    faults: tuple[str, ...]


def quick_verify(grader: Grader, on_progress: OnProgress = unwatched) -> None:
    """Raises SpecError unless the reference can meet the spec, and each right sample loses nothing."""
    try:
        require_packages(grader.spec)
    except GraderError as error:
        raise SpecError(f"A worker cannot grade it. {error}") from None
    samples = right_samples(grader.spec)
    on_progress(0, len(samples) + 1, "the ground truth")
    grader.exhibits()
    faults: list[str] = []
    for done, sample in enumerate(samples, 1):
        on_progress(done, len(samples) + 1, sample.name)
        faults += _faults(sample, grader.grade(sample.name, sample.archive))
    if faults:
        raise SpecError(" ".join(["Its own right samples fail.", *faults[:_FAULTS_SHOWN]]))


def tally(spec: Spec, seeds: int, gradings: Iterable[tuple[Sample, int, Report]]) -> Verification:
    """From each sample's report under each seed."""
    right: list[dict[str, str]] = []  # each check's status
    wrong: list[tuple[str, bool, bool]] = []  # the check, whether it missed the bug, and whether it named it
    faults: dict[str, list[int]] = {}
    for sample, seed, report in gradings:
        if report.status == "error":
            raise GraderError(f"{sample.name} could not be graded. {report.message}")
        for fault in _faults(sample, report):
            faults.setdefault(fault, []).append(seed)
        if sample.expected is None:
            right.append({check.id: check.status for check in _attempted(sample, report)})
        elif check := _check(report, sample.expected.fails):
            wrong.append((check.id, not _caught(check), bool(check.bug) and check.bug == sample.expected.bug))
    checks = tuple(
        CheckTally(
            id=check.id,
            kind=check.kind,
            false_failures=_rate(
                _lost(statuses.get(check.id)) for statuses in right if not statuses or check.id in statuses
            ),
            reviews=_rate(statuses.get(check.id) == "review" for statuses in right),
            missed_bugs=_rate(missed for name, missed, _ in wrong if name == check.id),
            named_bugs=_rate(named for name, _, named in wrong if name == check.id),
        )
        for check in spec.definition.checks
    )
    return Verification(
        spec=spec.name,
        seeds=seeds,
        false_failures=_rate(not statuses or any(map(_lost, statuses.values())) for statuses in right),
        missed_bugs=_rate(missed for _, missed, _ in wrong),
        checks=checks,
        faults=tuple(f"{fault} (seed {', '.join(map(str, at[:_FAULTS_SHOWN]))})" for fault, at in faults.items()),
    )


def _faults(sample: Sample, report: Report) -> Iterator[str]:
    if report.status != "graded":
        yield f"{sample.name} was {report.status}: {report.message}"
    elif sample.expected is None:
        lost = [check for check in _attempted(sample, report) if _lost(check.status)]
        # A skipped check is only the echo of a failed one, unless the sample leaves that one out.
        for check in list(filter(_caught, lost)) or lost:
            yield f"{sample.name} failed {check.id}: {check.message}"
    elif filed := _check(report, sample.expected.fails):
        if not _caught(filed):
            yield f"{sample.name} must fail {filed.id}, which is {filed.status}: {filed.message}"
        elif filed.bug and sample.expected.bug not in (None, filed.bug):
            yield f"{sample.name} has the bug {sample.expected.bug}, and {filed.id} calls it {filed.bug}."


def _attempted(sample: Sample, report: Report) -> list[CheckResult]:
    return [check for check in report.checks if check.id not in sample.leaves_out]


def _check(report: Report, name: str) -> CheckResult | None:
    return next((check for check in report.checks if check.id == name), None)


def _caught(check: CheckResult) -> bool:
    return check.status == "failed"


def _lost(status: str | None) -> bool:
    return status not in ("passed", "review")


def _rate(happened: Iterable[bool]) -> Rate:
    outcomes = list(happened)
    return Rate(count=sum(outcomes), of=len(outcomes))
