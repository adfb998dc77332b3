"""The wrong update rules that students write, each under a stable name."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import get_args

from reference import replay
from reference.replay import MONTE_CARLO, Ahead, Rates, Returns, RuleName, Step, Table, Target, Update, one_step

# From the old value, the reward, the value ahead, alpha and gamma, to the new value.
Formula = Callable[[float, float, float, float, float], float]

_FORMULAS: dict[str, Formula] = {
    "old-value-not-subtracted": lambda q, r, v, a, g: q + a * (r + g * v),
    "assigns-the-change": lambda q, r, v, a, g: a * (r + g * v - q),
    "old-value-dropped": lambda q, r, v, a, g: a * (r + g * v),
    "old-value-subtracted-twice": lambda q, r, v, a, g: (1 - a) * q + a * (r + g * v - q),
    "sign-flipped": lambda q, r, v, a, g: q - a * (r + g * v - q),
    "old-value-discounted": lambda q, r, v, a, g: q + a * (r + g * (v - q)),
    "reward-discounted": lambda q, r, v, a, g: q + a * (g * (r + v) - q),
    "reward-left-out": lambda q, r, v, a, g: q + a * (g * v - q),
    "reward-clipped": lambda q, r, v, a, g: q + a * (min(max(r, -1), 1) + g * v - q),
}
_RATES: dict[str, Callable[[Rates], Rates]] = {
    "no-discount": lambda rates: replace(rates, gamma=1),
    "no-bootstrap": lambda rates: replace(rates, gamma=0),
    "no-step-size": lambda rates: replace(rates, alpha=1),
    "step-size-reversed": lambda rates: replace(rates, alpha=1 - rates.alpha),
    "alpha-gamma-swapped": lambda rates: replace(rates, alpha=rates.gamma, gamma=rates.alpha),
    "epsilon-as-alpha": lambda rates: replace(rates, alpha=rates.epsilon),
}
_AHEADS: dict[str, Ahead] = {
    "min-for-max": lambda row, step, rates: min(row),
    "mean-for-max": lambda row, step, rates: sum(row) / len(row),
    "same-action-ahead": lambda row, step, rates: row[step.action],
    "max-floored-at-zero": lambda row, step, rates: max(0, *row),
}
_TARGETS: dict[str, Target] = {
    "bootstrap-discounted-once": lambda rewards, v, g: replay.discounted(rewards, 0, g) + g * v,
    "bootstrap-not-discounted": lambda rewards, v, g: replay.discounted(rewards, 0, g) + v,
    "bootstrap-left-out": lambda rewards, v, g: replay.discounted(rewards, 0, g),
    "rewards-not-discounted": lambda rewards, v, g: sum(rewards) + g ** len(rewards) * v,
    "reward-discounted": lambda rewards, v, g: replay.discounted([g * r for r in rewards], v, g),
}
_RETURNS: dict[str, Returns] = {
    "whole-episodes-return": lambda e, v, g: replay.returns_after(e, v, g)[:1] * len(e),
    "return-runs-forwards": lambda e, v, g: list(accumulate((s.reward for s in e), lambda total, r: r + g * total)),
    "discounted-from-the-start": lambda e, v, g: [
        g**t * total for t, total in enumerate(replay.returns_after(e, v, g))
    ],
    "reward-discounted": lambda e, v, g: [g * total for total in replay.returns_after(e, v, g)],
}
LONGEST_N = 8


def mistakes_for(rule: RuleName) -> Iterator[tuple[str, Update]]:
    """A name may come with several updates. Some keep count of what they have seen, so each serves one replay."""
    for other in get_args(RuleName):
        if other not in (rule, "n_step_sarsa"):
            yield from ((f"is-{other.replace('_', '-')}", form.low) for form in replay.right_forms(other))
    for form in replay.right_forms(rule):
        yield from ((name, _with_rates(form.low, change)) for name, change in _RATES.items())
        if replay.aheads_of(rule):
            yield "alpha-decays", _averaging(form.low)
    if rule == "expected_sarsa":
        yield "chances-do-not-sum", one_step(_without_exploring_the_best)
    if rule == "n_step_sarsa":
        yield from _n_step_mistakes()
    if rule in MONTE_CARLO:
        yield from _monte_carlo_mistakes(rule)
    for ahead in replay.aheads_of(rule):
        yield from _one_step_mistakes(ahead)
    if replay.aheads_of(rule):
        yield from ((name, one_step(ahead)) for name, ahead in _AHEADS.items())
        for first_index in (0, 1):
            yield "argmax-for-max", one_step(partial(_index_of_best, first_index))


def _n_step_mistakes() -> Iterator[tuple[str, Update]]:
    ahead = partial(replay.taken, max)
    yield "last-updates-missing", replay.n_step(ahead, finish=False)
    yield "is-n-step-q-learning", replay.n_step(replay.best)
    yield from ((name, replay.n_step(ahead, target=target)) for name, target in _TARGETS.items())
    for n in range(2, LONGEST_N + 1):
        yield "wrong-n", _with_rates(replay.n_step(ahead), partial(replace, n=n))


def _monte_carlo_mistakes(rule: RuleName) -> Iterator[tuple[str, Update]]:
    yield "last-visit", replay.monte_carlo("last")
    for form in replay.monte_carlo_forms(rule):
        yield "sample-average", _with_rates(form(), partial(replace, averages=True))
        yield from ((name, form(returns=returns)) for name, returns in _RETURNS.items())


def _one_step_mistakes(ahead: Ahead) -> Iterator[tuple[str, Update]]:
    right = one_step(ahead)

    def instead(change: Callable[[list[Step], int], Step | None]) -> Update:
        """The right update, made from a step that was misread, or not made."""

        def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
            if (step := change(episode, position)) is not None:
                right(q, [step], 0, rates)

        return update

    for name, formula in _FORMULAS.items():
        yield name, _with_formula(ahead, formula)
    yield "integer-table", _in_whole_numbers(right)
    for masked in (True, False):
        yield "bootstraps-from-same-state", instead(partial(_staying, masked))
    yield "updates-next-state", instead(lambda e, i: e[i]._replace(state=e[i].next_state))
    yield "state-not-advanced", instead(lambda e, i: e[i]._replace(state=e[0].state))
    yield "reward-from-previous-step", instead(lambda e, i: e[i]._replace(reward=e[i - 1].reward if i else 0))
    yield "reward-from-previous-step", instead(_carrying_reward())
    yield (
        "reward-from-next-step",
        instead(lambda e, i: e[i]._replace(reward=e[min(i + 1, len(e) - 1)].reward)),
    )
    yield "reward-accumulated", instead(lambda e, i: e[i]._replace(reward=sum(s.reward for s in e[: i + 1])))
    yield "last-step-skipped", instead(lambda e, i: None if e[i].terminated else e[i])
    yield "last-reward-dropped", instead(lambda e, i: e[i]._replace(reward=0) if e[i].terminated else e[i])
    yield "only-last-step-updated", instead(lambda e, i: e[i] if e[i].terminated else None)

    def last_step_overwrites(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        right(q, episode, position, replace(rates, alpha=1) if episode[position].terminated else rates)

    def twice(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        right(q, episode, position, rates)
        right(q, episode, position, rates)

    def afterwards(order: int, q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        if position == len(episode) - 1:
            for earlier in range(len(episode))[::order]:
                right(q, episode, earlier, rates)

    yield "last-step-overwrites", last_step_overwrites
    yield "updates-twice", twice
    yield "updates-backwards", partial(afterwards, -1)


def _staying(masked: bool, episode: list[Step], position: int) -> Step:
    step = episode[position]
    return step._replace(next_state=step.state, terminated=step.terminated and masked)


def _without_exploring_the_best(row: list[float], step: Step, rates: Rates) -> float:
    return (1 - rates.epsilon) * max(row) + rates.epsilon * (sum(row) - max(row)) / len(row)


def _index_of_best(first_index: int, row: list[float], step: Step, rates: Rates) -> float:
    return row.index(max(row)) + first_index


def _carrying_reward() -> Callable[[list[Step], int], Step]:
    """The reward of the step before, also across the end of an episode."""
    rewards = [0.0]

    def change(episode: list[Step], position: int) -> Step:
        rewards.append(episode[position].reward)
        return episode[position]._replace(reward=rewards.pop(0))

    return change


def _with_formula(ahead: Ahead, formula: Formula) -> Update:
    def update(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        step = episode[position]
        value = 0.0 if step.terminated else ahead(q[step.next_state], step, rates)
        row = q[step.state]
        row[step.action] = formula(row[step.action], step.reward, value, rates.alpha, rates.gamma)

    return update


def _with_rates(update: Update, change: Callable[[Rates], Rates]) -> Update:
    changed: dict[Rates, Rates] = {}

    def wrong(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        update(q, episode, position, changed.get(rates) or changed.setdefault(rates, change(rates)))

    return wrong


def _in_whole_numbers(update: Update) -> Update:
    is_converted = False

    def wrong(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        nonlocal is_converted
        if not is_converted:
            q[:], is_converted = [[float(int(value)) for value in row] for row in q], True
        update(q, episode, position, rates)
        row, action = q[episode[position].state], episode[position].action
        row[action] = int(row[action])

    return wrong


def _averaging(update: Update) -> Update:
    """Alpha is one over the number of visits."""
    visits: Counter[tuple[int, int]] = Counter()

    def wrong(q: Table, episode: list[Step], position: int, rates: Rates) -> None:
        cell = episode[position].state, episode[position].action
        visits[cell] += 1
        update(q, episode, position, replace(rates, alpha=1 / visits[cell]))

    return wrong
