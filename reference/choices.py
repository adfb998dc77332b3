"""Testing whether the actions in a trace were chosen the way that an exploration strategy chooses them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reference.mdp import Flags, Floats, Integers
from reference.statistics import log_evidence, log_mean

Steps = Integers | slice

_EARLY_SHARES = (0.01, 0.05, 0.25)


@dataclass(frozen=True, eq=False)
class Choices:
    """The steps of one run at which it is certain what the learner's table said."""

    rows: Floats  # (steps, actions), of the table
    actions: Integers
    progress: Floats  # the share of the run's episodes that came before
    first: Flags  # of an episode
    epsilon: float
    temperature: float | None
    precision: float  # of the rows

    def __len__(self) -> int:
        return len(self.actions)

    @cached_property
    def ranks(self) -> Integers:
        """For each step and action, 0 for the best action."""
        return np.argsort(np.argsort(-self.rows, axis=1), axis=1)

    @cached_property
    def explored(self) -> Flags:
        return np.asarray(self.ranks[np.arange(len(self)), self.actions] > 0)

    @cached_property
    def events(self) -> list[tuple[Steps, Floats, Flags]]:
        """For some of the steps: a set of actions, known before the step, and whether one of them was taken."""
        taken = np.arange(len(self)), self.actions
        return [(steps, actions[steps].astype(np.float64), actions[taken][steps]) for steps, actions in self._events()]

    def _events(self) -> Iterator[tuple[Steps, Flags]]:
        always, greedy = slice(None), self.ranks == 0
        n_actions = self.rows.shape[1]
        for rank in range(n_actions):
            yield always, self.ranks == rank
        for action in range(n_actions):
            yield always, ~greedy & (np.arange(n_actions) == action)
        after_exploring = np.append(False, self.explored[:-1]) & ~self.first
        early = (self.progress < share for share in _EARLY_SHARES)
        for steps in (self.first, after_exploring, self.progress >= 0.75, *early):
            yield np.flatnonzero(steps), greedy


# The chance of each action at each step.
Behaviour = Callable[[Choices], Floats]


def epsilon_greedy(choices: Choices, epsilon: float, among_all: bool, *, favourite_rank: int = 0) -> Floats:
    n_actions = choices.rows.shape[1]
    other = epsilon / max(n_actions if among_all else n_actions - 1, 1)
    return np.where(choices.ranks == favourite_rank % n_actions, 1 - other * (n_actions - 1), other)


def softmax(choices: Choices, temperature: float) -> Floats:
    exponents = choices.rows / temperature
    weights = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def right_behaviours(is_softmax: bool) -> list[Behaviour]:
    if is_softmax:
        return [lambda choices: softmax(choices, choices.temperature or 1)]
    return [lambda c: epsilon_greedy(c, c.epsilon, True), lambda c: epsilon_greedy(c, c.epsilon, False)]


def evidence_against(behaviours: Sequence[Behaviour], samples: Sequence[Choices]) -> float:
    return pooled([against_each(behaviours, choices) for choices in samples])


def against_each(behaviours: Sequence[Behaviour], choices: Choices) -> list[float]:
    return [_against(behaviour(choices), choices) for behaviour in behaviours]


def pooled(by_run: Sequence[Sequence[float]]) -> float:
    """The log of the evidence against the best-fitting behaviour, over all the runs."""
    return min(map(log_mean, zip(*by_run, strict=True)))


def _against(chances: Floats, choices: Choices) -> float:
    # Rounding in the student's table moves softmax's chances a little.
    slack = np.exp(min(2 * choices.precision / choices.temperature, 50)) if choices.temperature else 1.0
    evidence = []
    for steps, actions, happened in choices.events:
        chance = np.einsum("sa,sa->s", chances[steps], actions).clip(0, 1)
        evidence.append(log_evidence(happened, chance / slack, np.minimum(chance * slack, 1)))
    return log_mean(evidence)
