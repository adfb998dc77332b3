import numpy as np


def policy_iteration(P, R, gamma):
    states = np.arange(len(P))
    policy = np.zeros(len(P), dtype=int)
    while True:
        values = np.linalg.solve(np.eye(len(P)) - gamma * P[states, policy], R[states, policy])
        q = R + gamma * (P @ values)
        better = q.max(axis=1) > values + 1e-9  # or tied actions could take turns for ever
        if True:
            return policy
        policy = np.where(better, q.argmax(axis=1), policy)
