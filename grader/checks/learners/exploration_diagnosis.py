"""Naming what a learner does in place of the exploration that was asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reference.choices import Behaviour, Choices, epsilon_greedy, evidence_against, right_behaviours, softmax
from reference.mdp import Floats
from reference.statistics import log_evidence, rejects

# A wrong behaviour is named if the evidence against it is weaker than this. The true one nearly always is.
_FITS = 1e-3
_SURELY_NOT = 1e-7
_LEAST_OWN_RATE = 0.03
_OWN_TEMPERATURES = np.geomspace(0.05, 50, 61)

_EPSILON = "Take a random action with probability epsilon, drawn anew in each step, and otherwise the best one."
_SOFTMAX = "Draw each action with a probability proportional to exp(Q[s, a] / temperature)."
_AS_GIVEN = "Use the value that you are given, unchanged, for the whole run."

BUGS: dict[str, tuple[str, str]] = {
    "never-explores": ("always takes the best action, and never explores", "{rule}"),
    "always-random": ("picks every action at random, whatever its table says", "{rule}"),
    "epsilon-inverted": (
        "explores with probability 1 - epsilon",
        "Explore when the random number is below epsilon.",
    ),
    "epsilon-ignored": ("explores at the same rate whatever epsilon it is given", _AS_GIVEN),
    "exploration-decays": ("explores less and less, as with a decaying epsilon or temperature", _AS_GIVEN),
    "prefers-worst": ("exploits the action with the lowest value", "Use argmax, and not argmin."),
    "action-never-explored": (
        "never picks one of the actions when it explores",
        "Check the bounds of your random draw: NumPy leaves the upper one out.",
    ),
    "explores-by-episode": ("decides once for each episode whether to explore", "{rule}"),
    "acts-on-initial-table": (
        "chooses its actions from initial_q, and not from what it has learned",
        "{rule}",
    ),
    "acts-on-previous-state": (
        "chooses its next action by the values of the state that it has left",
        "Choose a2 from the row of s2, the state that env.step(a) returned.",
    ),
    "temperature-multiplied": ("multiplies by the temperature, where it should divide", "{rule}"),
    "temperature-ignored": ("uses the same temperature whatever it is given", _AS_GIVEN),
    "softmax-sign": ("makes the actions with the lowest values the likeliest", "{rule}"),
    "not-softmax": ("stays epsilon-greedy when it is given a temperature", "{rule}"),
    "softmax-overflow": (
        "fails when Q / temperature is large, where exp() overflows",
        "Subtract the largest value in the row before you call exp(). The probabilities stay the same.",
    ),
}


def rule_in_words(is_softmax: bool) -> str:
    return _SOFTMAX if is_softmax else _EPSILON


def name_bug(frozen: Sequence[Choices]) -> str | None:
    """From runs at two settings on a table that stood still. None unless exactly one explanation fits both."""
    if len(frozen) < 2:
        return None
    if not any(choices.explored.any() for choices in frozen):
        return "never-explores"
    if any(map(decays, frozen)):
        return "exploration-decays"
    # Choosing at random is also the extreme of an epsilon or a temperature of one's own, so bad luck must not
    # pass it on to those.
    if not rejects(evidence_against([partial(epsilon_greedy, epsilon=1, among_all=True)], frozen), _SURELY_NOT):
        return "always-random"
    fitting = {name for name, wrong in _wrong_behaviours(frozen) if fits([wrong], frozen)}
    if fits(right_behaviours(frozen[0].temperature is not None), [_from_the_state_before(c) for c in frozen]):
        fitting.add("acts-on-previous-state")
    return fitting.pop() if len(fitting) == 1 else None


def fits(behaviours: Sequence[Behaviour], samples: Sequence[Choices]) -> bool:
    return not rejects(evidence_against(behaviours, samples), _FITS)


def decays(choices: Choices) -> bool:
    """Early on it explores far more than in the second half, beyond any doubt about the latter's rate."""
    late = choices.explored[choices.progress >= 0.5]
    most = (late.sum() + 3 * np.sqrt(late.sum()) + 5) / max(len(late), 1)
    for share in (0.01, 0.05, 0.25):
        early = choices.explored[choices.progress < share]
        if most < 1 and rejects(log_evidence(early, np.zeros(len(early)), np.full(len(early), most)), 1e-4):
            return True
    return False


def _from_the_state_before(choices: Choices) -> Choices:
    return replace(choices, rows=np.where(choices.first[:, None], choices.rows, np.roll(choices.rows, 1, axis=0)))


def _by_episode(among_all: bool, choices: Choices) -> Floats:
    """An episode is random with probability epsilon. Each greedy step makes that less likely, and any other certain."""
    greedy_by_luck = 1 / choices.rows.shape[1] if among_all else 0.0
    chances, is_random = [], choices.epsilon
    for first, explored in zip(choices.first, choices.explored, strict=True):
        is_random = choices.epsilon if first else is_random
        chances.append(is_random)
        lucky = is_random * greedy_by_luck
        is_random = 1.0 if explored or is_random == 1 else lucky / (lucky + 1 - is_random)
    share = np.array(chances)[:, None]
    return np.asarray(share * epsilon_greedy(choices, 1, among_all) + (1 - share) * (choices.ranks == 0))


def _wrong_behaviours(frozen: Sequence[Choices]) -> Iterator[tuple[str, Behaviour]]:
    if frozen[0].temperature is not None:
        yield "temperature-multiplied", lambda c: softmax(c, 1 / (c.temperature or 1))
        yield "softmax-sign", lambda c: softmax(c, -(c.temperature or 1))
        likeliest = max(_OWN_TEMPERATURES, key=lambda temperature: _log_likelihood(frozen, temperature))
        yield "temperature-ignored", partial(softmax, temperature=likeliest)
        for among_all in (True, False):
            yield "not-softmax", partial(_with_epsilon, among_all, 1, 0)
        return
    for among_all in (True, False):
        yield "epsilon-inverted", partial(_with_epsilon, among_all, -1, 0)
        yield "explores-by-episode", partial(_by_episode, among_all)
        yield "prefers-worst", partial(_with_epsilon, among_all, 1, -1)
    rate = float(np.concatenate([choices.explored for choices in frozen]).mean())
    if rate >= _LEAST_OWN_RATE:
        yield "epsilon-ignored", partial(epsilon_greedy, epsilon=rate, among_all=False)
    explored = np.concatenate([choices.actions[choices.explored] for choices in frozen])
    never = set(range(frozen[0].rows.shape[1])) - set(explored.tolist())
    if len(never) == 1:
        yield "action-never-explored", partial(_without_action, never.pop())


def _with_epsilon(among_all: bool, sign: int, favourite_rank: int, choices: Choices) -> Floats:
    epsilon = choices.epsilon if sign > 0 else 1 - choices.epsilon
    return epsilon_greedy(choices, epsilon, among_all, favourite_rank=favourite_rank)


def _without_action(action: int, choices: Choices) -> Floats:
    others = np.arange(choices.rows.shape[1]) != action
    return np.asarray((1 - choices.epsilon) * (choices.ranks == 0) + choices.epsilon * others / others.sum())


def _log_likelihood(samples: Sequence[Choices], temperature: float) -> float:
    chances = (softmax(c, temperature)[np.arange(len(c)), c.actions] for c in samples)
    return sum(float(np.log(chance + 1e-300).sum()) for chance in chances)
