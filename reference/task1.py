"""Task 1 of the hidden-rewards assignment: how often each schedule and gamma finds the goal."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, product

import numpy as np

from reference.learners import Schedule, Settings, learn
from reference.mdp import Floats, World
from reference.solvers import follow, greedy_policy

SCHEDULES: Mapping[str, Schedule] = {
    "1/k": lambda k: 1 / k,
    "100/(100+k)": lambda k: 100 / (100 + k),
    "(1+log k)/k": lambda k: (1 + np.log(k)) / k,
    "(1+5 log k)/k": lambda k: (1 + 5 * np.log(k)) / k,
}
GAMMAS = (0.5, 0.9)
TRIALS = 3000

_LEAST_ALPHA = 0.005
_USUAL_THRESHOLD = 0.005
_THRESHOLDS = (1.0, 0.05, _USUAL_THRESHOLD, None)  # at which programs call Q settled; some never do
_STEP_CAP = 500  # of a trial, in the form that has no cut-off on alpha
# Runs still unsettled after this many steps are judged as they stand. In full, some take 60 million.
_STEP_BUDGETS = {"step": 1_500_000, "episode": 400_000}
_REPEATS = 2


@dataclass(frozen=True)
class Task1Row:
    schedule: str
    gamma: float
    reached: int  # runs whose final greedy policy reaches the goal
    runs: int
    mean_steps: float | None  # of training, over those runs; it stands in for their time


def task1_table(world: World, seed: int, runs: int = 10) -> tuple[Task1Row, ...]:
    """The table, by gamma and then schedule, from the form of program that nearly all students write."""
    seeds = _seeds(seed)
    rows = []
    for gamma, schedule in product(GAMMAS, SCHEDULES):
        learnings = [learn(world, _usual_form(schedule, gamma), 0.0, next(seeds)) for _ in range(runs)]
        steps = [int(learning.steps.sum()) for learning in learnings if _reaches_goal(world, learning.q)]
        rows.append(Task1Row(schedule, gamma, len(steps), runs, sum(steps) / len(steps) if steps else None))
    return tuple(rows)


def plausible_counts(
    world: World, seed: int, runs: int = 10, error: float = 1e-6
) -> Mapping[tuple[str, float], tuple[int, int]]:
    """For each schedule and gamma, the least and most goal-reaching runs that a correct program reports.

    Where the form of the program or luck ever changed the outcome, every count is plausible: correct forms
    differ by as much as 0 against 10. Where all runs agreed, an exact bound says how many of a student's may
    still differ. `error` is for the whole table, and holds if forms that agreed share one chance.
    """
    seeds = _seeds(seed)
    cells = list(product(SCHEDULES, GAMMAS))
    ranges = {}
    for schedule, gamma in cells:
        forms = _correct_forms(world, schedule, gamma) * _REPEATS
        outcomes = (outcome for form in forms for outcome in _outcomes_at_each_threshold(*form, next(seeds)))
        reached = next(outcomes)
        if any(outcome != reached for outcome in outcomes):
            ranges[schedule, gamma] = (0, runs)
        else:
            # The two meanings of k behave too differently to pool, and each has half of the runs.
            others = most_exceptions(len(forms) // 2, runs, error / (2 * len(cells)))
            ranges[schedule, gamma] = (runs - others, runs) if reached else (0, others)
    return ranges


def most_exceptions(agreed: int, runs: int, error: float) -> int:
    """How many of `runs` more may differ after `agreed` runs all came out alike, by Fisher's exact test.

    Whatever the true chance, k exceptions all fall among the later runs with the probability below.
    """
    return max(k for k in range(runs + 1) if math.comb(runs, k) / math.comb(agreed + runs, k) > error)


def _seeds(seed: int) -> Iterator[int]:
    rng = np.random.default_rng(seed)
    return (int(rng.integers(2**63)) for _ in count())


def _usual_form(schedule: str, gamma: float) -> Settings:
    return Settings(
        "q_learning",
        TRIALS,
        alpha=1.0,
        gamma=gamma,
        epsilon=1.0,
        explore_non_greedy=True,
        alpha_schedule=SCHEDULES[schedule],
        epsilon_schedule=SCHEDULES[schedule],
        cap_alpha=False,
        least_alpha=_LEAST_ALPHA,
        settled=_USUAL_THRESHOLD,
    )


def _correct_forms(world: World, schedule: str, gamma: float) -> list[tuple[World, Settings]]:
    usual = _usual_form(schedule, gamma)
    by_step = replace(usual, step_budget=_STEP_BUDGETS["step"])
    by_trial = replace(usual, schedule_by="episode", step_budget=_STEP_BUDGETS["episode"])
    trials = [
        *[(world, by_trial)] * 3,  # as many as the forms below, in which k is the step
        (world, by_step),
        (world, replace(by_step, least_alpha=10 * _LEAST_ALPHA)),
        (replace(world, max_steps=_STEP_CAP), replace(by_step, least_alpha=0.0)),
    ]
    choices = list(product((True, False), repeat=3))
    return [
        (place, replace(settings, explore_non_greedy=non_greedy, random_ties=ties, cap_alpha=cap))
        for (non_greedy, ties, cap), (place, settings) in product(choices, trials)
    ]


def _outcomes_at_each_threshold(world: World, settings: Settings, seed: int) -> Iterator[bool]:
    """Whether one run has found the goal at each point where some program would stop it."""
    change = math.inf
    for threshold in _THRESHOLDS:
        if threshold is not None and change <= threshold:
            continue  # it stopped at the same trial as for the threshold before
        learning = learn(world, replace(settings, settled=threshold), 0.0, seed)
        yield _reaches_goal(world, learning.q)
        change = learning.last_change
        if threshold is not None and change > threshold:
            return  # it ran to the end, as it would for every tighter threshold


def _reaches_goal(world: World, q: Floats) -> bool:
    mdp = world.mdp
    if np.isnan(q).any():  # an alpha above 1 can make the table diverge
        return False
    path = follow(mdp, greedy_policy(q, mdp.allowed), int(mdp.start.argmax()), mdp.n_states)
    return bool(mdp.terminal[path[-1]])
