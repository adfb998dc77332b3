"""Has the instructor's generator make one world."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from ..drivers.plain import describe
from ..failures import ContractError
from ..models import as_transitions
from ..wire import Result
from .calling import serve


def main(request: dict[str, Any]) -> None:
    def call(generate: Callable[..., Any]) -> Result:
        world = generate(np.random.default_rng(request["seed"]), **request["options"])
        if not isinstance(world, dict):
            raise ContractError(f"It must return a dict with a `map`, or with P and R, and returned {describe(world)}.")
        extras = {f"extras.{name}": array for name, array in world.pop("extras", {}).items()}
        if "map" in world:
            return Result(extras, notes={"grid": json.loads(json.dumps(world, default=lambda value: value.tolist()))})
        return Result(as_transitions(world, world.get("axes", "state, action, next"), 0) | extras)

    serve(request, call)
