"""A student's network as raw arrays: its parameters in the order in which it uses them, and its outputs."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn


def network_in(value: Any) -> nn.Module | None:
    """A function may return statistics for the student's own plots beside its network."""
    candidates = value if isinstance(value, tuple | list) else [value]
    return next((item for item in candidates if isinstance(item, nn.Module)), None)


def float_type(network: nn.Module) -> torch.dtype:
    return next((p.dtype for p in network.parameters() if p.is_floating_point()), torch.get_default_dtype())


def outputs_of(network: nn.Module, n_states: int) -> Tensor:
    """A row for each state. Raises what the network raises on one-hot states, if no other form suits it."""
    first_error: Exception = ValueError("The network does not give one row of values for each state.")
    network.eval()
    for place, ask in enumerate(_ways_to_ask(network, n_states)):
        try:
            with torch.enable_grad():
                outputs = ask()
        except Exception as error:
            first_error = error if place == 0 else first_error
            continue
        if isinstance(outputs, Tensor) and outputs.ndim == 2 and len(outputs) == n_states:
            return outputs
    raise first_error


def _ways_to_ask(network: nn.Module, n_states: int) -> Iterator[Callable[[], Any]]:
    """Some networks encode a state's number themselves, and some take only one state at a time."""
    one_hot, numbers = torch.eye(n_states, dtype=float_type(network)), torch.arange(n_states)

    def one_by_one(states: Any) -> Tensor:
        return torch.stack([network(state).reshape(-1) for state in states])

    yield lambda: network(one_hot)
    yield lambda: network(numbers)
    yield from (lambda each=each: one_by_one(each) for each in (one_hot, one_hot[:, None], range(n_states)))


def parameters_in_use(network: nn.Module, n_states: int) -> list[Tensor]:
    """From the input to the output, however they were declared. Those that it never uses are left out."""
    for parameter in network.parameters():
        if not parameter.requires_grad and parameter.is_floating_point():
            parameter.requires_grad_(True)
    depths: dict[Any, int] = {}
    waiting = [(outputs_of(network, n_states).grad_fn, 0)]
    while waiting:
        node, depth = waiting.pop()
        if node is not None and depths.get(node, -1) < depth:
            depths[node] = depth
            waiting += [(earlier, depth + 1) for earlier, _ in node.next_functions]
    leaves = [node for node in depths if hasattr(node, "variable")]
    # With no activation between two layers, the first one's bias is as deep as the second one's weights.
    return [node.variable for node in sorted(leaves, key=lambda node: (-depths[node], node.variable.ndim))]


def as_arrays(parameters: list[Tensor], outputs: Tensor | None) -> dict[str, Any]:
    tensors = {f"parameter {place}": parameter for place, parameter in enumerate(parameters)}
    tensors |= {} if outputs is None else {"outputs": outputs}
    return {name: tensor.detach().double().numpy() for name, tensor in tensors.items()}
