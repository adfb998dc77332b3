"""Trains your q_learning(), and writes the two plots and the sample run."""

from pathlib import Path

import matplotlib.pyplot as plt
from src.solution import q_learning
from worlds import make

env = make()
q = q_learning(env=env, episodes=2000, alpha=0.1, gamma=0.9, epsilon=0.1, initial_q=env.table(10))

plt.plot(env.returns, ".", markersize=2)
plt.gca().set(xlabel="episode", ylabel="reward")
plt.savefig("rewards.pdf")

path = env.follow(q)
env.draw(plt.figure().gca(), "The policy, and a path", q=q, path=path)
plt.savefig("policy.pdf")
Path("sample_run.txt").write_text(f"States: {path}\nReward: {env.returns[-1]}\n")
