"""Task 2 in Python. If you work in MATLAB, delete this file and edit RL_main.m."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.io import loadmat


def solve(qevalreward):
    """The states of your path, from 1 to 100. Row s - 1 of the matrix pays for up, right, down and left."""
    raise NotImplementedError


if __name__ == "__main__":
    reward = loadmat("qeval.mat")["qevalreward"]
    states = np.ravel(solve(reward)).astype(int) - 1
    actions = [(-1, 10, 1, -10).index(shift) for shift in np.diff(states)]
    plt.plot(states // 10 + 1, states % 10 + 1, "-o")
    plt.axis((0.5, 10.5, 10.5, 0.5))
    plt.title(f"Total reward: {reward[states[:-1], actions].sum():g}")
    plt.savefig("path.pdf")
