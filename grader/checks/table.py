"""A table that the student hands in as CSV: Task 1's results for a path run, or Q* for a planner."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.checks.support.base import RunCheck
from grader.checks.support.finding_files import required_file, the_file, unreadable_table
from grader.checks.support.listings import state_listing
from grader.checks.support.tolerances import require_telling
from grader.checks.support.verdict import Verdict, failed, passed, review
from grader.checks.walks.task1_table import judge_task1, task1_exhibit
from grader.intake.tables import TableError, read_matrix
from grader.report.pictures import Exhibit
from grader.runs.case import Case
from grader.runs.path import PathRun
from grader.runs.planner import PlannerRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance

_MOST_ACTIONS_TO_REORDER = 6
_ROWS_SHOWN = 100


class TableCheck(RunCheck):
    run_kinds: ClassVar = (PathRun, PlannerRun)
    statistical: ClassVar = True

    kind: Literal["table"]
    file: str
    tolerance: float = Field(0.1, gt=0, description="The most by which a value of Q* may be off.")

    def judge(self, case: Case) -> Verdict:
        run, instance = case.truth.runs[self.run], case.truth.instances(self.run, hidden=False)[0]
        if isinstance(run, PathRun) and the_file(case.submission, self.file) is None:
            verdict = review(f"There is no {self.file}, so a TA will compare the table in your report.")
            return _beside_reference(case, self.run, verdict)
        content = required_file(case.submission, self.file)
        try:
            if isinstance(run, PlannerRun):
                return self._against_optimum(content, instance, run.gamma).about(self.file)
            return _beside_reference(case, self.run, judge_task1(case, self.run, content, self.file).about(self.file))
        except TableError as error:
            fault = unreadable_table(self.file, error)
            if isinstance(run, PlannerRun):
                return fault
            # The file is optional, so it must not do worse than none.
            return _beside_reference(
                case, self.run, review(f"{fault.message} A TA will compare your table.", fault.hint)
            )

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        if isinstance(run := truth.runs[self.run], PlannerRun):
            instance = truth.instances(self.run, hidden=False)[0]
            exact, layout = instance.solution(run.gamma).q, instance.world.layout
            require_telling(self.tolerance, [exact])
            names = layout.directions if layout else [f"action {action}" for action in range(exact.shape[1])]
            table = state_listing(instance.world.mdp, "Q*", dict(zip(names, exact.T, strict=True)), most=_ROWS_SHOWN)
            yield Exhibit(title=f"What {self.file} must hold", pictures=(table,))
        else:
            yield task1_exhibit(truth, self.run)

    def _against_optimum(self, content: bytes, instance: Instance, gamma: float) -> Verdict:
        mdp, layout, exact = instance.world.mdp, instance.world.layout, instance.solution(gamma).q
        matrix = read_matrix(content, (mdp.n_states, mdp.n_actions))
        table = np.array(matrix.values)
        named = [re.sub(r"^.*?(up|right|down|left).*$", r"\1", name.lower()) for name in matrix.header]
        if layout and sorted(named) == sorted(layout.directions):
            table = table[:, [named.index(direction) for direction in layout.directions]]

        def errors(columns: tuple[int, ...]) -> np.ndarray:
            return np.where(mdp.terminal[:, None], 0.0, np.abs(table[:, columns] - exact))

        as_given = errors(tuple(range(mdp.n_actions)))
        if as_given.max() <= self.tolerance:
            return passed(f"{self.file} agrees with Q*.")
        orders = permutations(range(mdp.n_actions)) if mdp.n_actions <= _MOST_ACTIONS_TO_REORDER else ()
        if layout and any(errors(order).max() <= self.tolerance for order in orders):
            hint = f"Order them {', '.join(layout.directions)}, or name them in a header row."
            verdict = failed(f"{self.file} is Q* with its columns in another order.", hint, "columns-reordered")
            return replace(verdict, credit=0.5)
        state, action = np.unravel_index(as_given.argmax(), as_given.shape)
        return failed(
            f"{self.file} is more than {self.tolerance:g} from Q*.",
            "Save the table after your values have converged, with a row for each state.",
            expected=f"{exact[state, action]:.4f} for state {state} and action {action}",
            found=f"{table[state, action]:.4f}",
        )


def _beside_reference(case: Case, run_name: str, verdict: Verdict) -> Verdict:
    """The reference's table is for the TA: it is the answer."""
    if verdict.status != "review":
        return verdict
    table = replace(verdict, expected="", found="", pictures=task1_exhibit(case.truth, run_name).pictures[:1])
    return replace(verdict, findings=(*verdict.findings, table.finding("the reference's table", hidden=True)))
