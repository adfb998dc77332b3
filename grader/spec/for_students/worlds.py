"""The assignment's public worlds, for your own experiments and plots.

It needs:  pip install numpy gymnasium matplotlib
The grader gives your code an `env` of its own, which has only reset(), step() and the two spaces.
"""

import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

ARROWS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


def make(name: str | None = None, **settings: float) -> "World":
    """The first world, the one with this name, or the variation with these settings."""
    worlds = json.loads(Path(__file__).with_name("worlds.json").read_text())
    for data in worlds:
        if name in (None, data["name"]) and settings == data["settings"]:
            return World(data)
    known = "; ".join(f"{data['name']} {data['settings'] or ''}" for data in worlds)
    raise ValueError(f"There is no such world. There are: {known}")


class World(gymnasium.Env[Any, Any]):
    """It also keeps, for your plots, each episode's `returns`, `lengths` and states, and each state's `visits`."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.rows, self.cells, self.directions = data["rows"], data["cells"], data["directions"]
        self.max_steps = data["max_steps"]
        self.extras = {name: np.array(array) for name, array in data["extras"].items()}  # if the handout names any
        self.terminal, self.start = np.array(data["terminal"]), np.array(data["start"])
        self._next_states, self._rewards = np.array(data["next_states"]), np.array(data["rewards"])
        self._probabilities = np.array(data["probabilities"])
        self._bounds = self._probabilities.cumsum(axis=2) / self._probabilities.sum(axis=2, keepdims=True)
        self.n_states, self.n_actions, _ = self._next_states.shape
        self.observation_space = gymnasium.spaces.Discrete(self.n_states)
        self.action_space = gymnasium.spaces.Discrete(self.n_actions)
        self.returns: list[float] = []
        self.lengths: list[int] = []
        self.path: list[int] = []  # of the latest episode
        self.visits = np.zeros(self.n_states)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.path = [int(self.np_random.choice(self.n_states, p=self.start))]
        return self.path[0], {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if len(self.path) == 1:
            self.returns.append(0.0)
            self.lengths.append(0)
            self.visits[self.path[0]] += 1
        pair = self.path[-1], int(action)
        outcome = min(self._bounds[pair].searchsorted(self.np_random.random(), "right"), self._bounds.shape[2] - 1)
        state, reward = int(self._next_states[pair][outcome]), float(self._rewards[pair][outcome])
        self.path.append(state)
        self.returns[-1] += reward
        self.lengths[-1] += 1
        self.visits[state] += 1
        terminated = bool(self.terminal[state])
        return state, reward, terminated, self.lengths[-1] == self.max_steps and not terminated, {}

    def table(self, value: Any = 0.0) -> Any:
        """An initial Q: this number or array, with zeros in the rows of terminal states."""
        return np.where(self.terminal[:, None], 0.0, np.broadcast_to(value, (self.n_states, self.n_actions)))

    def model(self) -> tuple[Any, Any]:
        """P, of shape (states, actions, states), and R, of shape (states, actions)."""
        transitions = np.zeros((self.n_states, self.n_actions, self.n_states))
        states, actions, _ = np.indices(self._next_states.shape)
        np.add.at(transitions, (states, actions, self._next_states), self._probabilities)
        return transitions, (self._probabilities * self._rewards).sum(axis=2)

    def follow(self, q: Any) -> list[int]:
        """The states of one episode under the greedy policy of `q`."""
        state, _ = self.reset()
        for _step in range(self.max_steps or self.n_states):
            state, _reward, terminated, _truncated, _ = self.step(np.argmax(q[state]))
            if terminated:
                break
        return self.path

    def draw(self, axes: Any, title: str, heat: Any = None, q: Any = None, path: Any = ()) -> None:
        """The grid, with any of a value for each state, the best actions of `q`, and a path."""
        axes.set_title(title)
        if not self.rows:  # this world is not a grid
            values = heat if heat is not None else np.max(q, axis=1) if q is not None else self.visits
            axes.plot(np.where(self.terminal, np.nan, values), ".")
            axes.set_xlabel("state")
            return
        shades = np.full((len(self.rows), len(self.rows[0])), np.nan)
        for state, (row, column) in enumerate(self.cells):
            if row < 0 or self.terminal[state]:
                continue
            if heat is not None:
                shades[row, column] = heat[state]
            if q is not None:
                dx, dy = ARROWS[self.directions[np.argmax(q[state])]]
                axes.arrow(column - dx / 5, row - dy / 5, dx / 4, dy / 4, head_width=0.15, color="black")
        image = axes.imshow(shades, cmap="summer")
        if heat is not None:
            axes.figure.colorbar(image, ax=axes, shrink=0.7)
        for row, symbols in enumerate(self.rows):
            for column, symbol in enumerate(symbols):
                axes.text(column - 0.45, row - 0.45, symbol.strip("."), va="top")
        cells = [self.cells[state] for state in path if self.cells[state][0] >= 0]
        axes.plot([column for _, column in cells], [row for row, _ in cells], color="tab:red")
