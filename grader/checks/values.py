"""A planner's values or policy agree with the exact solution."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.checks.learners.exhibits import optimum_exhibit
from grader.checks.support.base import RunCheck
from grader.checks.support.pictures import grid_picture, policies_side_by_side
from grader.checks.support.plans import plan_evidence, plan_on
from grader.checks.support.policies import optimal_actions
from grader.checks.support.tolerances import require_telling
from grader.checks.support.verdict import UnusableError, Verdict, failed, over_instances, passed
from grader.report.pictures import Exhibit
from grader.runs.case import Case
from grader.runs.planner import PlannerRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from reference.mdp import Floats
from reference.planning_mistakes import wrong_tables
from reference.solvers import evaluate_policy

_BELLMAN = "Q[s, a] is R[s, a] plus gamma times the sum over s2 of P[s, a, s2] * V[s2]."
_BUGS = {
    "typed-in-table": ("returns the same table whatever world it is given", "Compute it from P, R and gamma."),
    "returns-values": ("returns V*, and not Q*", _BELLMAN),
    "min-for-max": ("values a state by its worst action", "V[s] is the largest of Q[s]."),
    "mean-for-max": (
        "values a state by the plain mean of its actions",
        "Use the best action, or the policy's chances.",
    ),
    "max-for-policy": ("values a state by its best action, and not by the policy", "Weight Q[s] by the policy."),
    "max-floored-at-zero": ("never lets a state's value fall below 0", "Start a search for the maximum from -inf."),
    "no-discount": ("does not discount", _BELLMAN),
    "gamma-ignored": ("uses the handout's gamma, and not the one that it is given", "Use the argument."),
    "discounted-twice": ("multiplies the next state's value by gamma twice", _BELLMAN),
    "reward-discounted": ("multiplies the reward by gamma too", _BELLMAN),
    "slip-ignored": ("follows only the likeliest next state", _BELLMAN),
    "bootstraps-from-same-state": ("adds the value of the state that it leaves, and not of the next", _BELLMAN),
    "rewards-only": ("counts the first reward and nothing after it", "Update V in every sweep, and sweep again."),
    "stops-early": (
        "stops after a few sweeps, before its values have converged",
        "Stop on the largest absolute change, measured against a copy of the old values.",
    ),
}
_EXACTLY = 0.1  # of the tolerance: how near a mistake's table must be, for the mistake to be named


class ValuesCheck(RunCheck):
    run_kinds: ClassVar = (PlannerRun,)

    kind: Literal["values"]
    tolerance: float = Field(0.1, gt=0, description="The most by which any value may be off.")

    def judge(self, case: Case) -> Verdict:
        return over_instances(case, self.run, lambda instance: self._on(case, instance))

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        run = truth.run(self.run, PlannerRun)
        instances = [instance for hidden in (False, True) for instance in truth.instances(self.run, hidden=hidden)]
        require_telling(self.tolerance, [_exact(run, instance) for instance in instances])
        for hidden in (False, True):
            yield from (optimum_exhibit(i, run.gamma_on(i)) for i in truth.instances(self.run, hidden=hidden))

    def _on(self, case: Case, instance: Instance) -> Verdict:
        run = case.truth.run(self.run, PlannerRun)
        try:
            given = plan_on(case, self.run, run, instance)
        except UnusableError as unusable:
            return self._named(case, unusable.verdict) if unusable.verdict.bug == "wrong-shape" else unusable.verdict
        gamma, world, is_policy = run.gamma_on(instance), instance.world, run.returns == "policy"
        values = evaluate_policy(world.mdp, given, gamma) if is_policy else given
        exact = case.truth.once(("exact plan", self.run, instance), lambda: _exact(run, instance))
        with np.errstate(invalid="ignore"):  # both may be -inf, in a state that cannot end its episode
            errors = np.where(values == exact, 0.0, np.abs(values - exact))
        if errors.max() <= self.tolerance:
            return passed(f"{run.function}() agrees with the exact solution.")
        worst = np.unravel_index(errors.argmax(), errors.shape)
        cell = f"{'Q' if run.returns == 'q' else 'V'}[{', '.join(str(index + case.first_index) for index in worst)}]"
        if is_policy:
            message = f"The policy of {run.function}() is worth over {self.tolerance:g} less than the optimum."
            hint = f"{_BELLMAN} Evaluate and improve in turn, until no state's action changes."
            pictures = policies_side_by_side(world, given > 0, optimal_actions(instance, gamma))
        else:
            message = f"The values of {run.function}() are more than {self.tolerance:g} from the exact solution."
            hint = f"{_BELLMAN} Go on until nothing changes by more than 1e-6."
            own, right, off = (table.reshape(len(table), -1).max(axis=1) for table in (values, exact, errors))
            pictures = (
                *grid_picture(world, "Your values", heat=own, heat_label="V", wrong=off > self.tolerance),
                *grid_picture(world, "The exact values", heat=right, heat_label="V"),
            )
        verdict = failed(
            message,
            hint,
            expected=f"{cell} = {exact[worst]:.6g} at gamma {gamma:g}",
            found=f"{values[worst]:.6g}; {np.count_nonzero(errors > self.tolerance)} of {errors.size} values are off",
        )
        return replace(self._named(case, verdict), pictures=pictures)

    def _named(self, case: Case, verdict: Verdict) -> Verdict:
        bug = case.once(("planner bug", self.id), lambda: self._bug(case))
        if bug is None:
            return verdict
        function = case.truth.runs[self.run].function
        return replace(verdict, message=f"{function}() {_BUGS[bug][0]}.", hint=_BUGS[bug][1], bug=bug)

    def _bug(self, case: Case) -> str | None:
        """The one mistake that gives the student's table on every instance."""
        run = case.truth.run(self.run, PlannerRun)
        tables = {}
        for instance in dict.fromkeys([*case.truth.instances(self.run, hidden=False), *case.counted(self.run)]):
            if (table := plan_evidence(case, self.run, run, instance).arrays.get("result")) is None:
                return None
            tables[instance] = table.squeeze()
        if run.returns != "policy":  # many mistakes lead to the same policy
            names = set.intersection(*(self._mistakes_that_give(case.truth, *pair) for pair in tables.items()))
            if names:
                return names.pop() if len(names) == 1 else None
        first, *others = tables.values()
        return "typed-in-table" if others and all(np.array_equal(first, other) for other in others) else None

    def _mistakes_that_give(self, truth: Truth, instance: Instance, given: Floats) -> set[str]:
        run = truth.run(self.run, PlannerRun)
        return {
            name
            for name, table in truth.once(("wrong plans", self.run, instance), lambda: _wrong(run, instance))
            if table.shape == given.shape and np.abs(table - given).max() <= _EXACTLY * self.tolerance
        }


def _exact(run: PlannerRun, instance: Instance) -> Floats:
    gamma = run.gamma_on(instance)
    if run.returns == "policy_values":
        return evaluate_policy(instance.world.mdp, run.policy_on(instance), gamma)
    return instance.solution(gamma).q if run.returns == "q" else instance.solution(gamma).values


def _wrong(run: PlannerRun, instance: Instance) -> list[tuple[str, Floats]]:
    policy = run.policy_on(instance) if run.returns == "policy_values" else None
    gamma = run.gamma_on(instance)
    tables = wrong_tables(instance.world.mdp, gamma, run.gamma, policy)
    if run.returns == "q":
        return [("returns-values", instance.solution(gamma).values), *((name, q) for name, q, _ in tables)]
    return [(name, values) for name, _, values in tables]
