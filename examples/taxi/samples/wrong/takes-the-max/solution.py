import random


def expected_sarsa(env, episodes, alpha, gamma, epsilon, initial_q):
    q = initial_q
    for _episode in range(episodes):
        s, done = env.reset()[0], False
        while not done:
            a = env.action_space.sample() if random.random() < epsilon else q[s].argmax()
            s2, r, terminated, truncated, _ = env.step(a)
            q[s, a] += alpha * (r + gamma * q[s2].max() - q[s, a])
            s, done = s2, terminated or truncated
    return q
