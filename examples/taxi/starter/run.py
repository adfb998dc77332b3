"""Tries your function on the public world, and draws the result in result.png."""

import matplotlib.pyplot as plt
from solution import expected_sarsa
from worlds import make

env = make()
q = expected_sarsa(env, episodes=800, alpha=0.5, gamma=0.95, epsilon=0.1, initial_q=env.table())
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4))
left.plot(env.returns)
left.set(xlabel="episode", ylabel="reward")
env.draw(right, "Best values and actions", heat=q.max(axis=1), q=q)
figure.savefig("result.png")
