import numpy as np


def value_iteration(P, R, gamma):
    V = np.zeros(len(R))
    while True:
        Q = R + P @ V
        new = Q.max(axis=1)
        if np.abs(new - V).max() < 1e-6:
            return Q
        V = new
