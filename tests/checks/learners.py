"""Right forms and bugs of the tabular learners, each as edits of one solution."""

# ruff: noqa: E501 (the tables read best with one case a line)

from typing import NamedTuple

_COMMON = """
import random

import numpy as np

rng = np.random.default_rng()


def choose(row, epsilon, temperature):
    if temperature is not None:
        weights = np.exp((row - row.max()) / temperature)
        return random.choices(range(len(row)), weights)[0]
    if random.random() < epsilon:
        return random.randrange(len(row))
    return row.argmax()
"""
_SARSA = """

def sarsa(env, episodes, alpha, gamma, epsilon, initial_q, temperature=None):
    q = initial_q.copy()
    for episode in range(episodes):
        s, _ = env.reset()
        a = choose(q[s], epsilon, temperature)
        while True:
            s2, r, terminated, truncated, _ = env.step(a)
            a2 = choose(q[s2], epsilon, temperature)
            ahead = 0 if terminated else q[s2, a2]
            q[s, a] += alpha * (r + gamma * ahead - q[s, a])
            if terminated or truncated:
                break
            s, a = s2, a2
    return q
"""
_Q_LEARNING = """

def q_learning(env, episodes, alpha, gamma, epsilon, initial_q, temperature=None):
    q = initial_q.copy()
    for episode in range(episodes):
        s, _ = env.reset()
        while True:
            a = choose(q[s], epsilon, temperature)
            s2, r, terminated, truncated, _ = env.step(a)
            ahead = 0 if terminated else q[s2].max()
            q[s, a] += alpha * (r + gamma * ahead - q[s, a])
            if terminated or truncated:
                break
            s = s2
    return q
"""
FUNCTIONS = {"sarsa": _SARSA, "q_learning": _Q_LEARNING}

UPDATE = "q[s, a] += alpha * (r + gamma * ahead - q[s, a])"
START = "    q = initial_q.copy()\n"
RESET = "        s, _ = env.reset()\n"
END = "            if terminated or truncated:\n                break\n"
EXPLORE = "    if random.random() < epsilon:\n        return random.randrange(len(row))\n"
SOFTMAX = "np.exp((row - row.max()) / temperature)"
BODY = "\n" + " " * 12


def edited(edits, functions=tuple(FUNCTIONS)):
    code = _COMMON + "".join(FUNCTIONS[name] for name in functions)
    for old, new in edits.items():
        assert old in code, old
        code = code.replace(old, new)
    return code


RIGHT_FORMS = {
    "plain": {},
    "own seed": {START: START + "    random.seed(0)\n"},
    "seed in every reset": {"env.reset()": "env.reset(seed=episode)"},
    "numpy generator": {"random.random()": "rng.random()", "random.randrange": "rng.integers"},
    "action_space.sample": {EXPLORE: "    if np.random.rand() < epsilon:\n        return space.sample()\n"}
    | {START: "    global space\n    space = env.action_space\n" + START},
    "draws before deciding": {EXPLORE: "    a = random.randrange(len(row))\n    if random.random() >= 1 - epsilon:\n        return a\n"},
    "random ties": {"return row.argmax()": "return random.choice(np.flatnonzero(row == row.max()))"},
    "nearly tied": {"return row.argmax()": "return random.choice(np.flatnonzero(np.isclose(row, row.max(), atol=0)))"},
    "last of the ties": {"return row.argmax()": "return len(row) - 1 - row[::-1].argmax()"},
    "float32": {"initial_q.copy()": "initial_q.astype(np.float32)"},
    "returns lists": {"return q\n": "return q.tolist()\n"},
    "rounds its result": {"return q\n": "return q.round(2)\n"},
    "a dict of rows": {"initial_q.copy()": "dict(enumerate(initial_q))", "q[s, a]": "q[s][a]", "q[s2, a2]": "q[s2][a2]"},
    "in place": {"initial_q.copy()": "initial_q"},
    "explores among the others": {"random.randrange(len(row))": "(row.argmax() + random.randrange(1, len(row))) % len(row)"},
    "no terminal mask": {"0 if terminated else ": ""},
    "no bootstrap at the cap": {"0 if terminated else": "0 if terminated or truncated else"},
    "weighted mean": {UPDATE: "q[s, a] = (1 - alpha) * q[s, a] + alpha * (r + gamma * ahead)"},
    "chooses before the update": {
        "        while True:\n            a = choose(q[s], epsilon, temperature)\n": "        a = choose(q[s], epsilon, temperature)\n        while True:\n",
        "ahead = 0 if terminated else q[s2].max()": f"a2 = choose(q[s2], epsilon, temperature){BODY}ahead = q[s2].max()",
        "s = s2\n": "s, a = s2, a2\n",
    },
    "extra reset": {"    return q\n": "    env.reset()\n    return q\n"},
    "copies env": {START: "    import copy\n    env = copy.deepcopy(env)\n" + START},
    "wraps env": {START: "    import gymnasium\n    env = gymnasium.wrappers.RecordEpisodeStatistics(env)\n" + START},
    "returns statistics too": {"return q\n": "return q, [episodes]\n"},
    "prints": {RESET: RESET + "        print('episode', episode)\n"},
}  # fmt: skip


class Bug(NamedTuple):
    function: str
    check: str  # rule, epsilon or softmax
    name: str | None  # that it must be given; None where the evidence cannot tell which it is
    edits: dict[str, str]


def _rule(name, edits, function="q_learning"):
    return Bug(function, "rule", name, edits)


def _update(name, formula):
    return _rule(name, {UPDATE: formula})


def _epsilon(name, edits):
    return Bug("q_learning", "epsilon", name, edits)


def _softmax(name, edits):
    return Bug("sarsa", "softmax", name, edits)


BUGS = {
    "Q-learning that is SARSA": _rule("is-sarsa", {_Q_LEARNING: _SARSA.replace("def sarsa", "def q_learning")}),
    "SARSA that is Q-learning": _rule("is-q-learning", {"q[s2, a2]": "q[s2].max()"}, "sarsa"),
    "SARSA that is Expected SARSA": _rule("is-expected-sarsa", {"q[s2, a2]": "(1 - epsilon) * q[s2].max() + epsilon * q[s2].mean()"}, "sarsa"),
    "a' drawn again": _rule("redrawn-action", {"s, a = s2, a2": "s, a = s2, choose(q[s2], epsilon, temperature)"}, "sarsa"),
    "a not advanced": _rule("action-not-advanced", {"s, a = s2, a2": "s = s2"}, "sarsa"),
    "table of integers": _rule("integer-table", {"initial_q.copy()": "initial_q.astype(int)"}),
    "a in place of a'": _rule("same-action-ahead", {"q[s2, a2]": "q[s2, a]"}, "sarsa"),
    "max over s": _rule("bootstraps-from-same-state", {"q[s2].max()": "q[s].max()"}),
    "min for max": _rule("min-for-max", {"q[s2].max()": "q[s2].min()"}),
    "argmax for max": _rule("argmax-for-max", {"q[s2].max()": "q[s2].argmax()"}),
    "max that starts at 0": _rule("max-floored-at-zero", {"q[s2].max()": "max(0, *q[s2])"}),
    "no gamma": _update("no-discount", "q[s, a] += alpha * (r + ahead - q[s, a])"),
    "gamma typed in": _update("gamma-ignored", "q[s, a] += alpha * (r + 0.95 * ahead - q[s, a])"),
    "alpha typed in": _update("alpha-ignored", "q[s, a] += 0.1 * (r + gamma * ahead - q[s, a])"),
    "alpha decays": _rule("alpha-decays", {RESET: RESET + "        alpha *= 0.995\n"}),
    "old value kept": _update("old-value-not-subtracted", "q[s, a] += alpha * (r + gamma * ahead)"),
    "= for +=": _update("assigns-the-change", "q[s, a] = alpha * (r + gamma * ahead - q[s, a])"),
    "bracket misplaced": _update("old-value-discounted", "q[s, a] += alpha * (r + gamma * (ahead - q[s, a]))"),
    "reward discounted": _update("reward-discounted", "q[s, a] += alpha * (gamma * (r + ahead) - q[s, a])"),
    "reward a step late": _rule("reward-from-previous-step", {RESET: RESET + "        last = 0\n", UPDATE: f"q[s, a] += alpha * (last + gamma * ahead - q[s, a]){BODY}last = r"}),
    "total for reward": _rule("reward-accumulated", {RESET: RESET + "        total = 0\n", UPDATE: f"total += r{BODY}q[s, a] += alpha * (total + gamma * ahead - q[s, a])"}),
    "last step not learned": _update("last-step-skipped", f"if not terminated: {UPDATE}"),
    "last step overwrites": _update("last-step-overwrites", f"{UPDATE}{BODY}if terminated: q[s, a] = r"),
    "state not advanced": _rule("state-not-advanced", {"            s = s2\n": ""}),
    "starts from zeros": _rule("initial-q-ignored", {"initial_q.copy()": "np.zeros_like(initial_q)"}),
    "returns the initial table": _rule("table-unchanged", {"return q\n": "return initial_q\n"}),
    "one episode short": _rule("too-few-episodes", {"range(episodes)": "range(1, episodes)"}),
    "evaluates as well": _rule("too-many-episodes", {"range(episodes)": "range(episodes + 10)"}),
    "no training": _rule("no-learning", {"range(episodes)": "range(0)"}),
    "update with a bonus": _update(None, "q[s, a] += alpha * (r + 1 + gamma * ahead - q[s, a])"),
    "epsilon typed in": _epsilon("epsilon-ignored", {"< epsilon": "< 0.1"}),
    "epsilon inverted": _epsilon("epsilon-inverted", {"< epsilon": "> epsilon"}),
    "never explores": _epsilon("never-explores", {EXPLORE: ""}),
    "always explores": _epsilon("always-random", {"< epsilon": "< 1"}),
    "epsilon decays": _epsilon("exploration-decays", {RESET: RESET + "        epsilon *= 0.995\n"}),
    "last action never explored": _epsilon("action-never-explored", {"randrange(len(row))": "randrange(len(row) - 1)"}),
    "argmin for argmax": _epsilon("prefers-worst", {"return row.argmax()": "return row.argmin()"}),
    "acts on initial_q": _epsilon("acts-on-initial-table", {"choose(q[s]": "choose(initial_q[s]"}),
    "a' chosen from s": Bug("sarsa", "epsilon", "acts-on-previous-state", {"choose(q[s2]": "choose(q[s]"}),
    "one draw an episode": _epsilon("explores-by-episode", {RESET: RESET + "        explores = random.random() < epsilon\n", "q[s], epsilon": "q[s], explores"}),
    "epsilon halved": _epsilon(None, {"< epsilon": "< epsilon / 2"}),
    "softmax overflows": _softmax("softmax-overflow", {SOFTMAX: "np.exp(row / temperature)"}),
    "temperature multiplied": _softmax("temperature-multiplied", {"/ temperature": "* temperature"}),
    "temperature typed in": _softmax("temperature-ignored", {"/ temperature": "/ 1.0"}),
    "softmax sign": _softmax("softmax-sign", {SOFTMAX: "np.exp((row.min() - row) / temperature)"}),
    "temperature not used": _softmax("not-softmax", {"temperature is not None": "False"}),
    "argmax of the softmax": _softmax("never-explores", {"random.choices(range(len(row)), weights)[0]": "weights.argmax()"}),
}  # fmt: skip

# The probes of the bundled specs, without the training on their worlds.
PROBES_SPEC = """
name: probes
title: Probes
points: 6
worlds:
  corridor: {kind: grid, map: "S . G", step_reward: -1, max_steps: 100}
runs:
  sarsa: &learner
    {kind: learner, function: sarsa, rule: sarsa, episodes: 50, alpha: 0.5, gamma: 1, softmax: argument}
  q_learning: {<<: *learner, function: q_learning, rule: q_learning}
checks:
""" + "".join(
    f"""  - {{id: {run}-rule, kind: update_rule, run: {run}, points: 1}}
  - {{id: {run}-epsilon, kind: exploration, run: {run}, points: 1}}
  - {{id: {run}-softmax, kind: exploration, run: {run}, strategy: softmax, points: 1}}
"""
    for run in FUNCTIONS
)
