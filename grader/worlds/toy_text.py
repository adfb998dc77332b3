"""One of Gymnasium's toy-text worlds, from the table that it plans with."""

import inspect
import re
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field

from grader.declaration import Declaration, FieldError, Probability, Reward, likely_meant
from grader.worlds.base import FixedWorld, Sources, require_reachable
from grader.worlds.grid import Map, rows_of
from reference.grids import COMPASS
from reference.mdp import Direction, Layout, World
from reference.transforms import from_transition_table

# Only these: gymnasium.make() would import any module that an id names.
_NAMES = ("FrozenLake", "FrozenLake8x8", "Taxi", "CliffWalking", "CliffWalkingSlippery")
_LAKE_DIRECTIONS: tuple[Direction, ...] = ("left", "down", "right", "up")
_CLIFF_ROWS = (*["." * 12] * 3, "SCCCCCCCCCCG")
_VERSION = re.compile(r"-v(\d{1,3})$")


def _known(name: str) -> str:
    if (bare := _VERSION.sub("", name)) not in _NAMES:
        raise ValueError(f"{name} is not a toy-text world with a table of transitions. {likely_meant(bare, _NAMES)}")
    return name


def _lake(text: str) -> str:
    rows = rows_of(text)
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]) or set(row) - set("SFHG"):
            raise FieldError(f"Row {number} must have {len(rows[0])} cells, each one of S, F, H and G.", number)
    if "S" not in text:
        raise FieldError("The lake has no start. Put an S on it.")
    return text


class Options(Declaration):
    """As gymnasium.make() takes them. Taxi's fickle passenger is not among them, since its table leaves that out."""

    is_slippery: bool | None = None
    map_name: Literal["4x4", "8x8"] | None = None
    desc: Annotated[Map, AfterValidator(_lake)] | None = None
    success_rate: Probability | None = None
    reward_schedule: tuple[Reward, Reward, Reward] | None = None
    is_rainy: bool | None = None
    rainy_probability: Probability | None = None


class ToyTextWorld(FixedWorld):
    kind: Literal["gymnasium"]
    id: Annotated[str, AfterValidator(_known)] = Field(description=f"One of {', '.join(_NAMES)}.")
    options: Options = Options()

    def public(self, sources: Sources) -> World:
        env, usual_max_steps = self._environment()
        world = World(
            from_transition_table(env.P, env.initial_state_distrib),
            self._layout(env),
            self.max_steps or usual_max_steps,
        )
        if world.layout:
            goals = np.array(list("".join(world.layout.rows))) == "G"
            require_reachable(world, goals, "Open a way between the holes.", "options", "desc")
        return world

    def _environment(self) -> tuple[Any, int | None]:
        """Of the installed version, whose table an earlier version's id also stands for."""
        from gymnasium.envs.registration import load_env_creator, registry

        name = _VERSION.sub("", self.id)
        known = [spec for spec in registry.values() if spec.name == name and spec.namespace is None]
        installed = max(known, key=lambda spec: spec.version or 0)
        if (version := _VERSION.search(self.id)) and int(version[1]) > (installed.version or 0):
            raise FieldError(f"The installed Gymnasium has {installed.id}, and no later version. Use that.", "id")
        create = load_env_creator(str(installed.entry_point))
        options = self.options.model_dump(exclude_none=True)
        taken = [option for option in Options.model_fields if option in inspect.signature(create).parameters]
        for option in options:
            if option not in taken:
                raise FieldError(f"{name} has no such option. Its options: {', '.join(taken)}.", "options", option)
        if "desc" in options:
            options["desc"] = rows_of(options["desc"])
        return create(**installed.kwargs | options), installed.max_episode_steps

    def _layout(self, env: Any) -> Layout | None:
        if self.id.startswith("Taxi"):
            return None  # twenty states share each cell
        if self.id.startswith("CliffWalking"):
            rows, directions = _CLIFF_ROWS, COMPASS
        else:
            rows, directions = tuple(row.tobytes().decode().replace("F", ".") for row in env.desc), _LAKE_DIRECTIONS
        return Layout(rows, tuple(divmod(state, len(rows[0])) for state in range(len(env.P))), directions)
