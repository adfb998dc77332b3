"""Tries your function on the public world, and draws the result in result.png."""

import matplotlib.pyplot as plt
import numpy as np
from solution import policy_iteration
from worlds import make

env = make()
figure, axes = plt.subplots()
P, R = env.model()
env.draw(axes, "Policy", q=np.eye(env.n_actions)[policy_iteration(P, R, gamma=0.95)])
figure.savefig("result.png")
