"""The same submission and seed must give the same run, however the code asks for randomness."""

import os
import random
import sys
import time
from functools import cache
from typing import Any

import numpy as np

_EPOCH = 1_700_000_000


def seed_everything(seed: int) -> None:
    entropy = random.Random(f"entropy {seed}")
    seed_generator = random.Random.seed

    def seed_or_draw(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_generator(self, entropy.getrandbits(128) if a is None else a, version)

    # Every generator that is made without a seed draws one through these names.
    replacements: list[tuple[Any, str, Any]] = [
        (random.Random, "seed", seed_or_draw),
        (random, "seed", seed_or_draw.__get__(vars(random)["_inst"])),
        (random, "_urandom", entropy.randbytes),
        (os, "urandom", entropy.randbytes),
        (np.random.bit_generator, "randbits", entropy.getrandbits),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
    random.seed(entropy.getrandbits(64))
    np.random.seed(entropy.getrandbits(32))
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(entropy.getrandbits(63))
    _restart_clock(_EPOCH + seed % 10**8)


def _restart_clock(start: int) -> None:
    """For code that seeds from the time: the clock runs as usual, from a fixed first reading."""

    @cache
    def first_reading() -> int:
        return time.monotonic_ns()

    def time_ns() -> int:
        now = time.monotonic_ns()
        return start * 10**9 + max(0, now - first_reading())

    time.time_ns = time_ns
    time.time = lambda: time_ns() / 1e9
