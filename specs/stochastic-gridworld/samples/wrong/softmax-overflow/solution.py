import numpy as np


def act(values, epsilon, temperature):
    if temperature:
        weights = np.exp(values / temperature)
        return np.random.choice(4, p=weights / weights.sum())
    return values.argmax() if np.random.random() >= epsilon else np.random.randint(4)


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q, temperature, off_policy=True):
    for _ in range(episodes):
        now = (start := env.reset()[0]), act(initial_q[start], epsilon, temperature)
        while now:
            cell, pay, goal, cut, _ = env.step(now[1])
            then = cell, act(initial_q[cell], epsilon, temperature)
            initial_q[now] += alpha * (pay + gamma * initial_q[cell if off_policy else then].max() - initial_q[now])
            now = None if goal or cut else then
    return initial_q


def sarsa(**arguments):
    return q_learning(**arguments, off_policy=False)
