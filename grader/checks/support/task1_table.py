"""Task 1's table: how many of ten runs reach the goal, for each schedule and gamma."""

import re
from dataclasses import dataclass, replace

from grader.checks.support.verdict import Verdict, failed, passed
from grader.intake.tables import Row, TableError, read_table
from grader.report.pictures import Exhibit, TablePicture
from grader.runs.case import Case
from grader.runs.truth import Truth
from grader.worlds.base import Instance

RUNS = 10

_ERROR = 1e-6
_COLUMNS = {
    "schedule": ("epsilon", "alpha", "epsilon_k", "rate", "decay", "epsilon, alpha"),
    "gamma": ("discount", "γ"),  # noqa: RUF001
    "goal_reached": ("reached", "goal-reached runs", "no. of goal-reached runs", "successes", "runs"),
}


@dataclass(frozen=True)
class _Entry:
    schedule: str
    gamma: float
    reached: int
    mean_steps: float | None
    low: int
    high: int


def task1_exhibit(truth: Truth, instance: Instance) -> Exhibit:
    rows = tuple(
        (
            e.schedule,
            f"{e.gamma:g}",
            str(e.reached),
            f"{e.low} to {e.high}",
            f"{e.mean_steps:,.0f}" if e.mean_steps else "",
        )
        for e in _reference(truth, instance)
    )
    header = ("epsilon and alpha", "gamma", f"reached, of {RUNS}", "correct programs", "mean training steps")
    return Exhibit(
        title=f"Task 1 on {instance.name}",
        pictures=(TablePicture(title="Table 1", header=header, rows=rows),),
    )


def judge_task1(case: Case, content: bytes, name: str, instance: Instance) -> Verdict:
    """Raises TableError."""
    entries = {(_signature(e.schedule), e.gamma): e for e in _reference(case.truth, instance)}
    counts: dict[_Entry, float] = {}
    for row in read_table(content, _COLUMNS, _COLUMNS).rows:
        entry = entries.get((_signature(row.text("schedule")), row.number("gamma") or 0))
        if entry and counts.setdefault(entry, _count(row)) != _count(row):
            raise row.error("schedule", f"is there twice at gamma {entry.gamma:g}. Keep one row")
    if not counts:
        raise TableError(
            f"No row has one of the schedules {', '.join(dict.fromkeys(e.schedule for e in entries.values()))}."
        )
    missing = [entry for entry in entries.values() if entry not in counts]
    wrong = [entry for entry, count in counts.items() if not entry.low <= count <= entry.high]
    if not missing and not wrong:
        return passed(f"Every count in {name} is one that correct programs give.")
    entry = (wrong or missing)[0]
    verdict = failed(
        f"{name} has a count that no correct program gives." if wrong else f"{name} lacks a row.",
        "Count the runs whose final greedy policy reaches the goal, for all four schedules at both gammas.",
        "implausible-count" if wrong else "missing-row",
        expected=f"for {entry.schedule} at gamma {entry.gamma:g}, the number that your own runs gave",
        found=f"{counts[entry]:g}" if wrong else "no such row",
    )
    return replace(verdict, credit=1 - (len(missing) + len(wrong)) / len(entries))


def _count(row: Row) -> float:
    out_of_ten = re.fullmatch(rf"(\d+) ?/ ?{RUNS}", row.text("goal_reached"))
    return float(out_of_ten[1]) if out_of_ten else row.number("goal_reached") or 0


def _signature(schedule: str) -> str:
    """The same for 1/k and 1 / k, and for (1+5 log k)/k and (1 + 5*ln(k)) / k."""
    return re.sub(r"[^\dk/]|(?<=\d)\.0\b", "", re.sub(r"log|ln", "/", schedule.lower()).replace("k+100", "100+k"))


def _reference(truth: Truth, instance: Instance) -> list[_Entry]:
    def compute() -> list[_Entry]:
        from reference.task1 import plausible_counts, task1_table  # slow to import, and rarely needed

        ranges = plausible_counts(instance.world, 0, RUNS, _ERROR)
        rows = task1_table(instance.world, 0, RUNS)
        return [_Entry(r.schedule, r.gamma, r.reached, r.mean_steps, *ranges[r.schedule, r.gamma]) for r in rows]

    return truth.remember(list[_Entry], ("task 1", instance.fingerprint), compute)
