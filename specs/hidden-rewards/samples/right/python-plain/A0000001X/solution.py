"""Task 2: Q-learning from optimistic values, which makes the agent try every move."""

import random

import numpy as np

GAMMA = 0.9
SHIFTS = (-1, 10, 1, -10)  # up, right, down, left


def moves_from(state):
    row, column = state % 10, state // 10
    return [a for a, on_grid in enumerate((row > 0, column < 9, row < 9, column > 0)) if on_grid]


def learn(reward, gamma, rate, trials, first_value=0.0):
    q = [dict.fromkeys(moves_from(s), first_value) for s in range(100)]
    q[99] = {0: 0.0}
    for _ in range(trials):
        state, k = 0, 1
        while state != 99 and k <= 300:
            epsilon, alpha = rate(k)
            row = q[state]
            action = random.choice(list(row)) if random.random() < epsilon else max(row, key=row.get)
            following = state + SHIFTS[action]
            row[action] += alpha * (reward[state][action] + gamma * max(q[following].values()) - row[action])
            state, k = following, k + 1
    return q


def greedy_path(q):
    path = [0]
    while path[-1] != 99 and len(path) < 100:
        row = q[path[-1]]
        path.append(path[-1] + SHIFTS[max(row, key=row.get)])
    return np.array(path) + 1


def solve(qevalreward):
    q = learn(qevalreward.tolist(), GAMMA, lambda k: (0.3, 1.0), 600, qevalreward.max() / (1 - GAMMA))
    return greedy_path(q)
