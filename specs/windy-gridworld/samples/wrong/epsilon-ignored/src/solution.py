from random import random, randrange

EPSILON = 0.1


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    for _episode in range(episodes):
        here, ends = env.reset()[0], [False]
        while not any(ends):
            move = randrange(4) if random() < EPSILON else initial_q[here].argmax()
            there, pay, *ends, _info = env.step(move)
            initial_q[here, move] += alpha * (pay + gamma * initial_q[there].max() - initial_q[here, move])
            here = there
    return initial_q
