"""Trains your two functions, and writes curves.pdf, sweep.pdf and directions.pdf."""

import matplotlib.pyplot as plt
import numpy as np
from solution import q_learning, sarsa
from worlds import make

RUNS = 5
SWEEPS = {"alpha": (0.1, 0.3, 0.5, 0.7, 0.9), "epsilon": (0.01, 0.05, 0.1, 0.2, 0.4)}


def train(algorithm, alpha=0.5, epsilon=0.1):
    """The reward of each run's every trial, and the mean table."""
    envs = [make() for _ in range(RUNS)]
    tables = [algorithm(env, 500, alpha, 1.0, epsilon, env.table()) for env in envs]
    return np.array([env.returns for env in envs]), np.mean(tables, axis=0)


def band(axes, x, by_run, label):
    mean, spread = by_run.mean(axis=0), by_run.std(axis=0)
    axes.plot(x, mean, label=label)
    axes.fill_between(x, mean - spread, mean + spread, alpha=0.2)
    axes.legend()


curves, curve_axes = plt.subplots()
sweep, sweep_axes = plt.subplots(1, 2, figsize=(10, 4))
directions, grid_axes = plt.subplots(2)
for algorithm, axes in zip((sarsa, q_learning), grid_axes, strict=True):
    returns, q = train(algorithm)
    band(curve_axes, np.arange(10, 501, 10), returns.reshape(RUNS, -1, 10).mean(axis=2), algorithm.__name__)
    make().draw(axes, algorithm.__name__, q=q)
    for panel, (name, values) in zip(sweep_axes, SWEEPS.items(), strict=True):
        means = [train(algorithm, **{name: value})[0].mean(axis=1) for value in values]
        band(panel, values, np.transpose(means), algorithm.__name__)
        panel.set(xlabel=name, ylabel="mean reward per trial")
curve_axes.set(xlabel="trial", ylabel="reward, over 10 trials")
curves.savefig("curves.pdf")
sweep.savefig("sweep.pdf")
directions.savefig("directions.pdf")
