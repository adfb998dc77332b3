"""Whether a loss is the TD loss, by its gradient on the grader's own weights and batches."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from grader.checks.networks.torch_runs import require_torch_code, returned_evidence, training_evidence
from grader.checks.support.verdict import Verdict, failed, hidden_then_practice, passed, settled
from grader.report.pictures import TablePicture
from grader.runs.case import Case
from grader.runs.dqn import DqnRun
from grader.runs.loss import LossRun
from grader.runs.network import NetworkRun
from reference.mdp import Floats
from reference.td_gradients import SMALL, LossProbe, draw_probes, is_multiple, is_right, wrong_gradients

_MOST_LAYOUTS = 32
_TARGET = "The target is reward + gamma * max Q(next state), or the reward alone where the episode terminated."
_SQUARE = "Use the squared or the Huber loss of each transition's error."
_BUGS = {
    "target-not-detached": (
        "lets the gradient flow through its target",
        "Compute the target under torch.no_grad(), or call detach() on it.",
    ),
    "no-terminal-mask": ("bootstraps from terminal states", _TARGET),
    "mask-inverted": ("bootstraps from terminal states, and from no others", _TARGET),
    "last-reward-masked": ("drops the reward of a step that ends the episode", _TARGET),
    "max-over-s": ("bootstraps from the state that was left, and not from the next", _TARGET),
    "max-over-batch": ("takes one maximum over the whole batch", "Take it for each transition: max(dim=1).values."),
    "min-for-max": ("bootstraps from the worst next action", _TARGET),
    "mean-for-max": ("bootstraps from the mean of the next actions", _TARGET),
    "argmax-for-max": ("bootstraps from the best action's number, and not its value", "Use max(dim=1).values."),
    "same-action-for-max": ("bootstraps from the action just taken, and not from the best", _TARGET),
    "no-discount": ("does not discount", _TARGET),
    "gamma-ignored": ("uses the handout's gamma, and not the one that it is given", "Use the argument."),
    "reward-discounted": ("multiplies the reward by gamma too", _TARGET),
    "reward-left-out": ("leaves the reward out of its target", _TARGET),
    "rewards-only": ("has the reward alone as its target", _TARGET),
    "trains-best-action": (
        "trains the value of the best action, and not of the one that was taken",
        "Pick each transition's value with gather(1, actions).",
    ),
    "shapes-broadcast": (
        "compares every value with every target, because shapes (B, 1) and (B,) are broadcast",
        "Give the values and the targets the same shape.",
    ),
    "absolute-error": ("uses the absolute error", _SQUARE),
    "error-not-squared": ("does not square the error", _SQUARE),
}

# For one layout of the batch: each probe, whether a target network was passed, and the gradient that came of it.
_Trials = list[tuple[LossProbe, bool, Floats]]


def loss_verdict(case: Case, run_name: str, run: LossRun) -> Verdict:
    def judged() -> Verdict:
        require_torch_code(case, run_name)
        return hidden_then_practice(case, lambda hidden: _on_probes(case, run_name, run, hidden))

    return case.once(("loss", run_name), lambda: settled(judged))


def _on_probes(case: Case, run_name: str, run: LossRun, hidden: bool) -> Verdict:
    truth, name = case.truth, f"{run.function}()"
    instance = truth.instances(run_name, hidden=False)[0]
    shape = n_states, n_actions = instance.world.mdp.allowed.shape
    probes = truth.once(
        ("loss probes", run_name, hidden),
        lambda: draw_probes(truth.rng(hidden, "loss probes"), n_states, n_actions, run.gamma),
    )
    builders = [builder.function for builder in truth.runs_of_kind(NetworkRun).values()]
    evidence = returned_evidence(case, run_name, run.request(instance, probes, builders, hidden))
    given = {
        use: array[:_MOST_LAYOUTS] for use, array in evidence.arrays.items() if array.shape[1:] == (len(probes), *shape)
    }
    layouts = [
        [
            (probe, use == "with target", gradient)
            for use, gradients in zip(given, by_use, strict=True)
            for probe, gradient in zip(probes, gradients, strict=True)
        ]
        for by_use in zip(*given.values(), strict=False)
    ]
    finite, flat = _finite(layouts), _finite(compress(layouts, evidence.arrays.get("is flat", np.zeros(0)).ravel()))
    if flat and all(map(_wrong, flat)) and not all(map(_wrong, finite)) and _trains_on_flat_batches(case):
        finite = flat  # it would be right for columns, but that is not what it gets
    if any(not _wrong(trials) for trials in finite):
        return passed(f"The gradient of {name} is that of the TD error, with the target held fixed.")
    if evidence.description == "None":
        return failed(f"{name} returned nothing.", "Return the loss, as a tensor.", "returns-nothing")
    if not any(array.any() for array in given.values()):
        hint = "Return the loss as a tensor, and keep the network's own values out of no_grad(), detach() and item()."
        return failed(f"No gradient reaches the network from {name}.", hint, "no-gradient", found=evidence.description)
    if not finite:
        return failed(f"The gradient of {name} is NaN or infinite.", f"{_TARGET} {_SQUARE}")
    bugs = [_bugs_that_give(trials, run.gamma) for trials in finite]
    # A layout that does not suit the function broadcasts too, and that is not the student's mistake.
    named = set().union(*bugs) - {"shapes-broadcast"} or set.intersection(*bugs)
    if len(named) != 1:
        verdict = failed(f"The gradient of {name} is not that of the TD error.", f"{_TARGET} {_SQUARE}")
        return _with_detail(verdict, min(finite, key=_distance))
    bug = named.pop()
    showing = next(trials for trials, own in zip(finite, bugs, strict=True) if bug in own)
    return _with_detail(failed(f"{name} {_BUGS[bug][0]}.", _BUGS[bug][1], bug), showing)


def _finite(layouts: Iterable[_Trials]) -> list[_Trials]:
    return [trials for trials in layouts if all(np.abs(gradient).max() < 1e100 for *_, gradient in trials)]


def _trains_on_flat_batches(case: Case) -> bool:
    runs = [name for name in case.truth.runs_of_kind(DqnRun) if isinstance(case.entries.by_run[name], str)]
    return any(training_evidence(case, name, case.counted(name)[0]).notes.get("gives_flat_batches") for name in runs)


def _wrong(trials: _Trials) -> _Trials:
    return [trial for trial in trials if not is_right(trial[0], trial[2], with_target=trial[1])]


def _bugs_that_give(trials: _Trials, handouts_gamma: float) -> set[str]:
    """Judged where the values are small, so that a Huber loss is a squared one."""
    matches = [
        {
            bug
            for from_target in {False, with_target}
            for bug, wrong in wrong_gradients(probe, handouts_gamma, with_target=from_target)
            if is_multiple(gradient, wrong)
        }
        for probe, with_target, gradient in _wrong(trials)
        if probe.scale == SMALL
    ]
    return set.intersection(*matches) if len(matches) > 1 else set()


def _compared(trials: _Trials) -> tuple[LossProbe, Floats, Floats]:
    """The first probe that went wrong, with the right gradient and the student's, each of length 1."""
    probe, with_target, gradient = _wrong(trials)[0]
    right = probe.spread(next(probe.right_errors(with_target=with_target)))
    return probe, right / np.linalg.norm(right), gradient / (np.linalg.norm(gradient) or 1)


def _distance(trials: _Trials) -> tuple[int, float]:
    _, right, own = _compared(trials)
    return len(_wrong(trials)), float(np.abs(own - right).sum())


def _with_detail(verdict: Verdict, trials: _Trials) -> Verdict:
    probe, right, own = _compared(trials)
    taken = probe.states, probe.actions
    # The median ratio leaves the transitions that are right looking right, where they are the most.
    ratio = float(np.median(own[taken] / right[taken]))
    errors = next(probe.right_errors(with_target=_wrong(trials)[0][1]))
    size = np.linalg.norm(errors) / probe.scale
    right, own = right * size, own * size / (ratio if ratio > 0 else 1)
    state, action = np.unravel_index(np.abs(own - right).argmax(), own.shape)
    columns = (
        probe.states,
        probe.actions,
        probe.terminated,
        right[taken],
        own[taken],
        own[probe.next_states].sum(axis=1),
    )
    table = TablePicture(
        title="The gradient on one batch, at the scale of its TD errors",
        header=("state", "action", "terminated", "TD error", "yours on Q(s, a)", "yours on Q(s')"),
        rows=tuple(
            (str(s), str(a), "yes" if ended else "no", *(f"{number:z.3f}" for number in numbers))
            for s, a, ended, *numbers in zip(*columns, strict=True)
        ),
    )
    expected = f"a gradient of {right[state, action]:z.3f} on Q[{state}, {action}], at the scale of the table"
    return replace(verdict, expected=expected, found=f"{own[state, action]:z.3f}", pictures=(table,))
