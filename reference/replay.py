"""Replaying a trace under an update rule, to find the table that the rule must have left."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from reference.mdp import Floats
from reference.trace import Trace

RuleName = Literal["q_learning", "sarsa", "expected_sarsa", "n_step_sarsa", "monte_carlo", "every_visit_monte_carlo"]
Table = list[list[float]]


@dataclass(frozen=True)
class Rates:
    alpha: float
    gamma: float
    epsilon: float = 0.0
    temperature: float | None = None  # softmax in place of epsilon-greedy
    n: int = 1


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    next_action: int | None  # None on an episode's last step
    terminated: bool


# What the state after a step is taken to be worth, given its row of the table.
Ahead = Callable[[list[float], Step, Rates], float]
# What a learner does to its table after the step at a position in an episode.
Update = Callable[[Table, list[Step], int, Rates], None]


@dataclass(frozen=True, eq=False)
class Replay:
    q: Floats
    # For each step, the row of its state just before and just after the previous step's update. A correct
    # learner may have chosen its action from either.
    rows_before: Floats
    rows_after: Floats


def episodes_of(trace: Trace) -> list[list[Step]]:
    following = [None if last else a for a, last in zip(np.roll(trace.actions, -1).tolist(), trace.last, strict=True)]
    columns = (
        trace.states.tolist(),
        trace.actions.tolist(),
        trace.rewards.tolist(),
        trace.next_states.tolist(),
    )
    steps = list(map(Step, *columns, following, trace.terminated.tolist()))
    starts = np.flatnonzero(trace.first).tolist()
    return [steps[start:end] for start, end in zip(starts, [*starts[1:], len(steps)], strict=False)]


def final_table(episodes: list[list[Step]], initial_q: Floats, update: Update, rates: Rates) -> Floats:
    q = initial_q.tolist()
    for episode in episodes:
        for position in range(len(episode)):
            update(q, episode, position, rates)
    return np.array(q)


def replay(episodes: list[list[Step]], initial_q: Floats, update: Update, rates: Rates) -> Replay:
    q = initial_q.tolist()
    before: list[float] = []
    after: list[float] = []
    for episode in episodes:
        row = q[episode[0].state][:]
        for position, step in enumerate(episode):
            before += row
            after += q[step.state]
            row = q[step.next_state][:]
            update(q, episode, position, rates)
    width = initial_q.shape[1]
    return Replay(np.array(q), np.array(before).reshape(-1, width), np.array(after).reshape(-1, width))


def best(row: list[float], step: Step, rates: Rates) -> float:
    return max(row)


def taken(unseen: Callable[[list[float]], float], row: list[float], step: Step, rates: Rates) -> float:
    """At a step cap the next action is never taken, so `unseen` stands in for its value."""
    return unseen(row) if step.next_action is None else row[step.next_action]


def expected(among_all: bool, row: list[float], step: Step, rates: Rates) -> float:
    top = max(row)
    if rates.temperature is not None:
        weights = [math.exp((value - top) / rates.temperature) for value in row]
        return sum(weight * value for weight, value in zip(weights, row, strict=True)) / sum(weights)
    explored = sum(row) / len(row) if among_all or len(row) == 1 else (sum(row) - top) / (len(row) - 1)
    return (1 - rates.epsilon) * top + rates.epsilon * explored


def one_step(ahead: Ahead, at_cap: bool = True) -> Update:
    """`at_cap`: whether the learner bootstraps on a step that is cut off."""

    def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        state, action, target, next_state, next_action, terminated = step = episode[position]
        if not terminated and (at_cap or next_action is not None):
            target += rates.gamma * ahead(q[next_state], step, rates)
        row = q[state]
        row[action] += rates.alpha * (target - row[action])

    return update


def n_step(ahead: Ahead, at_cap: bool = True, *, finish: bool = True) -> Update:
    """`finish`: whether the last n - 1 steps of an episode get their updates when it ends."""

    def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        step = episode[position]
        ended = step.next_action is None
        oldest = position - rates.n + 1
        for start in range(max(oldest, 0), (position if ended and finish else oldest) + 1):
            bootstraps = not step.terminated and (at_cap or not ended)
            target = ahead(q[step.next_state], step, rates) if bootstraps else 0.0
            for earlier in reversed(episode[start : position + 1]):
                target = earlier.reward + rates.gamma * target
            row, action = q[episode[start].state], episode[start].action
            row[action] += rates.alpha * (target - row[action])

    return update


def monte_carlo(visits: Literal["first", "last", "every"], backwards: bool = False) -> Update:
    """With a constant alpha, the order of two updates of one cell matters."""

    def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        if position < len(episode) - 1:
            return
        total, returns = 0.0, []
        for step in reversed(episode):
            total = step.reward + rates.gamma * total
            returns.append(((step.state, step.action), total))
        if visits != "every":
            returns = list(dict(returns if visits == "first" else returns[::-1]).items())
        for (state, action), total in returns if backwards else returns[::-1]:
            q[state][action] += rates.alpha * (total - q[state][action])

    return update


@dataclass(frozen=True)
class Form:
    """One way to write a rule. The table lies between those that `low` and `high` leave.

    They differ only where an action was never seen. Updates are monotone, so its least and greatest value
    give bounds that hold to the end.
    """

    low: Update
    high: Update | None = None


def aheads_of(rule: RuleName) -> tuple[Ahead, ...]:
    """The bootstrap values that a one-step rule may use; none for the other rules."""
    by_rule: dict[RuleName, tuple[Ahead, ...]] = {
        "q_learning": (best,),
        "sarsa": (partial(taken, max),),
        "expected_sarsa": (partial(expected, True), partial(expected, False)),
    }
    return by_rule.get(rule, ())


def right_forms(rule: RuleName) -> Iterator[Form]:
    if rule == "monte_carlo":
        yield Form(monte_carlo("first"))
    elif rule == "every_visit_monte_carlo":
        yield from (Form(monte_carlo("every", backwards)) for backwards in (True, False))
    elif rule in ("sarsa", "n_step_sarsa"):
        build = one_step if rule == "sarsa" else n_step
        yield Form(build(partial(taken, max), False))
        yield Form(build(partial(taken, min), True), build(partial(taken, max), True))
    else:
        yield from (Form(one_step(ahead, at_cap)) for ahead in aheads_of(rule) for at_cap in (True, False))
