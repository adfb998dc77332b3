"""A planner's values or policy agree with the exact solution."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.checks.support.base import RunCheck
from grader.checks.support.endings import returned_array
from grader.checks.support.learner_exhibits import optimum_exhibit
from grader.checks.support.pictures import grid_picture, policies_side_by_side
from grader.checks.support.policies import optimal_actions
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
    "typed-in-table": (
        "returns the same table whatever world it is given",
        "Compute it from P, R and gamma.",
    ),
    "min-for-max": ("values a state by its worst action", "V[s] is the largest of Q[s]."),
    "mean-for-max": (
        "values a state by the plain mean of its actions",
        "Use the best action, or the policy's chances.",
    ),
    "max-for-policy": (
        "values a state by its best action, and not by the policy",
        "Weight Q[s] by the policy.",
    ),
    "max-floored-at-zero": (
        "never lets a state's value fall below 0",
        "Start a search for the maximum from -inf.",
    ),
    "no-discount": ("does not discount", _BELLMAN),
    "gamma-ignored": ("uses the handout's gamma, and not the one that it is given", "Use the argument."),
    "reward-discounted": ("multiplies the reward by gamma too", _BELLMAN),
    "slip-ignored": ("follows only the likeliest next state", _BELLMAN),
    "bootstraps-from-same-state": (
        "adds the value of the state that it leaves, and not of the next",
        _BELLMAN,
    ),
    "stops-early": (
        "stops after a few sweeps, before its values have converged",
        "Stop on the largest absolute change, measured against a copy of the old values.",
    ),
}
_WHAT = {
    "q": "Q*, with a row for each state and a column for each action",
    "values": "V*, with one value for each state",
    "policy": "a policy, with one action for each state",
    "policy_values": "the policy's values, one for each state",
}


class ValuesCheck(RunCheck):
    run_kinds: ClassVar = (PlannerRun,)

    kind: Literal["values"]
    tolerance: float = Field(0.1, gt=0, description="The most by which any value may be off.")

    def judge(self, case: Case) -> Verdict:
        return over_instances(case, self.run, lambda instance: self._on(case, instance))

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        run = self.declared(truth, PlannerRun)
        for hidden in (False, True):
            yield from (optimum_exhibit(i, run.gamma_on(i)) for i in truth.instances(self.run, hidden=hidden))

    def _on(self, case: Case, instance: Instance) -> Verdict:
        run = self.declared(case.truth, PlannerRun)
        try:
            given = self._given(case, instance)
        except UnusableError as unusable:
            return self._named(case, unusable.verdict) if unusable.verdict.bug == "wrong-shape" else unusable.verdict
        gamma, world = run.gamma_on(instance), instance.world
        values = evaluate_policy(world.mdp, given.astype(np.int64), gamma) if run.returns == "policy" else given
        exact = self._exact(run, instance)
        with np.errstate(invalid="ignore"):  # both may be -inf, in a state that cannot end its episode
            errors = np.where(values == exact, 0.0, np.abs(values - exact))
        if errors.max() <= self.tolerance:
            return passed(f"{run.function}() agrees with the exact solution.")
        worst = np.unravel_index(errors.argmax(), errors.shape)
        base = 1 if case.runtime.language == "matlab" else 0
        cell = f"{'Q' if run.returns == 'q' else 'V'}[{', '.join(str(index + base) for index in worst)}]"
        verdict = failed(
            f"The {'policy' if run.returns == 'policy' else 'values'} of {run.function}() "
            f"{'is' if run.returns == 'policy' else 'are'} more than {self.tolerance:g} from the exact solution.",
            f"{_BELLMAN} Go on until nothing changes by more than 1e-6.",
            expected=f"{cell} = {exact[worst]:.4f} at gamma {gamma:g}",
            found=f"{values[worst]:.4f}; {np.count_nonzero(errors > self.tolerance)} of {errors.size} values are off",
        )
        if run.returns == "policy":
            chosen = np.arange(world.mdp.n_actions) == given[:, None]
            return replace(verdict, pictures=policies_side_by_side(world, chosen, optimal_actions(instance, gamma)))
        by_state = [table.reshape(len(table), -1).max(axis=1) for table in (values, exact, errors)]
        pictures = (
            *grid_picture(world, "Your values", heat=by_state[0], heat_label="V", wrong=by_state[2] > self.tolerance),
            *grid_picture(world, "The exact values", heat=by_state[1], heat_label="V"),
        )
        return replace(self._named(case, verdict), pictures=pictures)

    def _given(self, case: Case, instance: Instance) -> Floats:
        run, mdp = self.declared(case.truth, PlannerRun), instance.world.mdp
        evidence = case.evidence(self.run, run.request(instance))
        result = evidence.arrays.get("result")
        # A policy may also come as a table of chances, with a row for each state.
        is_table = run.returns == "q" or (run.returns == "policy" and np.shape(result) == mdp.allowed.shape)  # type: ignore[arg-type]
        shape = mdp.allowed.shape if is_table else (mdp.n_states,)
        given = returned_array(case, self.run, evidence, shape, _WHAT[run.returns])
        if run.returns != "policy":
            return given
        base = 1 if case.runtime.language == "matlab" else 0
        actions = np.where(mdp.terminal, 0.0, given.argmax(axis=1) if is_table else given - base)
        if not np.isin(actions, np.arange(mdp.n_actions)).all():
            hint = f"Give each state an action from {base} to {mdp.n_actions - 1 + base}."
            raise UnusableError(failed(f"{run.function}() did not return {_WHAT['policy']}.", hint, "not-actions"))
        return actions

    def _exact(self, run: PlannerRun, instance: Instance) -> Floats:
        gamma = run.gamma_on(instance)
        if run.returns == "policy_values":
            return evaluate_policy(instance.world.mdp, run.policy_on(instance), gamma)
        return instance.solution(gamma).q if run.returns == "q" else instance.solution(gamma).values

    def _named(self, case: Case, verdict: Verdict) -> Verdict:
        bug = case.once(("planner bug", self.id), lambda: self._bug(case))
        if bug is None:
            return verdict
        function = case.truth.runs[self.run].function
        return replace(verdict, message=f"{function}() {_BUGS[bug][0]}.", hint=_BUGS[bug][1], bug=bug)

    def _bug(self, case: Case) -> str | None:
        """The one mistake that gives the student's table on every instance."""
        run = self.declared(case.truth, PlannerRun)
        instances = dict.fromkeys([*case.truth.instances(self.run, hidden=False), *case.counted(self.run)])
        tables = [case.evidence(self.run, run.request(instance)).arrays.get("result") for instance in instances]
        if len(tables) > 1 and all(t is not None and np.array_equal(t, tables[0]) for t in tables):  # type: ignore[arg-type]
            return "typed-in-table"
        names = set(_BUGS)
        for instance in instances:
            try:
                names &= self._mistakes_that_give(run, instance, self._given(case, instance))
            except UnusableError:
                return None
        return names.pop() if len(names) == 1 else None

    def _mistakes_that_give(self, run: PlannerRun, instance: Instance, given: Floats) -> set[str]:
        policy = run.policy_on(instance) if run.returns == "policy_values" else None
        tables = wrong_tables(instance.world.mdp, run.gamma_on(instance), run.gamma, policy)
        return {
            name
            for name, q, values in tables
            if np.abs((q if run.returns == "q" else values) - given).max() <= self.tolerance / 10
        }
