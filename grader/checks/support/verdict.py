"""What a check concludes, on one instance or on all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from grader.report.model import CheckStatus, Finding
from grader.report.pictures import Picture
from grader.runs.case import Case
from grader.runtimes.base import EntryError
from grader.worlds.base import Instance

_CRASHES_ONLY_WHEN_HIDDEN = (
    "The practice run did not stop, so look for what depends on the instance or on chance: "
    "an index at the world's edge, a typed-in size, or a loop that ends early."
)


@dataclass(frozen=True)
class Verdict:
    status: CheckStatus
    credit: float  # the share of the points
    # A student reads these two even of a hidden run, so nothing that a run gave may be formatted into them.
    message: str
    hint: str = ""
    bug: str | None = None
    # The detail, which a student sees only of a public run.
    expected: str = ""
    found: str = ""
    pictures: tuple[Picture, ...] = ()
    # Several checks can meet the same fault, such as a crash. The first reports it, and the others are skipped.
    cause: str | None = None
    findings: tuple[Finding, ...] = ()

    def finding(self, subject: str, *, hidden: bool = False) -> Finding:
        return Finding(
            subject=subject,
            hidden=hidden,
            status=self.status,
            message=self.message,
            expected=self.expected,
            found=self.found,
            hint=self.hint,
            pictures=self.pictures,
        )

    def about(self, subject: str, *, hidden: bool = False) -> "Verdict":
        """With its detail as a finding."""
        return replace(self, findings=(*self.findings, self.finding(subject, hidden=hidden)))


def passed(message: str) -> Verdict:
    return Verdict("passed", 1, message)


def failed(
    message: str,
    hint: str,
    bug: str | None = None,
    *,
    expected: str = "",
    found: str = "",
    cause: str | None = None,
) -> Verdict:
    return Verdict("failed", 0, message, hint, bug, expected, found, cause=cause)


def review(message: str, hint: str = "", *, credit: float = 0) -> Verdict:
    return Verdict("review", credit, message, hint)


class UnusableError(Exception):
    """Evidence that cannot be judged any further, and the verdict that it gets."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


def settled(judge: Callable[[], Verdict]) -> Verdict:
    """What `judge` concludes, also where it meets unusable evidence or a missing function."""
    try:
        return judge()
    except UnusableError as unusable:
        return unusable.verdict
    except EntryError as error:
        return missing_entry(error)


def missing_entry(error: EntryError) -> Verdict:
    return failed(str(error), error.hint, "missing-entry", cause=str(error))


def over_instances(
    case: Case, run_name: str, judge: Callable[[Instance], Verdict], *, always_practise: bool = False
) -> Verdict:
    """The mean over the instances that count. After a failure, the public ones show the student the detail."""
    case.entry(run_name)
    public = case.truth.instances(run_name, hidden=False)
    verdicts: dict[Instance, Verdict] = {}

    def judged(instances: Sequence[Instance]) -> list[Verdict]:
        for instance in instances:
            if instance not in verdicts:
                verdicts[instance] = settled(lambda: judge(instance))  # noqa: B023
        return [verdicts[instance] for instance in instances]

    if always_practise:
        judged(public)
    counted = judged(case.counted(run_name))
    faults = [verdict for verdict in counted if verdict.status != "passed"]
    if any(verdict.status != "review" or verdict.credit < 1 for verdict in faults):
        judged(public)
    findings = tuple(
        verdict.finding(instance.name, hidden=instance.hidden)
        for instance, verdict in sorted(verdicts.items(), key=lambda item: item[0].hidden)
        if verdict.cause not in case.reported
    )
    credit = sum(verdict.credit for verdict in counted) / len(counted)
    if not faults:
        return replace(counted[0], findings=findings)
    # What a TA must see comes first, then what no earlier check has said.
    first = min(faults, key=lambda verdict: (verdict.status != "review", verdict.cause in case.reported))
    message = first.message
    if len(counted) > 1:
        kind = "hidden" if case.counted(run_name)[0].hidden else "practice"
        message += f" ({len(faults)} of {len(counted)} {kind} instances did not pass.)"
    if first.bug == "crash" and all(verdict.bug != "crash" for verdict in judged(public)):
        first = replace(first, hint=_CRASHES_ONLY_WHEN_HIDDEN)
    return replace(first, credit=credit, message=message, findings=findings)


def hidden_then_practice(case: Case, judge: Callable[[bool], Verdict]) -> Verdict:
    """For probes. `judge(hidden)` decides on the hidden one. After a failure, the public one shows the detail."""
    verdict = settled(lambda: judge(not case.practice))
    if verdict.status == "passed":
        return verdict
    if case.practice:
        return verdict.about("practice probe")
    practice = settled(lambda: judge(False))
    if verdict.bug == "crash" != practice.bug:
        verdict = replace(verdict, hint=_CRASHES_ONLY_WHEN_HIDDEN)
    elif verdict.bug == "crash":
        error = practice.found.partition("\n")[0][:200]
        verdict = replace(verdict, message=f"{verdict.message} On the practice probe: {error}")
    return replace(verdict, findings=(practice.finding("practice probe"),)).about("hidden probe", hidden=True)
