"""For each question that you have done, writes its two tables, such as q1_final.csv, and a plot, such as q1.pdf."""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # so small a network trains faster on one thread

import matplotlib.pyplot as plt
import numpy as np
import solution
from worlds import make

GAMMA = 0.7


def table_of(network):
    """The network's output for each one-hot state."""
    return network(next(network.parameters()).new_tensor(np.eye(25))).detach().cpu().numpy()


def plan(env):
    return env.table(), np.array(solution.value_iteration(*env.model(), GAMMA))


def train(env, learner, steps):
    """The first table is that of the first network that the learner builds."""
    build, first_tables = solution.build_network, []

    def build_and_note(*sizes, **named_sizes):
        network = build(*sizes, **named_sizes)
        first_tables.append(table_of(network))
        return network

    solution.build_network = build_and_note
    try:
        final = table_of(learner(env, steps, GAMMA))
    finally:
        solution.build_network = build
    return (first_tables[0] if first_tables else table_of(build(25, 4))), final


questions = {"q1": plan, "q2": lambda env: train(env, solution.dqn, 5000)}
if hasattr(solution, "dqn_replay"):
    questions["q3"] = lambda env: train(env, solution.dqn_replay, 2000)

for name, answer in questions.items():
    env = make("grid")
    try:
        initial, final = answer(env)
    except NotImplementedError:
        print(f"{name} is not written yet.")
        continue
    for stage, table in (("initial", initial), ("final", final)):
        np.savetxt(f"{name}_{stage}.csv", table, "%.4f", ",", header=",".join(env.directions), comments="")
    panels = 2 if env.returns else 1
    figure, axes = plt.subplots(1, panels, figsize=(5 * panels, 4), squeeze=False, layout="constrained")
    env.draw(axes[0, 0], "Values and greedy actions", heat=final.max(axis=1), q=final)
    if env.returns:
        axes[0, 1].plot(np.convolve(env.returns, np.full(20, 1 / 20), "valid"))
        axes[0, 1].set(xlabel="episode", ylabel="reward, over 20 episodes")
    figure.savefig(f"{name}.pdf")
    print(f"Wrote {name}_initial.csv, {name}_final.csv and {name}.pdf.")
