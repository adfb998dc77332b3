"""A trained network beside the optimum and the reference's DQN."""

from dataclasses import replace

import numpy as np

from grader.checks.networks.dqn_training import Training
from grader.checks.networks.network_form import in_words
from grader.checks.support.pictures import curve, grid_picture, policies_side_by_side
from grader.checks.support.policies import greedy_actions, optimal_actions, policy_share, start_value
from grader.checks.support.verdict import Verdict
from grader.errors import GraderError
from grader.report.pictures import Curve, CurvePicture, Exhibit
from grader.runs.dqn import DqnRun
from grader.runs.network import NetworkRun
from grader.runs.truth import Truth
from grader.runtimes.python.runtime import has_torch
from grader.worlds.base import Instance
from reference.mdp import Floats
from reference.trace import Trace

_RUNS = 20
_SPANS = 20
_USUAL_HIDDEN = (32, 32)  # for a spec that leaves the network to the student


def dqn_exhibit(truth: Truth, run: DqnRun) -> Exhibit:
    instance = truth.instances_of_world(run.world[0], hidden=False)[0]
    hidden = next((network.hidden for network in truth.runs_of_kind(NetworkRun).values()), _USUAL_HIDDEN)
    inputs = (
        "dqn exhibit",
        run.steps,
        run.gamma,
        run.replay,
        run.good_enough,
        hidden,
        instance.name,
        instance.fingerprint,
    )
    return truth.remember(Exhibit, inputs, lambda: _of_reference(run, instance, hidden))


def with_pictures(verdict: Verdict, truth: Truth, training: Training) -> Verdict:
    instance, run, trace = training.instance, training.run, training.trace
    world, greedy = instance.world, greedy_actions(training.q)
    optimum = start_value(instance, instance.solution(run.gamma).values)
    pictures = policies_side_by_side(world, greedy, optimal_actions(instance, run.gamma))
    if len(trace):
        band = dqn_exhibit(truth, run).pictures[0]
        assert isinstance(band, CurvePicture)
        visits = np.bincount(trace.states, minlength=world.mdp.n_states).astype(np.float64)
        pictures += (
            _learning_curve(*band.curves, curve("Yours", *_reward_by_step(trace, len(trace)))),
            *grid_picture(world, "Your visits", heat=visits, heat_label="visits"),
        )
    pictures += grid_picture(world, "Your values", heat=training.q.max(axis=1), heat_label="max Q", actions=greedy)
    outcome = f"a policy worth {training.value:.4g}, which is {training.share:.0%} of the way"
    return replace(
        verdict,
        expected=verdict.expected or f"{run.good_enough:.0%} of the way from random actions to {optimum:.4g}",
        found=f"{verdict.found}; {outcome}" if verdict.found else outcome,
        pictures=pictures,
    )


def _reward_by_step(trace: Trace, steps: int) -> tuple[Floats, Floats]:
    """For equal spans of steps, the reward of a span over the episodes that began in it."""
    edges = np.unique(np.linspace(0, steps, _SPANS + 1).astype(np.int64))
    episodes = np.add.reduceat(trace.first.astype(np.float64), edges[:-1])
    return edges[1:].astype(np.float64), np.add.reduceat(trace.rewards, edges[:-1]) / np.maximum(episodes, 1)


def _learning_curve(*curves: Curve) -> CurvePicture:
    return CurvePicture(title="Learning curve", x_label="step", y_label="reward per episode", curves=curves)


def _of_reference(run: DqnRun, instance: Instance, hidden: tuple[int, ...]) -> Exhibit:
    if not has_torch():
        raise GraderError("The reference's DQN needs PyTorch, which is not installed here: pip install torch")
    from reference.dqn import train_dqn  # seconds, which a stored exhibit saves

    world = instance.world
    runs = train_dqn(world, hidden, run.steps, run.gamma, 0, replay=run.replay, runs=_RUNS)
    shares = np.array([policy_share(instance, greedy_actions(each.q), run.gamma)[1] for each in runs])
    spans = [_reward_by_step(each.trace, run.steps) for each in runs]
    low, middle, high = np.quantile([rewards for _, rewards in spans], (0.05, 0.5, 0.95), axis=0)
    q = np.mean([each.q for each in runs], axis=0)
    visits = np.mean([np.bincount(each.trace.states, minlength=len(q)) for each in runs], axis=0)
    return Exhibit(
        title=f"DQN {'with' if run.replay else 'without'} replay on {instance.name}",
        facts=(
            ("Settings", f"{run.steps:,} steps, gamma {run.gamma:g}, hidden layers {in_words(hidden)}"),
            ("Runs that end optimal", f"{(shares == 1).sum()} of {_RUNS}"),
            (f"Runs that get {run.good_enough:.0%} of the way", f"{(shares >= run.good_enough).sum()} of {_RUNS}"),
        ),
        pictures=(
            _learning_curve(curve(f"The reference: 90% of {_RUNS} runs", spans[0][0], middle, low, high)),
            *grid_picture(world, "Mean values", heat=q.max(axis=1), heat_label="max Q", actions=greedy_actions(q)),
            *grid_picture(world, "Mean visits", heat=visits, heat_label="visits"),
        ),
    )
