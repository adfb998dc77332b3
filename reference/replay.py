"""Replaying a trace under an update rule, to find the table that the rule must have left."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, repeat
from typing import Literal, NamedTuple

import numpy as np

from reference.mdp import Floats
from reference.trace import Trace

RuleName = Literal["q_learning", "sarsa", "expected_sarsa", "n_step_sarsa", "monte_carlo", "every_visit_monte_carlo"]
MONTE_CARLO: tuple[RuleName, ...] = ("monte_carlo", "every_visit_monte_carlo")
Table = list[list[float]]


@dataclass(frozen=True)
class Rates:
    alpha: float
    gamma: float
    epsilon: float = 0.0
    temperature: float | None = None  # softmax in place of epsilon-greedy
    n: int = 1
    averages: bool = False  # Monte Carlo with one over a pair's count of returns in place of alpha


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
# From several steps' rewards, the value ahead of them and gamma: the first step's target, and every step's.
Target = Callable[[Sequence[float], float, float], float]
Returns = Callable[[list[Step], float, float], list[float]]


@dataclass(frozen=True, eq=False)
class Replay:
    q: Floats
    # For each step, the row of its state just before and just after the previous step's update. A correct
    # learner may have chosen its action from either.
    rows_before: Floats
    rows_after: Floats


def episodes_of(trace: Trace) -> list[list[Step]]:
    following = np.roll(trace.actions, -1).astype(object)
    following[trace.last] = None
    columns = (trace.states, trace.actions, trace.rewards, trace.next_states, following, trace.terminated)
    # Step._make does the same through Python, in twice the time.
    steps = list(map(tuple.__new__, repeat(Step), zip(*(column.tolist() for column in columns), strict=True)))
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


def expected(among: Literal["all", "others", "worse"], row: list[float], step: Step, rates: Rates) -> float:
    """Exploring picks among all actions, all but one of the best, or those that are worse than the best."""
    top = max(row)
    if rates.temperature is not None:
        weights = [math.exp((value - top) / rates.temperature) for value in row]
        return sum(weight * value for weight, value in zip(weights, row, strict=True)) / sum(weights)
    left_out = 0 if among == "all" else 1 if among == "others" else row.count(top)
    explored = (sum(row) - left_out * top) / (len(row) - left_out) if left_out < len(row) else top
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


def discounted(rewards: Sequence[float], ahead: float, gamma: float) -> float:
    for reward in reversed(rewards):
        ahead = reward + gamma * ahead
    return ahead


def n_step(ahead: Ahead, at_cap: bool = True, *, finish: bool = True, target: Target = discounted) -> Update:
    """`finish`: whether the last n - 1 steps of an episode get their updates when it ends."""

    def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        step = episode[position]
        ended = step.next_action is None
        bootstraps = not step.terminated and (at_cap or not ended)
        # At a step cap, the last updates can change the row from which they bootstrap, and may have read it first.
        as_found = q[step.next_state][:] if ended else []
        oldest = position - rates.n + 1
        for start in range(max(oldest, 0), (position if ended and finish else oldest) + 1):
            value = ahead(q[step.next_state] + as_found, step, rates) if bootstraps else 0.0
            total = target([earlier.reward for earlier in episode[start : position + 1]], value, rates.gamma)
            row, action = q[episode[start].state], episode[start].action
            row[action] += rates.alpha * (total - row[action])

    return update


def returns_after(episode: list[Step], ahead: float, gamma: float) -> list[float]:
    """The discounted return from each step on."""
    totals = accumulate((step.reward for step in reversed(episode)), lambda total, r: r + gamma * total, initial=ahead)
    return list(totals)[:0:-1]


def monte_carlo(
    visits: Literal["first", "last", "every"],
    backwards: bool = False,
    *,
    at_cap: Callable[[list[float]], float] | None = None,
    returns: Returns = returns_after,
) -> Update:
    """With a constant alpha, the order of two updates of one cell matters. It keeps counts, so it serves one replay.

    `at_cap` values the state in which an episode is cut off, from its row.
    """
    counts: Counter[tuple[int, int]] = Counter()

    def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        if position < len(episode) - 1:
            return
        last = episode[position]
        ahead = at_cap(q[last.next_state]) if at_cap and not last.terminated else 0.0
        pairs = list(zip(((s.state, s.action) for s in episode), returns(episode, ahead, rates.gamma), strict=True))
        if visits != "every":
            pairs = list(dict(pairs if visits == "last" else pairs[::-1]).items())
        for (state, action), total in pairs[::-1] if backwards else pairs:
            counts[state, action] += 1
            alpha = 1 / counts[state, action] if rates.averages else rates.alpha
            q[state][action] += alpha * (total - q[state][action])

    return update


def monte_carlo_forms(rule: RuleName) -> list[Callable[..., Update]]:
    """The right ways to count and order an episode's visits; none for the other rules."""
    if rule == "every_visit_monte_carlo":
        return [partial(monte_carlo, "every", backwards) for backwards in (True, False)]
    return [partial(monte_carlo, "first")] if rule == "monte_carlo" else []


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
        "expected_sarsa": (partial(expected, "all"), partial(expected, "others"), partial(expected, "worse")),
    }
    return by_rule.get(rule, ())


def right_forms(rule: RuleName) -> Iterator[Form]:
    """The exact forms come before those that have bounds."""
    if rule in MONTE_CARLO:
        yield from (Form(form()) for form in monte_carlo_forms(rule))
        yield from (Form(form(at_cap=min), form(at_cap=max)) for form in monte_carlo_forms(rule))
    elif rule in ("sarsa", "n_step_sarsa"):
        build = one_step if rule == "sarsa" else n_step
        yield Form(build(partial(taken, max), False))
        yield Form(build(partial(taken, min), True), build(partial(taken, max), True))
        if rule == "n_step_sarsa":
            # At a step cap, some of the last updates may bootstrap and others not, or the short ones may be left out.
            yield Form(
                n_step(partial(taken, lambda row: min(0, *row))), n_step(partial(taken, lambda row: max(0, *row)))
            )
            yield from (Form(*map(_unfinished_at_cap, ends)) for ends in ((min, max), (lambda row: 0.0,)))
    else:
        yield from (Form(one_step(ahead, at_cap)) for ahead in aheads_of(rule) for at_cap in (True, False))


def _unfinished_at_cap(unseen: Callable[[list[float]], float]) -> Update:
    by_ending = {finish: n_step(partial(taken, unseen), finish=finish) for finish in (True, False)}
    return lambda q, episode, position, rates: by_ending[episode[position].terminated](q, episode, position, rates)
