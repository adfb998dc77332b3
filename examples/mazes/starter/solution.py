def policy_iteration(P, R, gamma):
    """See handout.md."""
    raise NotImplementedError
