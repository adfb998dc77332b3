"""What the checks of PyTorch code share: its evidence, and the network in that evidence."""

from dataclasses import dataclass
from itertools import count, takewhile

from grader.checks.support.endings import ending_verdict
from grader.checks.support.verdict import UnusableError, failed
from grader.evidence import Ending, Evidence
from grader.runs.base import Request
from grader.runs.case import Case
from grader.runs.dqn import DqnRun
from grader.runs.loss import LossRun
from grader.runtimes.python.runtime import uses_torch
from grader.worlds.base import Instance
from reference.mdp import Floats
from reference.networks import Layer, agree, arrangements, forward, widths_of


def require_torch_code(case: Case, run_name: str) -> None:
    """Settles a submission that has none without starting PyTorch."""
    case.entry(run_name)
    if not case.once("uses torch", lambda: uses_torch(case.submission)):
        hint = "Write the network, the loss and the training with PyTorch."
        raise UnusableError(failed("No file imports torch.", hint, "no-torch", cause="no torch"))


def returned_evidence(case: Case, run_name: str, request: Request) -> Evidence:
    evidence = case.evidence(run_name, request)
    if evidence.ending is not Ending.RETURNED:
        raise UnusableError(ending_verdict(case, run_name, evidence))
    return evidence


def training_evidence(case: Case, run_name: str, instance: Instance, attempt: int = 0) -> Evidence:
    losses = [loss.function for loss in case.truth.runs_of_kind(LossRun).values()]
    return case.evidence(run_name, case.truth.run(run_name, DqnRun).request(instance, attempt, losses))


@dataclass(frozen=True, eq=False)
class Network:
    chains: list[list[Layer]]  # the ways in which its parameters form fully connected layers
    reported: Floats | None  # its outputs for each state, as the student's process computed them
    q: Floats | None  # the grader's own, with ReLU, if they agree with those

    @property
    def widths(self) -> tuple[int, ...] | None:
        return widths_of(self.chains[0]) if self.chains else None


def parameters_in(evidence: Evidence) -> list[Floats]:
    names = takewhile(evidence.arrays.__contains__, (f"parameter {place}" for place in count()))
    return [evidence.arrays[name] for name in names]


def network_in(evidence: Evidence, function: str, n_states: int) -> Network:
    parameters, reported = parameters_in(evidence), evidence.arrays.get("outputs")
    if reported is None and not parameters:
        bug = "returns-nothing" if evidence.description == "None" else "not-a-network"
        message = f"{function}() {'returned nothing' if bug == 'returns-nothing' else 'did not return a network'}."
        detail = {"expected": "a torch.nn.Module", "found": evidence.description, "cause": f"{function}: {bug}"}
        raise UnusableError(failed(message, "Return the network itself: a torch.nn.Module.", bug, **detail))
    chains = arrangements(parameters, n_states)
    own = next((q for q in map(forward, chains) if reported is not None and agree(q, reported)), None)
    return Network(chains, reported, own)
