import numpy as np


def value_iteration(P, R, gamma):
    q = np.zeros_like(R)
    while True:
        old, q = q, R + gamma * P @ q.max(axis=1)
        if np.abs(q - old).max() < 1e-6:
            return q
