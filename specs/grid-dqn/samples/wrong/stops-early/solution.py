import numpy as np


def value_iteration(P, R, gamma):
    V = np.zeros(len(R))
    while True:
        old = V
        for s in range(len(R)):
            V[s] = (R[s] + gamma * P[s] @ V).max()
        if np.abs(V - old).max() < 1e-6:
            return R + gamma * P @ V
