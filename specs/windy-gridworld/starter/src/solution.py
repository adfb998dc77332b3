"""If you work in MATLAB, delete this file and edit q_learning.m."""


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    """Q, of shape (states, actions). See handout.md."""
    raise NotImplementedError
