"""Each function returns Q, of shape (states, actions). See handout.md."""


def sarsa(env, episodes, alpha, gamma, epsilon, initial_q):
    raise NotImplementedError


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    raise NotImplementedError
