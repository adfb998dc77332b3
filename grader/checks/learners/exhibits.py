"""The reference's own version of the figures that the handouts ask students for."""

from dataclasses import replace
from typing import Literal

import numpy as np

from grader.checks.learners.calibration import calibration, reference_runs
from grader.checks.learners.rule_wording import RULE_NAMES
from grader.checks.support.pictures import binned, curve, grid_picture, policy_picture
from grader.checks.support.policies import start_value
from grader.report.pictures import CurvePicture, Exhibit
from grader.runs.learner import LearnerRun, Task
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from reference.solvers import evaluate_policy

_RUNS = 40
_SWEEP_RUNS = 16
_SWEEPS: dict[Literal["alpha", "epsilon"], tuple[float, ...]] = {
    "alpha": (0.1, 0.2, 0.3, 0.5, 0.7, 0.9),
    "epsilon": (0.01, 0.05, 0.1, 0.2, 0.3, 0.5),
}


def optimum_exhibit(instance: Instance, gamma: float) -> Exhibit:
    solution, world = instance.solution(gamma), instance.world
    best = solution.best_actions()
    at_random = evaluate_policy(world.mdp, np.full(best.shape, 1 / best.shape[1]), gamma)
    return Exhibit(
        title=f"The optimum of {instance.name} at gamma {gamma:g}",
        hidden=instance.hidden,
        facts=(
            ("States and actions", f"{world.mdp.n_states} and {world.mdp.n_actions}"),
            ("V* at the start", f"{start_value(instance, solution.values):.6f}"),
            ("Acting at random", f"{start_value(instance, at_random):.6f}"),
            ("States with tied actions", str(((best.sum(axis=1) > 1) & ~world.mdp.terminal).sum())),
        ),
        pictures=(
            *policy_picture(world, "The optimal policy", best),
            *grid_picture(world, "The optimal values", heat=solution.values, heat_label="V*"),
        ),
    )


def learning_exhibit(truth: Truth, run: LearnerRun, instance: Instance) -> Exhibit:
    inputs = ("learning exhibit", run, instance.name, instance.fingerprint)
    return truth.remember(Exhibit, inputs, lambda: _learning(truth, run, run.task_on(instance)))


def sweep_exhibit(truth: Truth, run: LearnerRun, instance: Instance) -> Exhibit:
    inputs = ("sweep exhibit", run, instance.name, instance.fingerprint)
    return truth.remember(Exhibit, inputs, lambda: _sweep(run, run.task_on(instance)))


def _learning(truth: Truth, run: LearnerRun, task: Task) -> Exhibit:
    world = task.instance.world
    runs = [learning for learning in reference_runs(run.rule, task, _RUNS) if len(learning.steps) == task.episodes]
    most = calibration(truth, run.rule, task).most_change
    q = np.mean([learning.q for learning in runs], axis=0)
    greedy = q == q.max(axis=1, keepdims=True)
    returns = np.array([learning.returns for learning in runs])
    steps = np.array([learning.steps for learning in runs], dtype=np.float64)
    curves = []
    for label, by_run in (("reward per episode", returns), ("steps per episode", steps)):
        x, means = binned(by_run, task.episodes)
        mean, spread = means.mean(axis=0), means.std(axis=0)
        line = curve(f"mean of {len(runs)} runs, ± one standard deviation", x, mean, mean - spread, mean + spread)
        curves.append(CurvePicture(title=label.capitalize(), x_label="episode", y_label=label, curves=(line,)))
    visits = np.mean([learning.visits for learning in runs], axis=0)
    return Exhibit(
        title=f"{RULE_NAMES[run.rule]} on {task.instance.name}",
        facts=(
            (
                "Settings",
                f"{run.episodes} episodes, alpha {run.alpha}, gamma {run.gamma:g}, epsilon {run.epsilon:g}",
            ),
            ("Mean reward in the last tenth", f"{returns[:, -max(1, task.episodes // 10) :].mean():.2f}"),
            (
                "Settled means",
                f"values move by at most {most.values:.3g}; at most {most.policy:.0%} of actions change",
            ),
        ),
        pictures=(
            *curves,
            *policy_picture(world, "Preferred directions, from the mean table", greedy),
            *grid_picture(world, "Mean visits", heat=visits, heat_label="visits"),
            *grid_picture(world, "Mean values", heat=q.max(axis=1), heat_label="max Q", actions=greedy),
        ),
    )


def _sweep(run: LearnerRun, task: Task) -> Exhibit:
    pictures = []
    for setting, values in _SWEEPS.items():
        tasks = [replace(task, rates=replace(task.rates, **{setting: value})) for value in values]  # type: ignore[arg-type]
        means = np.array([[r.returns.mean() for r in reference_runs(run.rule, t, _SWEEP_RUNS)] for t in tasks])
        mean, spread = means.mean(axis=1), means.std(axis=1)
        label = f"mean of {_SWEEP_RUNS} runs, ± one standard deviation"
        line = curve(label, np.array(values), mean, mean - spread, mean + spread)
        title = f"{RULE_NAMES[run.rule]} by {setting}"
        pictures.append(CurvePicture(title=title, x_label=setting, y_label="mean reward per episode", curves=(line,)))
    return Exhibit(title=f"{RULE_NAMES[run.rule]} at other settings", pictures=tuple(pictures))
