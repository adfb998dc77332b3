"""Question 1 only, in plain Python."""


def value_iteration(P, R, gamma):
    moves = [[[(s2, p) for s2, p in enumerate(row) if p] for row in rows] for rows in P.tolist()]
    V = [0.0] * len(moves)

    def backup(s):
        return [R[s][a] + gamma * sum(p * V[s2] for s2, p in outcomes) for a, outcomes in enumerate(moves[s])]

    delta = 1
    while delta > 1e-4:
        delta = 0
        for s in range(len(V)):
            old, V[s] = V[s], max(backup(s))
            delta = max(delta, abs(V[s] - old))
    return [backup(s) for s in range(len(V))]
