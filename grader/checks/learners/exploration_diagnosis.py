"""Naming what a learner does in place of the exploration that was asked for."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reference.choices import Behaviour, Choices, epsilon_greedy, evidence_against, softmax
from reference.mdp import Floats
from reference.statistics import log_evidence, rejects

# A wrong behaviour is named if the evidence against it is weaker than this. The true one nearly always is.
_FITS = 1e-3
_CERTAIN = 1e-9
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
    if all(map(_by_episode, frozen)):
        return "explores-by-episode"
    fitting = {name for name, wrong in _wrong_behaviours(frozen) if fits([wrong], frozen)}
    # Choosing at random is also the extreme of an epsilon or a temperature of one's own.
    return "always-random" if "always-random" in fitting else fitting.pop() if len(fitting) == 1 else None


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


def _by_episode(choices: Choices) -> bool:
    """After an exploring step it explores as if at random, and far more than it does on the whole."""
    again = choices.explored[np.append(False, choices.explored[:-1]) & ~choices.first]
    n_actions = choices.rows.shape[1]
    at_random = np.full(len(again), 1 - 1 / n_actions), np.ones(len(again))
    usual = np.zeros(len(again)), np.full(len(again), choices.explored[choices.first].mean())
    return not rejects(log_evidence(again, *at_random), _FITS) and rejects(log_evidence(again, *usual), _CERTAIN)


def _wrong_behaviours(frozen: Sequence[Choices]) -> Iterator[tuple[str, Behaviour]]:
    yield "always-random", partial(epsilon_greedy, epsilon=1, among_all=True)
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
