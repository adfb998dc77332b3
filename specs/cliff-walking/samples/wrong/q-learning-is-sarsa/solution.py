import random


def sarsa(env, episodes, alpha, gamma, epsilon, initial_q):
    def pick(cell):
        return cell, random.randrange(4) if random.random() < epsilon else initial_q[cell].argmax()

    for _ in range(episodes):
        now, flags = pick(env.reset()[0]), ()
        while not any(flags):
            cell, reward, *flags, _ = env.step(now[1])
            then = pick(cell)
            initial_q[now] += alpha * (reward + gamma * initial_q[then] - initial_q[now])
            now = then
    return initial_q


q_learning = sarsa
