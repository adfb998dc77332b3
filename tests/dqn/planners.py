"""Value iteration, policy evaluation and policy iteration as students write them, right and wrong."""

VALUE_ITERATION = """
import numpy as np

def value_iteration(P, R, gamma):
    V = np.zeros(len(R))
    while True:
        Q = R + gamma * P @ V
        new = Q.max(axis=1)
        if np.abs(new - V).max() < 1e-6:
            return Q
        V = new
"""

IN_PLACE = """
def value_iteration(P, R, gamma, theta=1e-4):
    states, actions = range(len(P)), range(len(P[0]))
    P, R = P.tolist(), R.tolist()
    V = [0.0 for _ in states]
    def backup(s):
        return [R[s][a] + gamma * sum(p * v for p, v in zip(P[s][a], V)) for a in actions]
    while True:
        delta = 0
        for s in states:
            old, V[s] = V[s], max(backup(s))
            delta = max(delta, abs(V[s] - old))
        if delta < theta:
            return [backup(s) for s in states]
"""

POLICY_EVALUATION = """
import numpy as np

def policy_evaluation(P, R, policy, gamma):
    V = np.zeros(len(R))
    while True:
        Q = R + gamma * P @ V
        new = (policy * Q).sum(axis=1)
        if np.abs(new - V).max() < 1e-6:
            return new
        V = new
"""

POLICY_ITERATION = """
import numpy as np

def policy_iteration(P, R, gamma):
    states = np.arange(len(R))
    policy = np.zeros(len(R), dtype=int)
    for _ in range(200):
        V = np.linalg.solve(np.eye(len(R)) - gamma * P[states, policy], R[states, policy])
        better = (R + gamma * P @ V).argmax(axis=1)
        if (better == policy).all():
            break
        policy = better
    return policy
"""


def changed(source, *edits):
    """Each edit is the old text and then the new."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


RIGHT_VALUE_ITERATION = {
    "arrays": VALUE_ITERATION,
    "lists, in place": IN_PLACE,
    "float32": changed(VALUE_ITERATION, "return Q", "return Q.astype(np.float32)"),
    "with its history": changed(VALUE_ITERATION, "return Q", "return Q, [V, new]"),
    "a random start": changed(VALUE_ITERATION, "np.zeros(len(R))", "np.random.rand(len(R))"),
    "a loose threshold": changed(VALUE_ITERATION, "1e-6", "0.005"),
    "changes its arguments": changed(VALUE_ITERATION, "    while", "    P *= gamma\n    while", "gamma * P @", "P @"),
    "one buffer for all calls": changed(
        VALUE_ITERATION,
        *("def ", "ROOM = np.zeros((100, 4))\n\ndef "),
        *("return Q", "ROOM[: len(Q)] = Q\n            return ROOM[: len(Q)]"),
    ),
}

_BACKUP = "R + gamma * P @ V"
_SHARED_BUGS = {
    "no-discount": (_BACKUP, "R + P @ V"),
    "gamma-ignored": (_BACKUP, "R + 0.7 * P @ V"),
    "discounted-twice": (_BACKUP, "R + gamma * P @ (gamma * V)"),
    "reward-discounted": (_BACKUP, "gamma * (R + P @ V)"),
    "slip-ignored": (_BACKUP, "R + gamma * V[P.argmax(axis=2)]"),
    "bootstraps-from-same-state": (_BACKUP, "R + gamma * V[:, None]"),
    "rewards-only": ("np.abs(new - V).max() < 1e-6", "True"),
    "stops-early": ("while True", "for sweep in range(3)", "np.abs(new - V).max() < 1e-6", "sweep == 2"),
}

# By the bug's name. What follows a comma tells two forms of one bug apart.
WRONG_VALUE_ITERATION = {
    **{bug: changed(VALUE_ITERATION, *edits) for bug, edits in _SHARED_BUGS.items()},
    "min-for-max": changed(VALUE_ITERATION, "Q.max(axis=1)", "Q.min(axis=1)"),
    "mean-for-max": changed(VALUE_ITERATION, "Q.max(axis=1)", "Q.mean(axis=1)"),
    "max-floored-at-zero": changed(VALUE_ITERATION, "Q.max(axis=1)", "Q.max(axis=1, initial=0)"),
    "returns-values": changed(VALUE_ITERATION, "return Q", "return new"),
    "stops-early, with no copy of the old value": changed(IN_PLACE, "abs(V[s] - old)", "abs(V[s] - V[s])"),
    "typed-in-table": "def value_iteration(P, R, gamma):\n    return [[-5.0, -8.5, -8.5, -10.95]] * 25\n",
}

WRONG_POLICY_EVALUATION = {
    **{bug: changed(POLICY_EVALUATION, *edits) for bug, edits in _SHARED_BUGS.items()},
    "mean-for-max": changed(POLICY_EVALUATION, "(policy * Q).sum(axis=1)", "Q.mean(axis=1)"),
    "max-for-policy": changed(POLICY_EVALUATION, "(policy * Q).sum(axis=1)", "Q.max(axis=1)"),
}


def bug_of(label):
    return label.partition(",")[0]
