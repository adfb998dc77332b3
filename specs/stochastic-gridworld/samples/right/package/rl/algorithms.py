from .policies import make_policy

MAX_STEPS = 100


def sarsa(env, episodes, alpha, gamma, epsilon, initial_q, temperature=None):
    policy, Q = make_policy(epsilon, temperature), initial_q
    for _episode in range(episodes):
        s, _info = env.reset()
        a = policy(Q[s])
        for _step in range(MAX_STEPS):
            s1, r, done, _truncated, _info = env.step(a)
            if done:
                Q[s, a] += alpha * (r - Q[s, a])
                break
            a1 = policy(Q[s1])
            Q[s, a] += alpha * (r + gamma * Q[s1, a1] - Q[s, a])
            s, a = s1, a1
    return Q


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q, temperature=None):
    policy, Q, lengths = make_policy(epsilon, temperature), initial_q, []
    while len(lengths) < episodes:
        (s, _info), done, steps = env.reset(), False, 0
        while not done and steps < MAX_STEPS:
            s1, r, done, _truncated, _info = env.step(a := policy(Q[s]))
            Q[s, a] += alpha * (r + gamma * Q[s1].max() - Q[s, a])
            s, steps = s1, steps + 1
        lengths.append(steps)
    return Q, lengths
