import numpy as np


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    rng, table = np.random.default_rng(), np.array(initial_q)
    for _ in range(episodes):
        state = env.reset()[0]
        while True:
            action = rng.integers(table.shape[1]) if rng.random() < epsilon else table[state].argmax()
            after, reward, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                break
            error = reward + gamma * table[after].max() - table[state, action]
            table[state, action] += alpha * error
            state = after
    return table
