"""For a loss function. Its network's weights are a table of Q, so its gradient says what it does to each value.

Students lay a batch out in many ways, each right with their own training loop. All are tried, and the
gradients of those that the function takes are sent.
"""

import contextlib
import inspect
import re
import traceback
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..failures import ContractError
from ..torch_networks import float_type, network_in
from ..wire import Result
from .plain import call_by_name, describe

_USUAL = {"network", "batch", "gamma"}
_NAMES_A_TARGET = re.compile("targ|tgt|frozen|fixed|old|lagged", re.IGNORECASE)


class Batch(NamedTuple):
    states: Tensor
    actions: Tensor
    rewards: Tensor
    next_states: Tensor
    terminated: Tensor


class _Layout(NamedTuple):
    states_as_numbers: bool
    rewards_as_column: bool
    terminated_as_column: bool
    actions_as_column: bool
    terminated_as_bool: bool


def call(function: Callable[..., Any], name: str, arguments: dict[str, Any], options: dict[str, Any]) -> Result:
    trial = _Trial(function, name, arguments["probes"], options["also_load"])
    errors: list[Exception] = []
    for uses in trial.ways_to_call():
        distinct: dict[bytes, Any] = {}
        of_flat_batches: set[bytes] = set()
        for layout in map(_Layout._make, product((False, True), repeat=len(_Layout._fields))):
            try:
                gradients = np.array([trial.gradients(layout, use) for use in uses])
            except ContractError:
                raise
            except Exception as error:
                errors.append(error)
            else:
                distinct.setdefault(gradients.tobytes(), gradients)
                if not (layout.rewards_as_column or layout.terminated_as_column):
                    of_flat_batches.add(gradients.tobytes())
        if distinct:
            by_use = np.stack(list(distinct.values()), axis=1)
            arrays = dict(zip(uses, by_use, strict=True)) | {"is flat": [key in of_flat_batches for key in distinct]}
            return Result(arrays, trial.description)
    raise max(errors, key=lambda error: _progress(error, function))


class _Trial:
    def __init__(self, function: Any, name: str, probes: list[dict[str, Any]], builders: list[str]) -> None:
        self._function, self._name, self._probes = function, name, probes
        scope = getattr(function, "__globals__", {})
        builder = next((scope[builder] for builder in builders if builder in scope), None)
        self._network, self._target = (_table_network(builder, *probes[0]["q"].shape) for _ in range(2))
        parameters = inspect.signature(function).parameters
        extras = [
            parameter
            for parameter in parameters.values()
            if parameters.keys() > _USUAL
            and parameter.name not in _USUAL
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        self._fourth = next((p for p in extras if p.default is p.empty or _NAMES_A_TARGET.search(p.name)), None)
        self.description = ""

    def ways_to_call(self) -> Iterator[tuple[str, ...]]:
        if self._fourth is None:
            yield ("alone",)
            return
        if self._fourth.default is not self._fourth.empty:
            yield "alone", "with target"
        yield ("with target",)

    def gradients(self, layout: _Layout, use: str) -> list[Any]:
        table, found = self._network.graded_table, []
        for probe in self._probes:
            with torch.no_grad():
                table.copy_(torch.from_numpy(probe["q"]))
                self._target.graded_table.copy_(torch.from_numpy(probe["target_q"]))
            arguments = {"network": self._network, "batch": _batch(probe, layout, table), "gamma": probe["gamma"]}
            if self._fourth and use == "with target":
                arguments[self._fourth.name] = self._target
            value = call_by_name(self._function, self._name, arguments)
            self.description = describe(value)
            loss = value[0] if isinstance(value, tuple) and value else value
            table.grad = torch.zeros_like(table)
            if isinstance(loss, Tensor) and loss.requires_grad:
                loss.sum().backward()  # type: ignore[no-untyped-call]
            found.append(table.grad.double().numpy())
        return found


def _table_network(builder: Any, n_states: int, n_actions: int) -> Any:
    """The student's own where there is one, since the loss may use its attributes."""

    def look_up(network: Any, states: Any) -> Any:
        states = torch.as_tensor(states)
        if states.shape[-1:] != (n_states,):
            return network.graded_table[states.long()]
        dtype = states.dtype if states.is_floating_point() else network.graded_table.dtype
        return states.to(dtype) @ network.graded_table.to(dtype)

    def with_table(network: Any) -> Any:
        network.__class__ = type(type(network).__name__, (type(network),), {"forward": look_up})
        network.graded_table = nn.Parameter(torch.zeros(n_states, n_actions, dtype=float_type(network)))
        return network

    with contextlib.suppress(Exception):  # a fault in that function is another check's to report
        own = network_in(builder(n_states, n_actions))
        if own is not None and not isinstance(own, torch.jit.ScriptModule):
            return with_table(own)
    return with_table(nn.Module())


def _batch(probe: dict[str, Any], layout: _Layout, table: Tensor) -> Batch:
    def encoded(name: str) -> Tensor:
        numbers = torch.tensor(probe[name])
        return numbers if layout.states_as_numbers else torch.eye(len(table), dtype=table.dtype)[numbers]

    def shaped(name: str, dtype: torch.dtype, as_column: bool) -> Tensor:
        return torch.tensor(probe[name][:, None] if as_column else probe[name], dtype=dtype)

    return Batch(
        encoded("states"),
        shaped("actions", torch.int64, layout.actions_as_column),
        shaped("rewards", table.dtype, layout.rewards_as_column),
        encoded("next_states"),
        shaped("terminated", torch.bool if layout.terminated_as_bool else table.dtype, layout.terminated_as_column),
    )


def _progress(error: Exception, function: Any) -> int:
    """The error that came last in the function is the student's own, and not that of a layout that does not suit."""
    frames = traceback.walk_tb(error.__traceback__)
    return max((line for frame, line in frames if frame.f_code is getattr(function, "__code__", None)), default=0)
