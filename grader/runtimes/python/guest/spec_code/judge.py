"""Has the instructor's function judge one piece of evidence."""

import inspect
import numbers
from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..failures import ContractError
from ..wire import Result
from .calling import serve


class World(SimpleNamespace):
    """The tables by state, action and outcome. The dense ones are made only for a check that asks."""

    @cached_property
    def P(self) -> Any:
        dense = np.zeros((self.n_states, self.n_actions, self.n_states))
        np.add.at(dense, (*np.indices(self.next_states.shape)[:2], self.next_states), self.probabilities)
        return dense


def main(request: dict[str, Any]) -> None:
    offered = request["offered"]
    for name, kind in (("world", World), ("trace", SimpleNamespace), ("optimum", SimpleNamespace)):
        if name in request["records"]:
            offered[name] = kind(**request["records"][name])

    def call(judge: Callable[..., Any]) -> Result:
        parameters = inspect.signature(judge).parameters
        for name, parameter in parameters.items():
            if name not in offered and parameter.default is parameter.empty:
                raise ContractError(f"It takes `{name}`, and may take only: {', '.join(offered)}.")
        return Result(notes=_verdict(judge(**{name: offered[name] for name in parameters if name in offered})))

    serve(request, call)


def _verdict(given: Any) -> dict[str, Any]:
    credit, detail = given if isinstance(given, tuple) and len(given) == 2 else (given, "")
    if isinstance(credit, str) and credit == "review":
        return {"credit": None, "detail": str(detail)}
    if isinstance(credit, numbers.Real | np.bool_) and 0 <= float(credit) <= 1:
        return {"credit": float(credit), "detail": str(detail)}
    raise ContractError(
        f'It must return True, False, a share from 0 to 1 or "review", perhaps with a text, and returned {given!r:.80}.'
    )
