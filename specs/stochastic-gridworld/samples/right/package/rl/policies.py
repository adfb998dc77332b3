import numpy as np
from scipy.special import softmax

SEED = 42
generator = np.random.default_rng(SEED)


def make_policy(epsilon, temperature):
    def boltzmann(values):
        return min(np.searchsorted(np.cumsum(softmax(values / temperature)), generator.random()), len(values) - 1)

    def epsilon_greedy(values):
        order = np.argsort(-values)
        return order[generator.integers(1, len(order))] if generator.random() < epsilon else order[0]

    return boltzmann if temperature else epsilon_greedy
