"""A model's matrices, as people lay them out, become a list of transitions."""

import re
from typing import Any

import numpy as np

from .failures import ContractError

_MOST_TRANSITIONS = 180_000  # five numbers each must fit in one message
_COLUMNS = ("state", "action", "next_state", "probability", "reward")
_SPELLINGS = {
    **{"t": "p", "transitions": "p", "r": "reward", "rewards": "reward", "next_states": "next_state"},
    **dict.fromkeys(("s0", "mu0", "p0", "d0", "rho0", "isd"), "start"),
    **dict.fromkeys(("done", "absorbing"), "terminal"),
}
_START_OR_TERMINAL = re.compile(r"(?:is_?)?(?:(start|init|initial)|terminal|goal)s?_?(?:states?|dist\w*|prob\w*|mask)?")
_AXES = {"state, action, next": (0, 1, 2), "action, state, next": (1, 0, 2), "state, next, action": (0, 2, 1)}


def as_transitions(given: dict[str, Any], axes: str | None, first: int) -> dict[str, Any]:
    """The five columns, with states and actions from `first`, and what is said of terminal states and the start."""
    variables = _by_meaning(given)
    if "reward" not in variables or not variables.keys() & {"p", "next_state"}:
        raise ContractError(f"It holds {', '.join(given) or 'nothing'}. Call the matrices P and R.")
    if "p" in variables:
        model = _from_matrices(variables["p"], variables["reward"], axes)
        model |= {name: model[name] + first for name in _COLUMNS[:3]}
    else:
        model = _from_columns(variables, first)
    if len(model["state"]) > _MOST_TRANSITIONS:
        raise ContractError(f"It has {len(model['state']):,} transitions, and the limit is {_MOST_TRANSITIONS:,}.")
    n_states = model.get("n_states") or np.max([model["state"], model["next_state"]], initial=0) + 1 - first
    terminal, start = (np.ravel(variables.get(name, ())).astype(float) for name in ("terminal", "start"))
    # Either may list states, or have an entry for each state.
    are_flags = len(terminal) == n_states and np.isin(terminal, (0, 1)).all()
    model["terminal"] = np.flatnonzero(terminal) + first if are_flags else terminal
    if len(start) == n_states > 1 and start.max() <= 1:
        return model | {"start_chances": start / max(start.sum(), 1) if np.isin(start, (0, 1)).all() else start}
    return model | {"start": start}


def _by_meaning(given: dict[str, Any]) -> dict[str, Any]:
    """A start that went unread would make another world in silence."""
    names: dict[str, str] = {}
    for name in given:
        meaning = _SPELLINGS.get(name.lower(), name.lower())
        if spelled := _START_OR_TERMINAL.fullmatch(meaning):
            meaning = "start" if spelled[1] else "terminal"
        if names.setdefault(meaning, name) != name:
            raise ContractError(f"Both {names[meaning]} and {name} could be `{meaning}`. Keep one of them.")
    return {meaning: given[name] for meaning, name in names.items()}


def _from_columns(variables: dict[str, Any], first: int) -> dict[str, Any]:
    shape = np.shape(variables["next_state"])
    if "state" not in variables and len(shape) == 2:  # a deterministic world's table, of states by actions
        variables = variables | dict(zip(("state", "action"), np.indices(shape) + first, strict=True))
    columns = {name: np.ravel(variables.get(name, ())).astype(float) for name in _COLUMNS}
    if "probability" not in variables:
        columns["probability"] = np.ones(len(columns["state"]))
    if len(set(map(len, columns.values()))) > 1:
        sizes = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ContractError(f"The columns must have equally many entries, but {sizes}.")
    return columns


def _from_matrices(transitions: Any, rewards: Any, axes: str | None) -> dict[str, Any]:
    from scipy.sparse import coo_array, issparse

    if not _is_list(transitions):
        axes = _axes_of(np.shape(transitions), axes)
    chances = [coo_array(matrix) for matrix in _by_action(transitions, axes)]
    n_states, n_actions = chances[0].shape[0], len(chances)
    if any(matrix.shape != (n_states, n_states) for matrix in chances):
        raise ContractError(f"Each action's matrix in P must have the shape ({n_states}, {n_states}).")
    places = [(matrix.row, matrix.col) for matrix in chances]
    rewards = rewards.toarray() if issparse(rewards) and rewards.shape[1] == n_actions else rewards
    if _is_list(rewards) or np.ndim(rewards) == 3:
        tables = [coo_array(m).tocsr() for m in _by_action(rewards, axes or "state, action, next")]
        if [table.shape for table in tables] != [matrix.shape for matrix in chances]:
            raise ContractError("An R with a reward for each next state must have the shape of P.")
        paid = [table[place] for table, place in zip(tables, places, strict=True)]
    elif np.shape(rewards) == (n_states, n_actions):
        paid = [np.asarray(rewards)[states, action] for action, (states, _) in enumerate(places)]
    else:
        # A reward for each state could be paid on entering it or on leaving it.
        raise ContractError(
            f"R must have the shape ({n_states}, {n_actions}) or that of P, and has {np.shape(rewards)}."
        )
    return {
        "state": np.concatenate([states for states, _ in places]),
        "action": np.repeat(np.arange(n_actions), [matrix.nnz for matrix in chances]),
        "next_state": np.concatenate([reached for _, reached in places]),
        "probability": np.concatenate([matrix.data for matrix in chances]),
        "reward": np.concatenate(paid),
        "n_states": n_states,
    }


def _is_list(matrices: Any) -> bool:
    """With a matrix for each action, perhaps a sparse one, as in a MATLAB cell array."""
    if isinstance(matrices, list | tuple):
        return bool(matrices) and hasattr(matrices[0], "toarray")
    return bool(getattr(matrices, "dtype", None) == np.dtype(object))


def _by_action(matrices: Any, axes: str | None) -> list[Any]:
    if _is_list(matrices):
        return list(getattr(matrices, "flat", matrices))
    return list(np.asarray(matrices, float).transpose(_AXES[str(axes)]).swapaxes(0, 1))


def _axes_of(shape: tuple[int, ...], given: str | None) -> str:
    fitting = [axes for axes, order in _AXES.items() if len(shape) == 3 and shape[order[0]] == shape[order[2]]]
    if not fitting or (given and given not in fitting):
        raise ContractError(f"P must have the axes {given or 'state, action, next'}, and has the shape {shape}.")
    if not given and len(fitting) > 1:
        raise ContractError(
            f"P has the shape {shape}, which does not tell its axes. Set `axes` to: {'; or '.join(fitting)}."
        )
    return given or fitting[0]
