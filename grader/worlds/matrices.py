"""A world given as numbers: matrices or a list of transitions, in .npz, .mat or CSV files."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from grader.declaration import FieldError, Numbers, Words
from grader.evidence import Ending
from grader.intake.tables import Matrix, Row, Table, TableError, fold, read_matrix, read_table
from grader.worlds.base import MAX_ACTIONS, FixedWorld, Instance, Sources
from grader.worlds.models import model_world
from reference.mdp import Floats, World
from reference.transforms import OutcomesError, Transitions, listed

_ARRAY_FILES = (".npz", ".mat")
_COLUMNS = {
    "state": ("s", "from", "from state"),
    "action": ("a",),
    "next_state": ("next", "s2", "state2", "sp", "s next", "next s", "to", "to state", "new state"),
    "probability": ("p", "prob", "chance", "probabilities", "transition probability"),
    "reward": ("r",),
    "terminated": ("terminal", "done"),
}
_REQUIRED = ("state", "action", "next_state", "reward")
_PRIMED = re.compile("\\b(s|state)(?:'|\u2019|\u2032)".encode(), re.IGNORECASE)  # a header's punctuation does not count
_LINES_SHOWN = 10


class MatricesWorld(FixedWorld):
    kind: Literal["matrices"]
    file: str | None = Field(None, description="P and R in a .npz or .mat file, or a list of transitions.")
    hidden: Annotated[Words, Field(max_length=20)] = Field((), description="More such files, one a hidden instance.")
    transitions: Annotated[Words, Field(max_length=MAX_ACTIONS)] = Field(
        (), description="In place of `file`: for each action, a CSV file of states by next states."
    )
    rewards: str | None = Field(None, description="With `transitions`: a CSV file of states by actions.")
    states: int | None = Field(None, ge=1, le=1000, description="With `transitions`: how many there are.")
    axes: Literal["state, action, next", "action, state, next", "state, next, action"] | None = Field(
        None, description="Of P, where its shape does not tell."
    )
    count_from: Literal[0, 1] = Field(
        0, description="The first state and action, in the files, `start` and `terminal`."
    )
    start: Numbers = Field((), description="Else the file's, else any state that is not terminal.")
    terminal: Numbers = Field((), description="Beside the file's, and those that lead only to themselves for 0.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        by_action = (self.transitions, self.rewards, self.states)
        if any(by_action) if self.file else not all(by_action):
            raise FieldError("Give either `file`, or all of `transitions`, `rewards` and `states`.")
        return self

    def named_files(self) -> Mapping[str, tuple[str, ...]]:
        single = {"file": self.file, "rewards": self.rewards}
        return {"hidden": self.hidden, "transitions": self.transitions} | {f: (p,) for f, p in single.items() if p}

    def public(self, sources: Sources) -> World:
        if self.file:
            return self._from_file(self.file, "file", sources)
        assert self.rewards and self.states
        by_action = []
        for path in self.transitions:
            with _blaming(path, "transitions"):
                by_action.append(read_matrix(sources.files[path], (self.states, self.states)).values)
        with _blaming(self.rewards, "rewards"):
            rewards = read_matrix(sources.files[self.rewards], (self.states, len(by_action)))
        model = listed(np.stack(by_action, axis=1), _in_the_order_of(self.transitions, rewards))._asdict()
        model |= {name: model[name] + self.count_from for name in Transitions._fields[:3]}
        with _blaming(", ".join(self.transitions), "transitions"):
            return self._world(model | {"n_states": np.array(self.states)})

    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        own = [
            Instance(f"hidden {name} {number}", self._from_file(path, "hidden", sources), hidden=True, generated=True)
            for number, path in enumerate(self.hidden if hidden else (), 1)
        ]
        return own + super().instances(name, hidden, sources)

    def _from_file(self, path: str, field: str, sources: Sources) -> World:
        with _blaming(path, field):
            if not path.lower().endswith(_ARRAY_FILES):
                return self._from_list(read_table(_PRIMED.sub(rb"\g<1>2", sources.files[path]), _COLUMNS, _REQUIRED))
            evidence = sources.read("read_model", sources.files[path], axes=self.axes, first=self.count_from)
            if evidence.ending is not Ending.RETURNED:
                raise ValueError(evidence.error or "It is too large to read. List its transitions instead.")
            return self._world(dict(evidence.arrays))

    def _from_list(self, table: Table) -> World:
        model = _columns_of(table)
        try:
            return self._world(model)
        except OutcomesError as error:
            places = np.flatnonzero((model["state"] == error.pair[0]) & (model["action"] == error.pair[1]))
            if not places.size:
                raise
            lines = ", ".join(str(table.rows[place].line) for place in places[:_LINES_SHOWN])
            lack = "" if "probability" in table.columns else " No column is called probability, so each line has 1."
            raise ValueError(f"Line{'s' * (places.size > 1)} {lines}: {error}{lack}") from None

    def _world(self, model: dict[str, Floats]) -> World:
        model["terminal"] = np.append(model.get("terminal", ()), np.array(self.terminal, dtype=np.float64))
        if self.start:
            model.pop("start_chances", None)
            model["start"] = np.array(self.start, dtype=np.float64)
        return model_world(model, self.count_from, self.max_steps)


@contextmanager
def _blaming(path: str, field: str) -> Iterator[None]:
    try:
        yield
    except (TableError, ValueError, OverflowError) as error:
        raise FieldError(f"{path}: {error}", field) from None


def _in_the_order_of(paths: tuple[str, ...], rewards: Matrix) -> Floats:
    """Columns that are named after the actions' files go by name, and any others by position."""
    actions, header = [fold(PurePosixPath(path).stem) for path in paths], [*map(fold, rewards.header)]
    by_name = sorted(set(actions)) == sorted(header)
    return np.array(rewards.values)[:, [*map(header.index, actions)] if by_name else slice(None)]


def _columns_of(table: Table) -> dict[str, Floats]:
    parsed: dict[str, float] = {}  # most cells repeat, and parsing is slow

    def number(row: Row, name: str) -> float:
        if (text := row.text(name)) not in parsed:
            if name in Transitions._fields[:3] and text[:1].isalpha():
                raise row.error(name, "is a name. Number the states and the actions, from 0")
            if (value := row.number(name)) is None:
                raise row.error(name, "is not a number. Write one such as 0.25")
            parsed[text] = value
        return parsed[text]

    model = {
        name: np.array([number(row, name) if name in table.columns else 1.0 for row in table.rows])
        for name in Transitions._fields
    }
    ends = np.array([bool(row.text("terminated")) and row.flag("terminated") for row in table.rows], dtype=np.bool_)
    model["terminal"] = model["next_state"][ends]
    disagrees = ~ends & np.isin(model["next_state"], model["terminal"]) & ~np.isin(model["state"], model["terminal"])
    if disagrees.any():
        complaint = "says that the episode goes on, but another line ends it in the same next state. Make them agree"
        raise table.rows[disagrees.argmax()].error("terminated", complaint)
    return model
