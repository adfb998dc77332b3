"""Whether a built network has the required layers, by the grader's own forward pass."""

from dataclasses import replace

from grader.checks.networks.torch_runs import network_in, parameters_in, require_torch_code, returned_evidence
from grader.checks.support.verdict import Verdict, failed, passed, settled
from grader.runs.case import Case
from grader.runs.network import NetworkRun
from reference.networks import agree, wrong_outputs

_NEGATIVE = "Leave the last layer linear: a value can be any number."
_BUGS = {
    "no-activation": ("has no activation between its layers", "Put a ReLU after each hidden layer."),
    "relu-missing": ("has no ReLU after one of its hidden layers", "Put one after each."),
    "other-activation": ("uses another activation than ReLU", "Put a plain ReLU after each hidden layer."),
    "relu-on-output": ("has a ReLU on its output, so that no value can be negative", _NEGATIVE),
    "softmax-on-output": ("has a softmax on its output, but values are not probabilities", _NEGATIVE),
    "squashed-output": ("squashes its output with a sigmoid or tanh", _NEGATIVE),
}
_TYPED_IN_CREDIT = 0.5


def network_verdict(case: Case, run_name: str, run: NetworkRun) -> Verdict:
    """Nothing here is hidden: the handout gives the answer."""
    return case.once(("network", run_name), lambda: settled(lambda: _judged(case, run_name, run)))


def _judged(case: Case, run_name: str, run: NetworkRun) -> Verdict:
    require_torch_code(case, run_name)
    instance = case.truth.instances(run_name, hidden=False)[0]
    n_states, n_actions = instance.world.mdp.allowed.shape
    usual, other = (n_states, n_actions), (n_states + 2, n_actions + 1)
    verdict = settled(lambda: _sized(case, run_name, run, *usual))
    if verdict.status != "passed":
        return verdict.about(run.request(instance, *usual).instance.name)
    resized = settled(lambda: _sized(case, run_name, run, *other))
    if resized.status == "passed":
        return verdict
    shapes = [
        [array.shape for array in parameters_in(case.evidence(run_name, run.request(instance, *sizes)))]
        for sizes in (usual, other)
    ]
    if shapes[0] == shapes[1]:
        message = f"{run.function}() builds the same network whatever sizes it is given."
        resized = replace(resized, message=message, hint="Use n_states and n_actions.", bug="sizes-typed-in")
    return replace(resized, credit=_TYPED_IN_CREDIT, cause=None).about(run.request(instance, *other).instance.name)


def _sized(case: Case, run_name: str, run: NetworkRun, n_states: int, n_actions: int) -> Verdict:
    request = run.request(case.truth.instances(run_name, hidden=False)[0], n_states, n_actions)
    evidence = returned_evidence(case, run_name, request)
    network, wanted = network_in(evidence, run.function, n_states), (n_states, *run.hidden, n_actions)
    name, layers = f"The network of {run.function}()", in_words(wanted)
    hint = f"Use only fully connected layers, of widths {in_words(run.hidden)} with ReLU, and a linear output."
    if network.widths is None:
        shapes = ", ".join(str(array.shape) for array in parameters_in(evidence)[:20])
        message = f"{name} is not a chain of fully connected layers from a one-hot state."
        return failed(message, hint, expected=f"widths {layers}", found=f"parameters of shapes {shapes or 'none'}")
    if network.widths != wanted:
        found = f"widths {in_words(network.widths)}"
        return failed(f"{name} has other layers.", hint, "wrong-layers", expected=f"widths {layers}", found=found)
    if network.q is not None:
        return passed(f"{name} has hidden layers {in_words(run.hidden)} with ReLU, and a linear output.")
    reported = network.reported
    mistakes = (mistake for chain in network.chains for mistake in wrong_outputs(chain))
    bugs = {bug for bug, outputs in mistakes if reported is not None and agree(outputs, reported)}
    if len(bugs) == 1:
        return failed(f"{name} {_BUGS[bug := bugs.pop()][0]}.", _BUGS[bug][1], bug)
    return failed(f"{name} has the right layers, but does not give what they give with ReLU between them.", hint)


def in_words(widths: tuple[int, ...]) -> str:
    return ", ".join(map(str, widths))
