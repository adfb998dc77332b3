"""The served environment, through real pipes, against the world's table."""

import os
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.evidence import Ending
from grader.intake.submission import Submission
from grader.runs.lab import RUNTIMES
from grader.runtimes.base import Call, Target
from grader.runtimes.channel import FRAME, MESSAGE, REPLY, RESET, STEP
from grader.runtimes.environment import MisuseError, ServedEnvironment
from grader.sandbox import cores
from grader.sandbox.program import Limits
from reference.grids import Grid

WORLD = Grid(("S.G", "..."), step_reward=-1, success=0.7, max_steps=5).world()


def ask(environment, kind, value=0):
    (from_guest, to_host), (from_host, to_guest) = os.pipe(), os.pipe()
    try:
        os.write(to_host, FRAME.pack(kind, value) + FRAME.pack(MESSAGE, 1))
        assert environment.serve(from_guest, to_guest) == FRAME.pack(MESSAGE, 1)
        return REPLY.unpack(os.read(from_host, 100))
    finally:
        for descriptor in (from_guest, to_host, from_host, to_guest):
            os.close(descriptor)


@given(st.integers(0, 2**32 - 1), st.lists(st.none() | st.integers(0, 3), max_size=40))
def test_the_trace_is_what_the_learner_was_told(seed, moves):
    environment, told, mdp = ServedEnvironment(WORLD, seed, 100), [], WORLD.mdp
    state = None
    for action in moves:
        if action is None or state is None:
            state, steps = int(ask(environment, RESET)[0]), 0
        if action is not None:
            following, reward, terminated, truncated = ask(environment, STEP, action)
            following, steps = int(following), steps + 1
            assert mdp.dense_transitions()[state, action, following] > 0
            assert (terminated, truncated) == (mdp.terminal[following], steps == 5 and not terminated)
            told.append((state, action, reward, following, terminated, truncated, steps == 1))
            state = None if terminated or truncated else following
    assert list(zip(*vars(environment.trace()).values(), strict=True)) == told


def test_outcomes_come_as_often_as_the_table_says():
    environment, counts = ServedEnvironment(WORLD, 0, 10_000), np.zeros(WORLD.mdp.n_states)
    for _ in range(2000):
        ask(environment, RESET)
        counts[int(ask(environment, STEP, 1)[0])] += 1
    assert counts / 2000 == pytest.approx(WORLD.mdp.dense_transitions()[0, 1], abs=0.04)


@pytest.mark.parametrize(
    ("frames", "budget", "ending"),
    [
        ([(STEP, 0)], 9, Ending.NO_RESET),
        ([(RESET, 0), *[(STEP, 3)] * 6], 9, Ending.NO_RESET),
        ([(RESET, 0), (STEP, 4)], 9, Ending.BAD_ACTION),
        ([(RESET, 0), (STEP, -1)], 9, Ending.BAD_ACTION),
        ([(RESET, 0), *[(STEP, 3)] * 3], 2, Ending.STEPS),
        ([(RESET, 0)] * 5, 2, Ending.STEPS),
    ],
)
def test_misuse_ends_the_run_at_that_frame(frames, budget, ending):
    environment = ServedEnvironment(WORLD, 0, budget)
    for frame in frames[:-1]:
        ask(environment, *frame)
    with pytest.raises(MisuseError) as raised:
        ask(environment, *frames[-1])
    assert raised.value.ending is ending


def walk(lab, body, limits=Limits()):  # noqa: B008
    submission = Submission("s", {"solution.py": f"import os, time\ndef walk(env):\n    {body}\n".encode()})
    program = RUNTIMES["python"].program(submission, "solution.py", Call(Target("walk", ()), {}, 0, spaces=(6, 4)))
    return lab.run(program, limits, lambda: ServedEnvironment(WORLD, 0, 10**6))


def test_a_served_program_has_one_core_and_the_host_gets_its_own_back(lab):
    before = os.sched_getaffinity(0)
    assert walk(lab, "return len(os.sched_getaffinity(0))").arrays["result"] == 1
    assert walk(lab, "env.step(0)").ending is Ending.NO_RESET
    assert os.sched_getaffinity(0) == before


def test_a_program_whose_core_is_taken_moves_to_an_idle_one(lab, monkeypatch):
    allowed, taken = os.sched_getaffinity(0), []
    pin = cores.SharedCore._pin
    monkeypatch.setattr(cores.SharedCore, "_pin", lambda self, core: (taken.append(core), pin(self, core)))
    monkeypatch.setattr(cores, "_idle_seconds", lambda: {n: time.monotonic() * (n != taken[0]) for n in allowed})
    body = "seen = [(time.sleep(0.05), *os.sched_getaffinity(0))[1] for _ in range(50)]; return seen[-1]"
    ended_on = walk(lab, body).arrays["result"]
    assert len(taken) == min(2, len(allowed)) and ended_on == taken[-1]


def test_a_program_that_never_reads_its_replies_cannot_hang_the_host(lab):
    evidence = walk(lab, "os.write(4, b'\\1\\0\\0\\0\\0\\0\\0\\0' * 100_000)", Limits(wall_seconds=0.3))
    assert evidence.ending is Ending.WALL
