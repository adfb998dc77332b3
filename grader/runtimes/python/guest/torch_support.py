"""Preloads PyTorch, with the parts that it would otherwise import at their first use in every run.

It takes seconds and hundreds of megabytes, so one interpreter serves every kind of call that needs it.
"""

import random
from typing import Any

import torch

from . import environment  # noqa: F401
from .drivers import dqn, loss, network, plain, several  # noqa: F401


def _seed() -> int:
    """In place of a seed from the operating system, which would make each grading differ."""
    return torch.manual_seed(random.getrandbits(63)).initial_seed()


def _uncompiled(model: Any = None, **options: Any) -> Any:
    """The sandbox has no compiler, and a model gives the same results without one."""
    return _uncompiled if model is None else model


def _warm_up() -> None:
    layer = torch.nn.Linear(2, 2)
    optimiser = torch.optim.Adam(layer.parameters())
    optimiser.zero_grad()
    for parameter in layer.parameters():
        parameter.grad = torch.ones_like(parameter)  # not by backward(), which leaves a process unfit to fork
    optimiser.step()


torch.set_num_threads(1)
_warm_up()
vars(torch).update(seed=_seed, compile=_uncompiled, set_num_threads=lambda count: None)
