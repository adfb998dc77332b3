"""Trains on each row of hyperparameters.csv that you have filled in, and writes its figure."""

import csv

import matplotlib.pyplot as plt
import numpy as np
import solution
from worlds import make

EPISODES, RUNS = 5000, 3

with open("hyperparameters.csv", newline="", encoding="utf-8-sig") as file:
    rows = [row for row in csv.DictReader(file) if row["alpha"]]
for row in rows:
    world = {name: float(row[name]) for name in ("start_row", "start_col", "p")}
    envs = [make(wind=row["wind"].lower() == "true", **world) for _ in range(RUNS)]
    rates = {name: float(row[name] or 0) for name in ("alpha", "gamma", "epsilon")}
    rates["temperature"] = float(row["temperature"]) if row["exploration"] == "softmax" else None
    algorithm = getattr(solution, row["algorithm"])
    q = np.mean([algorithm(env=env, episodes=EPISODES, initial_q=env.table(), **rates) for env in envs], axis=0)

    figure, axes = plt.subplots(1, 4, figsize=(18, 4), layout="constrained")
    for panel, label, field in ((axes[0], "reward", "returns"), (axes[1], "steps", "lengths")):
        panel.plot(np.mean([getattr(env, field) for env in envs], axis=0))
        panel.set(xlabel="episode", ylabel=label)
    envs[0].draw(axes[2], "Visits", heat=np.mean([env.visits for env in envs], axis=0))
    envs[0].draw(axes[3], "Q and the best actions", heat=q.max(axis=1), q=q)
    name = "_".join(list(row.values())[:6])
    figure.savefig(f"{name}.png")
    plt.close(figure)
    print(name, "earns", np.mean([env.returns[-500:] for env in envs]).round(1))
