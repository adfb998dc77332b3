import random


def choose(row, epsilon):
    if random.random() < 0.1:
        return random.randrange(len(row))
    return row.argmax()


def expected_sarsa(env, episodes, alpha, gamma, epsilon, initial_q):
    q = initial_q.copy()
    for _episode in range(episodes):
        s, _ = env.reset()
        done = False
        while not done:
            a = choose(q[s], epsilon)
            s2, r, terminated, truncated, _ = env.step(a)
            ahead = (1 - epsilon) * q[s2].max() + epsilon * q[s2].mean()
            q[s, a] += alpha * (r + gamma * ahead - q[s, a])
            s, done = s2, terminated or truncated
    return q
