"""A list of transitions, as a file or a generator gives it, becomes a world."""

from collections.abc import Mapping

import numpy as np

from grader.declaration import FieldError
from grader.worlds.base import MAX_ACTIONS, MAX_STATES, require_reachable
from reference.mdp import Flags, Floats, Integers, World
from reference.transforms import Transitions, from_transitions


def model_world(model: Mapping[str, Floats], first: int, max_steps: int | None) -> World:
    """`model` has the columns of Transitions and perhaps `terminal` and `start`. Raises ValueError.

    Its states and actions count from `first`.
    """
    if not all(name in model and model[name].shape == (model["state"].size,) for name in Transitions._fields):
        raise ValueError(f"{', '.join(Transitions._fields)} must be equally long lists of numbers.")
    if not model["state"].size:
        raise ValueError("It has no transitions.")
    state, next_state = (_numbers(model[name], name, first, MAX_STATES) for name in ("state", "next_state"))
    action = _numbers(model["action"], "action", first, MAX_ACTIONS)
    if first == 0 and min(state.min(), next_state.min(), action.min()) > 0:
        raise ValueError("It has no state 0 and no action 0. If it counts from 1, set `count_from: 1`.")
    transitions = Transitions(state, action, next_state, model["probability"], model["reward"])
    n_states = max(int(max(state.max(), next_state.max())) + 1, int(model.get("n_states", 0)))
    terminal = _absorbing(transitions, n_states)
    terminal[_states(model.get("terminal", np.zeros(0)), "terminal", first, n_states)] = True
    if terminal.all():
        raise ValueError("Every state is terminal.")
    world = World(from_transitions(transitions, terminal, _start(model, terminal, first), first), max_steps=max_steps)
    try:
        require_reachable(world, terminal, "Look at `start`, `terminal` and the transitions into terminal states.")
    except FieldError as error:
        raise ValueError(str(error)) from None
    return world


def _numbers(values: Floats, name: str, first: int, count: int) -> Integers:
    wrong = ~((values == np.round(values)) & (values >= first) & (values < first + count))
    if wrong.any():
        found, last = values[wrong][0], first + count - 1
        fix = " If states and actions count from 1, set `count_from: 1`." if (first, found) == (0, count) else ""
        raise ValueError(f"{name} has {found:g}, where it needs whole numbers from {first} to {last:,}.{fix}")
    return np.asarray(values - first, dtype=np.int64)


def _states(values: Floats, name: str, first: int, n_states: int) -> Integers:
    return _numbers(values.ravel(), name, first, n_states)


def _absorbing(transitions: Transitions, n_states: int) -> Flags:
    """The states that lead only to themselves and pay nothing, which is how a matrix says terminal."""
    state, _, next_state, probability, reward = transitions
    goes_on = (probability != 0) & ((next_state != state) | (reward != 0))
    return np.asarray((np.bincount(state, minlength=n_states) > 0) & (np.bincount(state, goes_on, n_states) == 0))


def _start(model: Mapping[str, Floats], terminal: Flags, first: int) -> Floats:
    if "start_chances" in model:
        return model["start_chances"]
    starts = ~terminal
    if "start" in model and model["start"].size:
        starts = np.isin(np.arange(len(terminal)), _states(model["start"], "start", first, len(terminal)))
    return np.asarray(starts / starts.sum())
