"""What a planner returned on each instance. Instances share a sandbox, but hidden ones never with public ones."""

from dataclasses import replace

import numpy as np

from grader.checks.support.endings import returned_array, without_extras
from grader.checks.support.verdict import UnusableError, failed
from grader.evidence import Ending, Evidence
from grader.runs.case import Case
from grader.runs.planner import PlannerRun
from grader.worlds.base import Instance
from reference.mdp import Floats

_WHAT = {
    "q": "Q*, with a row for each state and a column for each action",
    "values": "V*, with one value for each state",
    "policy": "a policy, with one action for each state",
    "policy_values": "the policy's values, one for each state",
}
_ROUNDING = 1e-3  # of chances that should sum to 1


def plan_evidence(case: Case, run_name: str, run: PlannerRun, instance: Instance) -> Evidence:
    return without_extras(_own_or_shared(case, run_name, run, instance), instance.world.mdp.n_states)


def _own_or_shared(case: Case, run_name: str, run: PlannerRun, instance: Instance) -> Evidence:
    group = case.truth.instances(run_name, hidden=instance.hidden)
    request = case.truth.once(("shared request", run_name, instance.hidden), lambda: run.shared_request(group))
    if request and case.runtime.language == "python":
        shared = case.evidence(run_name, request)
        # Otherwise each runs alone, so that a crash on one instance costs only that one.
        if shared.ending is Ending.RETURNED:
            place = str(group.index(instance))
            arrays = {"result": shared.arrays[place]} if place in shared.arrays else {}
            return replace(shared, arrays=arrays, description=str(shared.notes.get(place, shared.description))[:200])
    return case.evidence(run_name, run.request(instance))


def plan_on(case: Case, run_name: str, run: PlannerRun, instance: Instance) -> Floats:
    """Q, V, or a policy as each action's chance in each state. Raises UnusableError."""
    mdp, evidence = instance.world.mdp, plan_evidence(case, run_name, run, instance)
    result = evidence.arrays.get("result")
    is_table = run.returns == "q" or (
        run.returns == "policy" and result is not None and result.shape == mdp.allowed.shape
    )
    given = returned_array(
        case, run_name, evidence, mdp.allowed.shape if is_table else (mdp.n_states,), _WHAT[run.returns]
    )
    if run.returns != "policy":
        return given
    if is_table:
        totals = given.sum(axis=1, keepdims=True)
        are_chances = (given >= 0).all(axis=1, keepdims=True) & (np.abs(totals - 1) <= _ROUNDING)
        if (are_chances | mdp.terminal[:, None]).all():
            return np.asarray(given / np.where(are_chances, totals, 1))
    first = case.first_index
    actions = np.where(mdp.terminal, 0.0, given.argmax(axis=1) if is_table else given - first)
    chances = actions[:, None] == np.arange(mdp.n_actions)
    if not chances.any(axis=1).all():
        hint = f"Give each state an action from {first} to {mdp.n_actions - 1 + first}."
        message = f"{run.function}() did not return {_WHAT['policy']}."
        raise UnusableError(failed(message, hint, "not-actions", cause=f"{run.function}: not actions"))
    return np.asarray(chances, dtype=np.float64)
