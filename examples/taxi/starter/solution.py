def expected_sarsa(env, episodes, alpha, gamma, epsilon, initial_q):
    """See handout.md."""
    raise NotImplementedError
