"""The forward pass of a fully connected network, from raw arrays and without PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reference.mdp import Floats

Activation = Callable[[Floats], Floats]

_PRECISION = 2e-4  # of the largest output: far above what float32 loses, and far below another activation


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Floats  # (inputs, outputs)
    bias: Floats | None = None


def widths_of(layers: Sequence[Layer]) -> tuple[int, ...]:
    """From the input to the output."""
    return (len(layers[0].weights), *(layer.weights.shape[1] for layer in layers))


def arrangements(parameters: Sequence[Floats], n_inputs: int) -> list[list[Layer]]:
    """The chains of layers that these parameters can form, in this order. A square matrix can face either way."""
    return [layers for outputs_first in (True, False) if (layers := _chained(parameters, n_inputs, outputs_first))]


def _chained(parameters: Sequence[Floats], width: int, outputs_first: bool) -> list[Layer]:
    layers: list[Layer] = []
    for parameter in parameters:
        if layers and layers[-1].bias is None and parameter.shape in ((width,), (1, width), (width, 1)):
            layers[-1] = Layer(layers[-1].weights, parameter.ravel())
        elif parameter.ndim == 2 and parameter.size and width in parameter.shape:
            turned = parameter.shape[1] == width if outputs_first else parameter.shape[0] != width
            layers.append(Layer(parameter.T if turned else parameter))
            width = layers[-1].weights.shape[1]
        else:
            return []
    return layers


def relu(signal: Floats) -> Floats:
    return np.maximum(signal, 0)


def _linear(signal: Floats) -> Floats:
    return signal


def forward(layers: Sequence[Layer], activations: Sequence[Activation] = ()) -> Floats:
    """The outputs for each one-hot input. The activations are ReLU, and none after the last layer, unless given."""
    signal: Floats | None = None
    with np.errstate(all="ignore"):  # a network that has diverged
        for layer, activation in zip(layers, activations or _usual(layers), strict=True):
            signal = layer.weights if signal is None else signal @ layer.weights
            signal = activation(signal if layer.bias is None else signal + layer.bias)
    assert signal is not None
    return signal


def agree(own: Floats, reported: Floats) -> bool:
    if own.shape != reported.shape or not (np.isfinite(own).all() and np.isfinite(reported).all()):
        return False
    return bool(np.abs(own - reported).max() <= _PRECISION * max(np.abs(own).max(), 1))


def wrong_outputs(layers: Sequence[Layer]) -> Iterator[tuple[str, Floats]]:
    """What these weights give under each known mistake, by the mistake's stable name."""
    hidden = len(layers) - 1
    yield "no-activation", forward(layers, [_linear] * len(layers))
    for place in range(hidden if hidden > 1 else 0):
        yield "relu-missing", forward(layers, [_linear if i == place else f for i, f in enumerate(_usual(layers))])
    for activation in _OTHER_ACTIVATIONS:
        yield "other-activation", forward(layers, [*[activation] * hidden, _linear])
    for name, activation in _ON_THE_OUTPUT:
        yield name, forward(layers, [*[relu] * hidden, activation])


def _usual(layers: Sequence[Layer]) -> list[Activation]:
    return [*[relu] * (len(layers) - 1), _linear]


def _sigmoid(signal: Floats) -> Floats:
    return np.asarray((1 + np.tanh(signal / 2)) / 2)


def _log_softmax(signal: Floats) -> Floats:
    return np.asarray(signal - np.logaddexp.reduce(signal, axis=1, keepdims=True))


def _leaky(slope: float) -> Activation:
    return lambda signal: np.maximum(signal, slope * signal)


_OTHER_ACTIVATIONS: tuple[Activation, ...] = (
    np.tanh,
    _sigmoid,
    *map(_leaky, (0.01, 0.1, 0.2)),
    lambda signal: np.where(signal > 0, signal, np.expm1(signal)),  # ELU
    lambda signal: signal * _sigmoid(signal),  # SiLU
)
_ON_THE_OUTPUT: tuple[tuple[str, Activation], ...] = (
    ("relu-on-output", relu),
    ("softmax-on-output", lambda signal: np.exp(_log_softmax(signal))),
    ("softmax-on-output", _log_softmax),
    ("squashed-output", np.tanh),
    ("squashed-output", _sigmoid),
)
