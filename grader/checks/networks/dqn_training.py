"""One run of a function that trains a network: its policy, and the faults that the evidence shows for certain."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel, ValidationError

from grader.checks.networks.loss_gradient import loss_verdict
from grader.checks.networks.network_form import in_words, network_verdict
from grader.checks.networks.torch_runs import Network, network_in, training_evidence
from grader.checks.support.endings import ending_verdict
from grader.checks.support.policies import greedy_actions, policy_share
from grader.checks.support.verdict import UnusableError, Verdict, failed, review
from grader.evidence import Ending, Evidence
from grader.runs.case import TIME_LIMITS, Case
from grader.runs.dqn import DqnRun
from grader.runs.loss import LossRun
from grader.runs.network import NetworkRun
from grader.worlds.base import Instance
from reference.batches import Batches
from reference.mdp import Floats
from reference.trace import Trace

_BUGS = {
    "stored-weights": (
        "returns a network that fits the handout's numbering of the states, and not the world that it was given",
        "Build a new network and train it on `env`, which numbers the states and actions in its own way.",
    ),
    "no-learning": ("returns a network without taking a step in `env`", "Train it there, for `steps` steps."),
    "no-updates": ("never computes a gradient", "Call loss.backward() and then optimizer.step() as you go."),
    "weights-unchanged": (
        "returns a network whose weights are as they were before training",
        "Call optimizer.step(), on an optimizer of the network that you return.",
    ),
    "returns-new-network": ("returns a new network, and not the one that it trained", "Return the trained one."),
    "gradients-not-cleared": (
        "adds each update's gradient to those of all the updates before it",
        "Call optimizer.zero_grad() before each loss.backward().",
    ),
    "foreign-transitions": (
        "trains on transitions that never happened",
        "Store each step's own state, action and next state, and then move on: state = next_state.",
    ),
    "too-few-steps": ("takes under half of the steps that it is given", "Call env.step() `steps` times in all."),
    "other-network": ("returns a network with other layers than the required ones", "Train the one that you build."),
}
_UNDER_WAY = 100  # steps, after which running out of time is slowness and not an endless loop
_EXPLAINED = 0.5  # of the TD error that a network of zeros has


class _Notes(BaseModel):
    """From the student's process. They never make a policy good: the grader works that out itself."""

    updates: int
    steps_with_updates: int
    is_new: bool
    is_unchanged: bool
    keeps_gradients: bool


@dataclass(frozen=True, eq=False)
class Training:
    run: DqnRun
    instance: Instance
    trace: Trace
    network: Network
    q: Floats  # all 0 for a network that has diverged
    value: float  # of the greedy policy
    share: float
    notes: _Notes
    batches: Batches

    @property
    def is_good(self) -> bool:
        return self.share >= self.run.good_enough

    @property
    def has_learned_something(self) -> bool:
        """True of untuned DQN, which learns the values' general level long before their order."""
        trace, best = self.trace, self.q.max(axis=1)
        errors = trace.rewards + self.run.gamma * best[trace.next_states] * ~trace.terminated
        errors -= self.q[trace.states, trace.actions]
        return bool(np.abs(errors).sum() < _EXPLAINED * np.abs(trace.rewards).sum())


def faulty_parts(case: Case) -> dict[str, Verdict]:
    """What is wrong with the spec's network and loss, by function."""
    truth = case.truth
    verdicts = {run.function: network_verdict(case, n, run) for n, run in truth.runs_of_kind(NetworkRun).items()}
    verdicts |= {run.function: loss_verdict(case, n, run) for n, run in truth.runs_of_kind(LossRun).items()}
    return {name: v for name, v in verdicts.items() if v.status == "failed" and v.bug != "sizes-typed-in"}


def training_on(case: Case, run_name: str, run: DqnRun, instance: Instance, attempt: int = 0) -> Training:
    """Raises UnusableError."""
    evidence, mdp = training_evidence(case, run_name, instance, attempt), instance.world.mdp
    if evidence.ending is not Ending.RETURNED or evidence.trace is None:
        raise UnusableError(_unfinished(case, run_name, run, evidence))
    network = network_in(evidence, run.function, mdp.n_states)
    # Another kind of network is the `network` check's to charge for. Its own outputs then have to do.
    q = network.reported if network.q is None else network.q
    if q is None or q.shape != mdp.allowed.shape:
        message = f"The network of {run.function}() does not give a value for each action."
        raise UnusableError(_following_from_parts(case, failed(message, "Take the sizes from `env`.", "wrong-shape")))
    try:
        notes = _Notes.model_validate(evidence.notes)
        batches = Batches.from_rows(evidence.arrays.get("trained on", np.zeros(0)), mdp, len(evidence.trace))
    except (ValidationError, ValueError):
        raise UnusableError(ending_verdict(case, run_name, Evidence(Ending.GARBLED))) from None
    q = q if (np.abs(q) < 1e30).all() else np.zeros(q.shape)
    value, share = policy_share(instance, greedy_actions(q), run.gamma)
    return Training(run, instance, evidence.trace, network, q, value, share, notes, batches)


def _unfinished(case: Case, run_name: str, run: DqnRun, evidence: Evidence) -> Verdict:
    verdict, trace = ending_verdict(case, run_name, evidence), evidence.trace
    if trace is not None and evidence.ending in TIME_LIMITS and len(trace) >= _UNDER_WAY:
        hint = "Compute the loss of a whole batch in one call, and make one update a step."
        return replace(
            review(f"{verdict.message} Its training was under way, so a TA will look at it.", hint), cause="slow"
        )
    if trace is not None and evidence.ending is Ending.STEPS and trace.first[run.steps + 1 :].sum() <= 1 < len(trace):
        message = f"{run.function}() went on past its steps in an episode that did not end. A TA will look at it."
        return review(message, "Stop after `steps` steps, also in the middle of an episode.")
    return _following_from_parts(case, verdict) if evidence.ending is Ending.RAISED else verdict


def _following_from_parts(case: Case, verdict: Verdict) -> Verdict:
    """Training cannot get far with a network or a loss that gives no result, and that has been said."""
    return replace(verdict, cause=next((v.cause for v in faulty_parts(case).values() if v.cause), verdict.cause))


def certain_fault(case: Case, training: Training) -> Verdict | None:
    bug = _bug(case, training)
    if bug is None:
        return None
    verdict = failed(f"{training.run.function}() {_BUGS[bug][0]}.", _BUGS[bug][1], bug, cause=f"training: {bug}")
    if bug == "other-network":
        return replace(verdict, found=f"widths {in_words(training.network.widths or ()) or 'that form no chain'}")
    return replace(verdict, found=f"{len(training.trace):,} steps and {training.notes.updates:,} updates")


def _bug(case: Case, training: Training) -> str | None:
    notes, run, trace = training.notes, training.run, training.trace
    if not training.is_good and _fits_the_handout(case, training):
        return "stored-weights"
    if not len(trace):
        return "no-learning"
    if notes.keeps_gradients:
        return "gradients-not-cleared"
    if _is_another_network(case, training):
        return "other-network"
    if training.is_good:
        return None
    if not notes.updates:
        return None if training.has_learned_something else "no-updates"
    if notes.is_new and not training.has_learned_something:
        return "returns-new-network"
    if notes.is_unchanged:
        return None if faulty_parts(case) else "weights-unchanged"  # a dead network or loss moves nothing
    if training.batches.has_foreign_transitions(trace):
        return "foreign-transitions"
    return "too-few-steps" if len(trace) < run.steps / 2 else None


def _fits_the_handout(case: Case, training: Training) -> bool:
    public = case.truth.instances_of_world(training.run.world[0], hidden=False)[0]
    if not training.instance.hidden or public.world.mdp.allowed.shape != training.q.shape:
        return False
    return policy_share(public, greedy_actions(training.q), training.run.gamma)[1] >= training.run.good_enough


def _is_another_network(case: Case, training: Training) -> bool:
    builders, widths = case.truth.runs_of_kind(NetworkRun), training.network.widths or ()
    if not builders or any(widths[1:-1] == run.hidden for run in builders.values()):
        return False
    return all(network_verdict(case, name, run).status == "passed" for name, run in builders.items())
