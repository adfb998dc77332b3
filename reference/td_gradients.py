"""The gradient of a TD loss on a network whose weights are a table of Q: as it must be, and under each known mistake.

No state appears twice in a probe, so each entry of the gradient belongs to one transition. For a squared loss it
is that transition's TD error times a constant, and for a Huber loss the same, clipped.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from reference.mdp import Flags, Floats, Integers

FEWEST_STATES = 10
SMALL = 1e-3  # values of this size keep any usual Huber loss in its quadratic part

_SCALES = (SMALL, SMALL, 1.0, 60.0)
_MOST_TRANSITIONS = 12
_PRECISION = 1e-3  # of the largest entry of the gradient


@dataclass(frozen=True, eq=False)
class LossProbe:
    q: Floats  # (states, actions), and not 0 in terminal states, as a network's output is not
    target_q: Floats  # of a separate target network
    states: Integers
    actions: Integers
    rewards: Floats
    next_states: Integers
    terminated: Flags
    gamma: float
    scale: float

    def errors(self, ahead: Floats | float) -> Floats:
        """The TD errors, with `ahead` as the next states' values."""
        return self.q[self.states, self.actions] - self.rewards - self.gamma * ahead * ~self.terminated

    def right_errors(self, *, with_target: bool) -> Iterator[Floats]:
        """Given a target network, a loss may use it, use it as Double DQN does, or ignore it."""
        if with_target:
            yield self.errors(self.target_q[self.next_states].max(axis=1))
            yield self.errors(self.target_q[self.next_states, self.q[self.next_states].argmax(axis=1)])
        yield self.errors(self.q[self.next_states].max(axis=1))

    def spread(self, pulls: Floats, states: Integers | None = None, actions: Integers | None = None) -> Floats:
        """One number a transition, at its place in a table."""
        table = np.zeros(self.q.shape)
        table[self.states if states is None else states, self.actions if actions is None else actions] = pulls
        return table


def draw_probes(rng: np.random.Generator, n_states: int, n_actions: int, handouts_gamma: float) -> list[LossProbe]:
    gammas = [gamma for gamma in np.arange(35, 90, 5) / 100 if abs(gamma - handouts_gamma) > 0.07]
    chosen = rng.choice(gammas, len(_SCALES), replace=False).tolist()
    return [_draw(rng, n_states, n_actions, *pair) for pair in zip(chosen, _SCALES, strict=True)]


def _draw(rng: np.random.Generator, n_states: int, n_actions: int, gamma: float, scale: float) -> LossProbe:
    size = min(_MOST_TRANSITIONS, n_states // 2)
    # Rounded as float32 will round them, so that both sides agree on which action is best.
    q, target_q = (scale * rng.normal(-0.5, 1, (2, n_states, n_actions))).astype(np.float32).astype(np.float64)
    states, next_states = rng.permutation(n_states)[: 2 * size].reshape(2, size)
    actions, terminated = rng.permutation(size) % n_actions, rng.permutation(size) % 3 == 0
    errors = scale * rng.uniform(0.2, 2, size) * rng.choice((-1, 1), size)
    rewards = q[states, actions] - errors - gamma * q[next_states].max(axis=1) * ~terminated
    return LossProbe(q, target_q, states, actions, rewards, next_states, terminated, gamma, scale)


def is_right(probe: LossProbe, gradient: Floats, *, with_target: bool) -> bool:
    fits = is_multiple if probe.scale == SMALL else _is_clipped_multiple
    return any(fits(gradient, probe.spread(errors)) for errors in probe.right_errors(with_target=with_target))


def is_multiple(gradient: Floats, direction: Floats) -> bool:
    """By a factor above 0."""
    factor = (gradient * direction).sum() / max((direction**2).sum(), 1e-300)
    return bool(factor > 0 and np.abs(gradient - factor * direction).max() <= _PRECISION * np.abs(gradient).max())


def _is_clipped_multiple(gradient: Floats, direction: Floats) -> bool:
    most = np.abs(gradient).max()
    free = np.abs(gradient) < (1 - _PRECISION) * most
    if not direction[free].any():
        return is_multiple(gradient, np.sign(direction))
    factor = (gradient * direction)[free].sum() / (direction[free] ** 2).sum()
    return bool(factor > 0 and np.abs(gradient - (factor * direction).clip(-most, most)).max() <= _PRECISION * most)


def wrong_gradients(probe: LossProbe, handouts_gamma: float, *, with_target: bool) -> Iterator[tuple[str, Floats]]:
    """The gradient of a squared loss under each mistake, by the mistake's stable name."""
    q, gamma, rewards, goes_on = probe.q, probe.gamma, probe.rewards, ~probe.terminated
    source = probe.target_q if with_target else q
    rows, predictions = source[probe.next_states], q[probe.states, probe.actions]
    best = rows.max(axis=1)
    errors = probe.errors(best)
    wrong_errors = {
        "no-terminal-mask": predictions - rewards - gamma * best,
        "mask-inverted": predictions - rewards - gamma * best * ~goes_on,
        "last-reward-masked": predictions - (rewards + gamma * best) * goes_on,
        "max-over-s": probe.errors(source[probe.states].max(axis=1)),
        "max-over-batch": probe.errors(float(best.max())),
        "min-for-max": probe.errors(rows.min(axis=1)),
        "mean-for-max": probe.errors(rows.mean(axis=1)),
        "argmax-for-max": probe.errors(rows.argmax(axis=1).astype(np.float64)),
        "same-action-for-max": probe.errors(source[probe.next_states, probe.actions]),
        "no-discount": probe.errors(best / gamma),
        "gamma-ignored": probe.errors(best * handouts_gamma / gamma),
        "reward-discounted": errors + (1 - gamma) * rewards,
        "reward-left-out": errors + rewards,
        "rewards-only": probe.errors(0.0),
        "absolute-error": np.sign(errors),
        "error-not-squared": np.ones(len(errors)),
    }
    yield from ((name, probe.spread(wrong)) for name, wrong in wrong_errors.items())
    # Where (B, 1) meets (B,), each part of the target that lies across the predictions acts as its mean.
    aheads = (best * goes_on, best.mean() * goes_on, best * goes_on.mean(), (best * goes_on).mean())
    for paid, ahead in islice(product((rewards, rewards.mean()), aheads), 1, None):
        yield "shapes-broadcast", probe.spread(predictions - paid - gamma * ahead)
    yield "error-not-squared", probe.spread(-np.ones(len(errors)))
    greedy = q[probe.states].argmax(axis=1)
    yield "trains-best-action", probe.spread(errors - predictions + q[probe.states, greedy], actions=greedy)
    if not with_target:
        through_target = probe.spread(gamma * errors * goes_on, probe.next_states, rows.argmax(axis=1))
        yield "target-not-detached", probe.spread(errors) - through_target
