"""The tabular learners, in each of the forms that a correct program may take."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from reference import learning_loop
from reference.mdp import Floats, Integers, World
from reference.replay import MONTE_CARLO, RuleName
from reference.trace import Trace

Schedule = Callable[[Floats], Floats]  # from k = 1, 2, ... to the factor on a rate

_RULES = {
    "q_learning": learning_loop.Q_LEARNING,
    "sarsa": learning_loop.SARSA,
    "expected_sarsa": learning_loop.EXPECTED_SARSA,
    "n_step_sarsa": learning_loop.N_STEP_SARSA,
    "monte_carlo": learning_loop.FIRST_VISIT,
    "every_visit_monte_carlo": learning_loop.EVERY_VISIT,
}
_LONGEST_DECAY = 100_000  # steps of one episode, after which a schedule holds its value
_NEVER = int(np.iinfo(np.int64).max)


@dataclass(frozen=True)
class Settings:
    rule: RuleName
    episodes: int
    alpha: float
    gamma: float
    epsilon: float = 0.0
    temperature: float | None = None  # softmax in place of epsilon-greedy
    n: int = 1  # of n-step SARSA
    averages: bool = False  # Monte Carlo averages its returns, and does not use alpha
    explore_non_greedy: bool = False  # exploring never takes the action that was chosen as greedy
    random_ties: bool = True  # or else the first of the best actions
    bootstrap_at_cap: bool = True  # Monte Carlo never does
    alpha_schedule: Schedule | None = None
    epsilon_schedule: Schedule | None = None
    schedule_by: Literal["step", "episode"] = "step"  # what k counts; steps start again with each episode
    cap_alpha: bool = True  # hold a scheduled alpha at 1 or less
    least_alpha: float = 0.0  # an episode ends when alpha falls below this
    settled: float | None = None  # training ends after an episode that changes no value by more than this
    step_budget: int = 100_000_000  # training ends after this many steps in all

    def __post_init__(self) -> None:
        if self.rule not in _RULES:
            raise ValueError(f"{self.rule!r} is not a rule. Use one of {', '.join(_RULES)}.")
        for name, value in (("alpha", self.alpha), ("gamma", self.gamma), ("epsilon", self.epsilon)):
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, and is {value}.")
        if self.temperature is not None and not self.temperature > 0:
            raise ValueError(f"temperature must be above 0, and is {self.temperature}.")
        if self.episodes < 0 or self.step_budget < 1 or self.n < 1:
            raise ValueError("episodes cannot be negative, and step_budget and n must be at least 1.")


@dataclass(frozen=True, eq=False)
class Learning:
    """One run. It has fewer episodes than were asked for only if it settled or spent its step budget."""

    q: Floats  # an action that is not allowed keeps its initial value
    returns: Floats  # (episodes,), undiscounted
    steps: Integers  # (episodes,)
    visits: Integers  # (states,), with each episode's first and last state
    trace: Trace | None
    last_change: float = math.inf  # the most that the last episode changed a value, if `settled` was set


def learn(
    world: World, settings: Settings, initial_q: Floats | float, seed: int, *, record_trace: bool = False
) -> Learning:
    """Train once; the same seed gives the same run. One initial value fills all but the terminal rows."""
    mdp = world.mdp
    table = np.asarray(initial_q, dtype=np.float64)
    if table.ndim == 0:
        table = np.where(mdp.terminal[:, None], 0.0, np.full(mdp.allowed.shape, table))
    if table.shape != mdp.allowed.shape:
        raise ValueError(f"initial_q must have the shape {mdp.allowed.shape}, and has {table.shape}.")
    if not mdp.allowed[~mdp.terminal].any(axis=1).all():
        raise ValueError("Every state that is not terminal needs an allowed action.")
    if settings.rule in MONTE_CARLO and world.max_steps is None:
        raise ValueError("Monte Carlo learns only when an episode ends, so its world needs max_steps.")
    learning = _train(world, settings, table, seed, None)
    # The compiled loop cannot grow an array, so a first pass finds the trace's length.
    return _train(world, settings, table, seed, int(learning.steps.sum())) if record_trace else learning


def _train(world: World, settings: Settings, initial_q: Floats, seed: int, recorded: int | None) -> Learning:
    mdp = world.mdp
    q = initial_q.copy()
    returns, steps = np.zeros(settings.episodes), np.zeros(settings.episodes, dtype=np.int64)
    visits, record = np.zeros(mdp.n_states, dtype=np.int64), np.zeros((recorded or 0, 3), dtype=np.int64)
    starts = np.flatnonzero(mdp.start)
    length = _LONGEST_DECAY if settings.schedule_by == "step" else settings.episodes
    waiting = (world.max_steps or 1) if settings.rule in MONTE_CARLO else settings.n
    episodes, change = learning_loop.run(
        np.ascontiguousarray(mdp.next_states, dtype=np.int64),
        _bounds(mdp.probabilities),
        np.ascontiguousarray(mdp.rewards, dtype=np.float64),
        np.ascontiguousarray(mdp.terminal),
        starts,
        _bounds(mdp.start[starts]),
        np.ascontiguousarray(np.argsort(~mdp.allowed, axis=1, kind="stable")),
        mdp.allowed.sum(axis=1),
        _decay(settings.alpha_schedule, settings.epsilon_schedule, length),
        _form(settings, world.max_steps),
        np.random.default_rng(seed),
        np.zeros((waiting, 2), dtype=np.int64),
        np.zeros(waiting),
        np.zeros((*q.shape, 2), dtype=np.int64),
        q,
        q.copy(),
        returns,
        steps,
        visits,
        record,
    )
    trace = _trace(world, record, steps[:episodes]) if recorded is not None else None
    return Learning(q, returns[:episodes], steps[:episodes], visits, trace, change)


def _bounds(probabilities: Floats) -> Floats:
    totals = np.cumsum(probabilities, axis=-1, dtype=np.float64)
    return np.ascontiguousarray(totals / totals[..., -1:])


@lru_cache(maxsize=8)
def _decay(alpha: Schedule | None, epsilon: Schedule | None, length: int) -> Floats:
    k = np.arange(1.0, length + 1) if alpha or epsilon else np.ones(1)
    return np.column_stack([schedule(k) if schedule else np.ones_like(k) for schedule in (alpha, epsilon)])


def _form(settings: Settings, max_steps: int | None) -> learning_loop.Form:
    return learning_loop.Form(
        rule=_RULES[settings.rule],
        alpha=float(settings.alpha),
        averages=bool(settings.averages),
        gamma=float(settings.gamma),
        epsilon=float(settings.epsilon),
        temperature=float(settings.temperature or 0),
        explore_non_greedy=bool(settings.explore_non_greedy),
        random_ties=bool(settings.random_ties),
        bootstrap_at_cap=bool(settings.bootstrap_at_cap),
        decay_by_step=settings.schedule_by == "step",
        largest_alpha=1.0 if settings.cap_alpha else math.inf,
        least_alpha=float(settings.least_alpha),
        settled=-1.0 if settings.settled is None else float(settings.settled),
        max_steps=int(max_steps or _NEVER),
        step_budget=int(settings.step_budget),
    )


def _trace(world: World, record: Integers, steps: Integers) -> Trace:
    states, actions, outcomes = record.T.copy()
    next_states = world.mdp.next_states[states, actions, outcomes]
    terminated = world.mdp.terminal[next_states]
    within_episode = np.arange(len(record)) - np.repeat(np.cumsum(steps) - steps, steps)
    return Trace(
        states=states,
        actions=actions,
        rewards=world.mdp.rewards[states, actions, outcomes],
        next_states=next_states,
        terminated=terminated,
        truncated=(within_episode + 1 == (world.max_steps or _NEVER)) & ~terminated,
        first=within_episode == 0,
    )
