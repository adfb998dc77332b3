def value_iteration(P, R, gamma):
    q = 0 * R
    for _ in range(500):
        q = R + P @ q.max(axis=1)
    return q
