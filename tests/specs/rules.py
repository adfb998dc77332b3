"""Expected SARSA, n-step SARSA and Monte Carlo control: right styles, and bugs as edits of them."""

# ruff: noqa: E501 (the tables read best with one case a line)

from typing import NamedTuple

_COMMON = """
import random
from collections import defaultdict, deque

import numpy as np

rng = np.random.default_rng()


def choose(row, epsilon):
    if random.random() < epsilon:
        return random.randrange(len(row))
    return int(np.argmax(row))


def chances(row, epsilon):
    best = row == row.max()
    return epsilon / len(row) + (1 - epsilon) * best / best.sum()


def play(env, q, epsilon):
    s, _ = env.reset()
    steps = []
    while True:
        a = choose(q[s], epsilon)
        s2, r, terminated, truncated, _ = env.step(a)
        steps.append((s, a, r))
        s = s2
        if terminated or truncated:
            return steps, s


def learn(env, episodes, alpha, gamma, epsilon, initial_q, n=None):
    q = initial_q.copy()
    visits = defaultdict(int)
    for episode in range(episodes):"""

_EXPECTED = """
        s, _ = env.reset()
        done = False
        while not done:
            a = choose(q[s], epsilon)
            s2, r, terminated, truncated, _ = env.step(a)
            ahead = chances(q[s2], epsilon) @ q[s2]
            q[s, a] += alpha * (r + gamma * ahead - q[s, a])
            s, done = s2, terminated or truncated
"""
# As Sutton and Barto's box has it, which takes a step cap for the end.
_N_STEP_BOOK = """
        S, R = [env.reset()[0]], [0]
        A, T, t = [choose(q[S[0]], epsilon)], float("inf"), 0
        while True:
            if t < T:
                s2, r, terminated, truncated, _ = env.step(A[t])
                S.append(s2)
                R.append(r)
                if terminated or truncated:
                    T = t + 1
                else:
                    A.append(choose(q[s2], epsilon))
            tau = t - n + 1
            if tau >= 0:
                G = sum(gamma ** (i - tau - 1) * R[i] for i in range(tau + 1, min(tau + n, T) + 1))
                if tau + n < T:
                    G += gamma**n * q[S[tau + n], A[tau + n]]
                q[S[tau], A[tau]] += alpha * (G - q[S[tau], A[tau]])
            if tau == T - 1:
                break
            t += 1
"""
_N_STEP_QUEUE = """
        s, _ = env.reset()
        a, done, waiting = choose(q[s], epsilon), False, deque()
        while not done:
            s2, r, terminated, truncated, _ = env.step(a)
            waiting.append((s, a, r))
            s, a, done = s2, choose(q[s2], epsilon), terminated or truncated
            ahead = q[s, a]
            while len(waiting) == n or (done and waiting):
                G = sum(gamma**k * step[2] for k, step in enumerate(waiting)) + gamma ** len(waiting) * ahead
                cell = waiting.popleft()[:2]
                q[cell] += alpha * (G - q[cell])
"""
_BACKWARDS = """
        steps, last = play(env, q, epsilon)
        pairs, G = [step[:2] for step in steps], 0
        for t in reversed(range(len(steps))):
            G = steps[t][2] + gamma * G
            if pairs[t] not in pairs[:t]:
                q[pairs[t]] += alpha * (G - q[pairs[t]])
"""
_FORWARDS = """
        steps, last = play(env, q, epsilon)
        seen = set()
        for t, (s, a, _) in enumerate(steps):
            if (s, a) not in seen:
                seen.add((s, a))
                G = sum(gamma**k * step[2] for k, step in enumerate(steps[t:]))
                q[s, a] = (1 - alpha) * q[s, a] + alpha * G
"""


def _code(body, *edits):
    code = f"{_COMMON}{body}    return q\n"
    for edit in edits:
        for old, new in edit.items():
            assert old in code, old
            code = code.replace(old, new)
    return code


_FLOAT32 = {"initial_q.copy()": "initial_q.astype(np.float32)"}
_SHARED_TIES = {"a = choose(q[s], epsilon)": "a = rng.choice(len(q[s]), p=chances(q[s], epsilon))"}
_AMONG_OTHERS = {"random.randrange(len(row))": "(int(np.argmax(row)) + random.randrange(1, len(row))) % len(row)"}
_CHANCES = "epsilon / len(row) + (1 - epsilon) * best / best.sum()"
_EVERY = {"pairs[t] not in pairs[:t]": "True"}
_EVERY_FORWARDS = {"(s, a) not in seen": "True"}
_AVERAGES = {"q[pairs[t]] += alpha *": "visits[pairs[t]] += 1; q[pairs[t]] += 1 / visits[pairs[t]] *"}
_NO_ALPHA = {"episodes, alpha,": "episodes,"}
_MEAN_OF_A_LIST = {
    "(int)\n": "(list)\n",
    "q[s, a] = (1 - alpha) * q[s, a] + alpha * G": "visits[s, a].append(G); q[s, a] = sum(visits[s, a]) / len(visits[s, a])",
}
_AT_THE_CAP = {"in steps], 0": "in steps], q[last].max()"}

RIGHT = {
    "expected_sarsa": {
        "a vector of chances": _code(_EXPECTED, _SHARED_TIES),
        "closed form in float32": _code(
            _EXPECTED, _FLOAT32, {"chances(q[s2], epsilon) @ q[s2]": "(1 - epsilon) * max(q[s2]) + epsilon * q[s2].mean()"}
        ),
        "no bootstrap at the cap": _code(_EXPECTED, {"gamma * ahead": "gamma * ahead * (not (terminated or truncated))"}),
        "explores among the others": _code(
            _EXPECTED, _AMONG_OTHERS,
            {_CHANCES: "np.where(np.arange(len(row)) == row.argmax(), 1 - epsilon, epsilon / (len(row) - 1))"},
        ),
        "explores among the worse": _code(
            _EXPECTED, _SHARED_TIES,
            {_CHANCES: "best / len(row) if best.all() else np.where(best, (1 - epsilon) / best.sum(), epsilon / (~best).sum())"},
        ),
    },
    "n_step_sarsa": {
        "the book's": _code(_N_STEP_BOOK),
        "the book's in float32": _code(_N_STEP_BOOK, _FLOAT32, _AMONG_OTHERS),
        "a queue": _code(_N_STEP_QUEUE),
        "reads ahead in each update": _code(_N_STEP_QUEUE, {"len(waiting) * ahead": "len(waiting) * q[s, a]"}),
        "bootstraps only whole returns": _code(_N_STEP_QUEUE, {"* ahead": "* ahead * (len(waiting) == n)"}),
        "drops short returns at the cap": _code(_N_STEP_QUEUE, {"(done and waiting)": "(terminated and waiting)"}),
    },
    "monte_carlo": {
        "backwards": _code(_BACKWARDS),
        "forwards in float32": _code(_FORWARDS, _FLOAT32),
        "shared ties": _code(_FORWARDS, _SHARED_TIES),
        "bootstraps at the cap": _code(_BACKWARDS, _AT_THE_CAP),
    },
    "every_visit_monte_carlo": {
        "backwards": _code(_BACKWARDS, _EVERY),
        "forwards in float32": _code(_FORWARDS, _EVERY_FORWARDS, _FLOAT32),
        "explores among the others": _code(_BACKWARDS, _EVERY, _AMONG_OTHERS),
        "bootstraps at the cap": _code(_BACKWARDS, _EVERY, _AT_THE_CAP),
    },
    "monte_carlo, averaging": {
        "the mean of a list": _code(_FORWARDS, _NO_ALPHA, _MEAN_OF_A_LIST),
        "a running mean in float32": _code(_BACKWARDS, _NO_ALPHA, _AVERAGES, _FLOAT32),
    },
    "every_visit_monte_carlo, averaging": {"a running mean": _code(_BACKWARDS, _EVERY, _NO_ALPHA, _AVERAGES)},
}  # fmt: skip


class Bug(NamedTuple):
    rule: str
    check: str
    name: str | None
    code: str


_EPSILON_TYPED_IN = {"< epsilon": "< 0.1"}

BUGS = {
    "the max for the mean": Bug("expected_sarsa", "rule", "is-q-learning", _code(_EXPECTED, {"chances(q[s2], epsilon) @ q[s2]": "q[s2].max()"})),
    "equal chances": Bug("expected_sarsa", "rule", "mean-for-max", _code(_EXPECTED, {"chances(q[s2], epsilon) @ q[s2]": "q[s2].mean()"})),
    "the mean of the state left": Bug("expected_sarsa", "rule", "bootstraps-from-same-state", _code(_EXPECTED, {"q[s2]": "q[s]"})),
    "chances that sum to less": Bug("expected_sarsa", "rule", "chances-do-not-sum", _code(_EXPECTED, {_CHANCES: "np.where(best, 1 - epsilon, epsilon / len(row))"})),
    "the chances of the state left": Bug("expected_sarsa", "rule", None, _code(_EXPECTED, {"chances(q[s2]": "chances(q[s]"})),
    "expected, and never explores": Bug("expected_sarsa", "exploration", "never-explores", _code(_EXPECTED, {"< epsilon": "< 0"})),
    "epsilon typed in throughout": Bug("expected_sarsa", "exploration", "epsilon-ignored", _code(_EXPECTED, {"    visits =": "    epsilon = 0.1\n    visits ="})),
    "epsilon decays throughout": Bug("expected_sarsa", "exploration", "exploration-decays", _code(_EXPECTED, {"        done = False\n": "        done, epsilon = False, max(0.01, epsilon * 0.995)\n"})),
    "epsilon decays in the mean": Bug("expected_sarsa", "rule", None, _code(_EXPECTED, {"chances(q[s2], epsilon)": "chances(q[s2], epsilon * 0.99**episode)"})),
    "epsilon typed into the mean": Bug("expected_sarsa", "rule", "mean-under-other-epsilon", _code(_EXPECTED, {"chances(q[s2], epsilon)": "chances(q[s2], 0.1)"})),
    "n typed in": Bug("n_step_sarsa", "rule", "wrong-n", _code(_N_STEP_QUEUE, {"== n": "== 4"})),
    "one step only": Bug("n_step_sarsa", "rule", "is-sarsa", _code(_N_STEP_QUEUE, {"== n": "== 1"})),
    "gamma for gamma**n": Bug("n_step_sarsa", "rule", "bootstrap-discounted-once", _code(_N_STEP_BOOK, {"gamma**n": "gamma"})),
    "the first reward discounted": Bug("n_step_sarsa", "rule", "reward-discounted", _code(_N_STEP_BOOK, {"(i - tau - 1)": "(i - tau)"})),
    "rewards summed plainly": Bug("n_step_sarsa", "rule", "rewards-not-discounted", _code(_N_STEP_QUEUE, {"gamma**k * ": ""})),
    "nothing ahead": Bug("n_step_sarsa", "rule", "bootstrap-left-out", _code(_N_STEP_QUEUE, {"ahead = q[s, a]": "ahead = 0"})),
    "stops with the episode": Bug("n_step_sarsa", "rule", "last-updates-missing", _code(_N_STEP_QUEUE, {" or (done and waiting)": ""})),
    "the max n steps on": Bug("n_step_sarsa", "rule", "is-n-step-q-learning", _code(_N_STEP_QUEUE, {"ahead = q[s, a]": "ahead = q[s].max()"})),
    "n-step, with alpha typed in": Bug("n_step_sarsa", "rule", "alpha-ignored", _code(_N_STEP_QUEUE, {"+= alpha": "+= 0.1"})),
    "n-step, with epsilon typed in": Bug("n_step_sarsa", "exploration", "epsilon-ignored", _code(_N_STEP_BOOK, _EPSILON_TYPED_IN)),
    "every visit for the first": Bug("monte_carlo", "rule", "is-every-visit-monte-carlo", _code(_BACKWARDS, _EVERY)),
    "first seen going backwards": Bug("monte_carlo", "rule", "last-visit", _code(_BACKWARDS, {"pairs[:t]": "pairs[t + 1 :]"})),
    "averages": Bug("monte_carlo", "rule", "sample-average", _code(_BACKWARDS, _AVERAGES)),
    "the episode's return": Bug("monte_carlo", "rule", "whole-episodes-return", _code(_FORWARDS, {"steps[t:]": "steps"})),
    "discounts from step 0": Bug("monte_carlo", "rule", "discounted-from-the-start", _code(_FORWARDS, {"gamma**k": "gamma ** (t + k)"})),
    "first visit, with gamma typed in": Bug("monte_carlo", "rule", "gamma-ignored", _code(_BACKWARDS, {"gamma * G": "0.9 * G"})),
    "first visit, with epsilon typed in": Bug("monte_carlo", "exploration", "epsilon-ignored", _code(_BACKWARDS, _EPSILON_TYPED_IN)),
    "a step size for the mean": Bug("monte_carlo, averaging", "rule", "constant-step-size", _code(_BACKWARDS, _NO_ALPHA, {"alpha *": "0.1 *"})),
    "averages every visit": Bug("monte_carlo, averaging", "rule", "is-every-visit-monte-carlo", _code(_BACKWARDS, _EVERY, _NO_ALPHA, _AVERAGES)),
    "averages, with gamma typed in": Bug("monte_carlo, averaging", "rule", "gamma-ignored", _code(_BACKWARDS, _NO_ALPHA, _AVERAGES, {"gamma * G": "0.9 * G"})),
    "averages, with epsilon typed in": Bug("monte_carlo, averaging", "exploration", "epsilon-ignored", _code(_BACKWARDS, _NO_ALPHA, _AVERAGES, _EPSILON_TYPED_IN)),
    "the first visit for every": Bug("every_visit_monte_carlo", "rule", "is-monte-carlo", _code(_BACKWARDS)),
    "not reversed": Bug("every_visit_monte_carlo", "rule", "return-runs-forwards", _code(_BACKWARDS, _EVERY, {"reversed(range(len(steps)))": "range(len(steps))"})),
    "no gamma": Bug("every_visit_monte_carlo", "rule", "no-discount", _code(_BACKWARDS, _EVERY, {"gamma * G": "G"})),
    "plays on the initial table": Bug("every_visit_monte_carlo", "exploration", "acts-on-initial-table", _code(_BACKWARDS, _EVERY, {"= play(env, q,": "= play(env, initial_q,"})),
}  # fmt: skip


def spec_for(rule):
    """Most episodes meet the cap, and training is too short: only a run that is seen to be faithful earns all."""
    rule, _, averaging = rule.partition(", ")
    return f"""
name: rules
title: Rules
points: 4
worlds:
  grid: {{kind: grid, map: [S..., .#.., ...G], legend: {{G: {{reward: 5}}}}, step_reward: -1, success: 0.7, max_steps: 9}}
runs:
  learn:
    {{kind: learner, function: learn, rule: {rule}, episodes: 60, alpha: {"average" if averaging else 0.5}, gamma: 0.9{", n: 4" * ("n_step" in rule)}}}
checks:
  - {{id: rule, kind: update_rule, points: 1}}
  - {{id: exploration, kind: exploration, points: 1}}
  - {{id: convergence, kind: convergence, points: 1}}
  - {{id: optimality, kind: optimality, points: 1}}
"""
