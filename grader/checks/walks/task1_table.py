"""Task 1's table: how many of ten runs reach the goal, for each schedule and gamma."""

import re
from dataclasses import dataclass, replace

from grader.checks.support.verdict import Verdict, failed, passed, review
from grader.checks.walks.reading import matrices_of, path_exhibit
from grader.intake.tables import Row, TableError, read_table
from grader.report.pictures import Exhibit, TablePicture
from grader.runs.case import Case
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from reference.hidden_rewards import optimal_path

RUNS = 10

_ERROR = 1e-6
_COLUMNS = {
    "schedule": ("epsilon", "alpha", "epsilon_k", "rate", "decay", "epsilon, alpha"),
    "gamma": ("discount", "γ"),  # noqa: RUF001
    "goal_reached": ("reached", "goal-reached runs", "no. of goal-reached runs", "successes", "runs"),
}


_Cell = tuple[str, float]  # a schedule and a gamma


@dataclass(frozen=True)
class _Entry:
    schedule: str
    gamma: float
    reached: int
    mean_steps: float | None


def task1_exhibit(truth: Truth, run_name: str) -> Exhibit:
    instance = _instance(truth, run_name)
    rows = tuple(
        (e.schedule, f"{e.gamma:g}", str(e.reached), f"{e.mean_steps:,.0f}" if e.mean_steps else "")
        for e in _reference(truth, instance)
    )
    header = ("epsilon and alpha", "gamma", f"reached the goal, of {RUNS}", "their mean training steps")
    optimum = path_exhibit(matrices_of(truth, run_name), instance)
    table = TablePicture(title="Table 1", header=header, rows=rows)
    return Exhibit(title="Task 1", facts=optimum.facts, pictures=(table, *optimum.pictures))


def judge_task1(case: Case, run_name: str, content: bytes, name: str) -> Verdict:
    """Raises TableError."""
    instance = _instance(case.truth, run_name)
    ranges = _ranges(case.truth, instance)
    counts = _counts(content, list(ranges))
    odd = [cell for cell, count in counts.items() if not ranges[cell][0] <= count <= ranges[cell][1]]
    # Correct programs differ a lot in how often they find a goal that is worth finding, and a TA can tell why.
    impossible = [
        cell for cell in odd if counts[cell] not in range(RUNS + 1) or optimal_path(instance.world, cell[1]) is None
    ]
    missing = [cell for cell in ranges if cell not in counts]
    if not missing and not odd:
        return passed(f"Every count in {name} is one that correct programs give.")
    hint = "Count the runs whose final greedy policy reaches the goal, for all four schedules at both gammas."
    if impossible:
        verdict = failed(f"{name} has a count that no correct program gives.", hint, "impossible-count")
    elif odd:
        verdict = review(f"{name} has an unusual count, so a TA will look at it.", hint)
    else:
        verdict = failed(f"{name} lacks a row.", hint, "missing-row")
    cell = (impossible or odd or missing)[0]
    return replace(
        verdict,
        credit=1 - (len(missing) + len(impossible or odd)) / len(ranges),
        expected=f"for {cell[0]} at gamma {cell[1]:g}, the number that your own runs gave",
        found=f"{counts[cell]:g}" if odd else "no such row",
    )


def _counts(content: bytes, cells: list[_Cell]) -> dict[_Cell, float]:
    known = {(_signature(schedule), gamma): (schedule, gamma) for schedule, gamma in cells}
    counts: dict[_Cell, float] = {}
    rows = read_table(content, _COLUMNS, _COLUMNS).rows
    if not any(row.text("goal_reached") for row in rows):  # beside counts, a blank is how some write 0
        raise TableError("No row has a count under goal_reached.")
    for row in rows:
        cell = known.get((_signature(row.text("schedule")), row.number("gamma") or 0))
        if cell and counts.setdefault(cell, _count(row)) != _count(row):
            raise row.error("schedule", f"is there twice at gamma {cell[1]:g}. Keep one row")
    if not counts:
        raise TableError(f"No row has one of the schedules {', '.join(dict(cells))}.")
    return counts


def _count(row: Row) -> float:
    out_of_ten = re.fullmatch(rf"(\d+) ?/ ?{RUNS}", row.text("goal_reached"))
    return float(out_of_ten[1]) if out_of_ten else row.number("goal_reached") or 0


def _signature(schedule: str) -> str:
    """The same for 1/k and 1 / k, and for (1+5 log k)/k and (1 + 5*ln(k)) / k."""
    return re.sub(r"[^\dk/]|(?<=\d)\.0\b", "", re.sub(r"log|ln", "/", schedule.lower()).replace("k+100", "100+k"))


def _instance(truth: Truth, run_name: str) -> Instance:
    return truth.once(("task 1", run_name), lambda: matrices_of(truth, run_name).task1(truth))


def _reference(truth: Truth, instance: Instance) -> list[_Entry]:
    def compute() -> list[_Entry]:
        from reference.task1 import task1_table  # slow to import, and rarely needed

        return [_Entry(r.schedule, r.gamma, r.reached, r.mean_steps) for r in task1_table(instance.world, 0, RUNS)]

    return truth.remember(list[_Entry], ("task 1", instance.fingerprint), compute)


def _ranges(truth: Truth, instance: Instance) -> dict[_Cell, tuple[int, int]]:
    def compute() -> list[tuple[_Cell, tuple[int, int]]]:
        from reference.task1 import plausible_counts

        return list(plausible_counts(instance.world, 0, RUNS, _ERROR).items())

    return dict(truth.remember(list[tuple[_Cell, tuple[int, int]]], ("task 1 ranges", instance.fingerprint), compute))
