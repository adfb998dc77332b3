"""The standard library alone."""

import math
import random


def choose(row, epsilon, temperature):
    actions = range(len(row))
    if temperature is not None:
        top = max(row)
        return random.choices(actions, [math.exp((value - top) / temperature) for value in row])[0]
    return random.choice(actions) if random.random() < epsilon else row.index(max(row))


def train(value_ahead, env, episodes, alpha, gamma, epsilon, initial_q, temperature=None):
    q = initial_q.tolist()
    for _ in range(episodes):
        row = q[env.reset()[0]]
        action, over = choose(row, epsilon, temperature), False
        while not over:
            state, reward, terminated, truncated, _ = env.step(action)
            next_action = choose(q[state], epsilon, temperature)
            row[action] += alpha * (reward + gamma * value_ahead(q[state], next_action) - row[action])
            row, action, over = q[state], next_action, terminated or truncated
    return q


def sarsa(env, episodes, alpha, gamma, epsilon, initial_q, temperature):
    return train(lambda row, action: row[action], env, episodes, alpha, gamma, epsilon, initial_q, temperature)


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q, temperature):
    return train(lambda row, _: max(row), env, episodes, alpha, gamma, epsilon, initial_q, temperature)
