"""For a function that trains a network on `env` and returns it."""

from collections.abc import Callable
from typing import Any

from ..torch_networks import as_arrays, network_in, outputs_of, parameters_in_use
from ..torch_watch import Watch
from ..wire import Result
from .plain import call_by_name, describe


def call(function: Callable[..., Any], name: str, arguments: dict[str, Any], options: dict[str, Any]) -> Result:
    n_states = int(arguments["env"].observation_space.n)
    watch = Watch(arguments["env"], arguments["steps"])
    for loss in options["losses"]:
        watch.see_batches_of(loss, function)
    value = call_by_name(function, name, arguments)
    watch.pause()
    if (network := network_in(value)) is None:
        return Result(description=describe(value))
    notes = watch.notes_on(network)
    arrays = as_arrays(parameters_in_use(network, n_states), outputs_of(network, n_states))
    return Result({**arrays, "trained on": watch.rows()}, describe(value), notes)
