"""Sees what a network is trained on, without changing the training.

A transition counts once a gradient has flowed back through it. It is read from the batch given to the
student's loss function or, where the loss is written inline, from the network's first and last layers.
Watching slows training, so it lasts for a spell at the start and another from half way.
"""

import functools
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .loader import Loader

_STEPS_A_SPELL = 100  # that are followed by an update
_ROWS_A_SPELL = 10_000
_UPDATES_CHECKED = 30  # for gradients that are left from the update before
_UNKNOWN = -1


class Watch:
    def __init__(self, env: Any, steps: int) -> None:
        self._n_states, self._n_actions = int(env.observation_space.n), int(env.action_space.n)
        self._half_way = steps // 2
        self._step = self._updates = self._steps_with_updates = 0
        self._updated_at = self._updated_before = 0  # the last two steps that were followed by an update
        self._batches: list[Any] = []
        self._first_weights: dict[Any, Tensor] = {}  # by layer
        self._last_weights: dict[Any, Tensor] = {}
        self._leftovers: Counter[nn.Module] = Counter()
        self._input: Tensor | None = None
        self._in_loss = self._gives_flat_batches = False
        self._hook: Any = None
        self._resume()
        type(env).step = _after(self._on_step, type(env).step)
        vars(torch.autograd).update(
            backward=_after(self._on_backward, torch.autograd.backward),
            grad=_after(self._on_update, torch.autograd.grad),
        )

    def see_batches_of(self, name: str, trainer: Any) -> None:
        """The loss function may be called from any of the student's modules."""
        modules = [m for m in sys.modules.values() if isinstance(getattr(m, "__dict__", {}).get("__loader__"), Loader)]
        scopes = [getattr(trainer, "__globals__", {}), *map(vars, modules)]
        for scope in {id(scope): scope for scope in scopes}.values():
            if callable(scope.get(name)):
                scope[name] = self._watched(scope[name])

    def pause(self) -> None:
        if self._hook:
            self._hook.remove()
        self._hook = None

    def rows(self) -> Any:
        """For each transition: its batch, the steps taken by then and by the update before, s, a and s'."""
        return np.concatenate([np.empty((0, 6)), *self._batches])[: 6 * _ROWS_A_SPELL]

    def notes_on(self, network: nn.Module) -> dict[str, Any]:
        seen = [layer for layer in network.modules() if layer in self._first_weights]
        return {
            "updates": self._updates,
            "steps_with_updates": self._steps_with_updates,
            "gives_flat_batches": self._gives_flat_batches,
            "is_new": not seen and self._is_new(network),
            "is_unchanged": bool(seen) and all(torch.equal(layer.weight, self._first_weights[layer]) for layer in seen),  # type: ignore[arg-type]
            "keeps_gradients": any(self._leftovers[layer] >= _UPDATES_CHECKED - 2 for layer in seen),
        }

    def _is_new(self, network: nn.Module) -> bool:
        """A trained network's copy resembles its first weights, or has outgrown them. A new one does neither."""
        own = max(network.parameters(), key=Tensor.numel, default=torch.zeros(0)).detach().double()
        firsts = [first.double() for first in self._first_weights.values() if first.shape == own.shape]
        return bool(firsts) and all(
            own.norm() < 1.2 * first.norm() and (own * first).sum().abs() < 0.3 * own.norm() * first.norm()
            for first in firsts
        )

    def _resume(self) -> None:
        self._steps_left, self._rows_left = _STEPS_A_SPELL, _ROWS_A_SPELL
        self._hook = self._hook or nn.modules.module.register_module_forward_hook(self._on_forward)

    def _on_step(self) -> None:
        self._step += 1
        if self._step == self._half_way:
            self._resume()
        elif self._hook and min(self._steps_left, self._rows_left) <= 0:
            self.pause()

    def _on_update(self) -> None:
        self._updates += 1
        if self._updated_at != self._step:
            self._updated_before, self._updated_at = self._updated_at, self._step
            self._steps_left -= 1
            self._steps_with_updates += 1
        if self._rows_left <= -_ROWS_A_SPELL:  # training that never takes another step
            self.pause()

    def _on_backward(self) -> None:
        """Adding gradients up is right until the weights change, and a mistake after that."""
        for layer in self._first_weights if self._updates < _UPDATES_CHECKED else ():
            weight = layer.weight.detach()
            has_moved = not torch.equal(weight, self._last_weights.get(layer, weight))
            self._leftovers[layer] += has_moved and layer.weight.grad is not None and bool(layer.weight.grad.any())
            self._last_weights[layer] = weight.clone()
        self._on_update()

    def _on_forward(self, layer: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
        if not isinstance(layer, nn.Linear | nn.Embedding):
            return
        if not self._updates and layer not in self._first_weights:
            self._first_weights[layer] = layer.weight.detach().clone()
        if self._in_loss or not inputs or not output.requires_grad:
            return
        if isinstance(layer, nn.Embedding) or layer.in_features == self._n_states:
            self._input = inputs[0].detach()
        if output.shape[-1] == self._n_actions and self._input is not None:
            output.register_hook(functools.partial(self._on_gradient, self._input))
            self._input = None

    def _on_gradient(self, states: Tensor, gradient: Tensor) -> None:
        with suppress(Exception):  # what cannot be read goes unseen
            pull = gradient.detach().reshape(-1, self._n_actions).abs().numpy()
            pulled = pull.any(axis=1)
            self._record(self._numbers(states, len(pull))[pulled], pull.argmax(axis=1)[pulled], _UNKNOWN)

    def _watched(self, loss_function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(loss_function)
        def watched(*arguments: Any, **named: Any) -> Any:
            columns = self._hook and self._columns(arguments[1] if len(arguments) > 1 else named.get("batch"))
            if not columns or self._in_loss:
                return loss_function(*arguments, **named)
            self._in_loss = True
            try:
                value = loss_function(*arguments, **named)
            finally:
                self._in_loss = False
            loss = value[0] if isinstance(value, tuple) and value else value
            if isinstance(loss, Tensor) and loss.requires_grad:
                loss.register_hook(lambda _: self._record(*columns))  # type: ignore[no-untyped-call]
            return value

        return watched

    def _columns(self, batch: Any) -> tuple[Any, Any, Any] | None:
        with suppress(Exception):
            states, actions, rewards, next_states, terminated = batch
            count = actions.numel()
            self._gives_flat_batches |= count > 1 and np.shape(rewards) == np.shape(terminated) == (count,)
            # What stands for the state after the last step is the student's own affair.
            reached = np.where(terminated.numpy().reshape(count), _UNKNOWN, self._numbers(next_states, count))
            return self._numbers(states, count), actions.numpy().reshape(count).copy(), reached
        return None

    def _numbers(self, states: Tensor, count: int) -> Any:
        array = states.detach().numpy()
        if array.size == count:
            return array.reshape(count).copy()
        return array.reshape(count, self._n_states).argmax(axis=1)

    def _record(self, states: Any, actions: Any, reached: Any) -> None:
        when = len(self._batches), self._step, self._updated_before
        self._batches.append(np.column_stack(np.broadcast_arrays(*when, states, actions, reached)))
        self._rows_left -= len(states)


def _after(notice: Callable[[], None], function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def noticed(*arguments: Any, **named: Any) -> Any:
        notice()
        return function(*arguments, **named)

    return noticed
