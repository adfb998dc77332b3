"""For a function that builds a network. It is given random weights, under which every layer shows in the output."""

from collections.abc import Callable
from typing import Any

import torch

from ..torch_networks import as_arrays, network_in, outputs_of, parameters_in_use
from ..wire import Result
from .plain import call_by_name, describe

_MOST_DRAWS = 20


def call(function: Callable[..., Any], name: str, arguments: dict[str, Any], options: dict[str, Any]) -> Result:
    value, n_states = call_by_name(function, name, arguments), arguments["n_states"]
    if (network := network_in(value)) is None:
        return Result(description=describe(value))
    try:
        parameters = parameters_in_use(network, n_states)
    except RuntimeError:
        declared: list[torch.Tensor] = list(network.parameters())
        if any(n_states in parameter.shape for parameter in declared):
            raise
        return Result(as_arrays(declared, None), describe(value))  # it was built for another number of states
    for _ in range(_MOST_DRAWS):
        for parameter in parameters:
            torch.nn.init.normal_(parameter)
        outputs = outputs_of(network, n_states)
        if outputs.min() < 0 < outputs.max():  # or a ReLU on the output could go unseen
            break
    return Result(as_arrays(parameters, outputs), describe(value))
