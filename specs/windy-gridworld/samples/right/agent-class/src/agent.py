import random


class Agent:
    """Plain lists. It explores among the actions that are not its best, and breaks ties at random."""

    def __init__(self, table, alpha, gamma, epsilon):
        self.table = [[float(value) for value in row] for row in table]
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.random = random.Random(2024)

    def act(self, state):
        row = self.table[state]
        best = self.random.choice([a for a, value in enumerate(row) if value == max(row)])
        if self.random.uniform(0, 1) > self.epsilon:
            return best
        return self.random.choice([a for a in range(len(row)) if a != best])

    def learn(self, state, action, reward, next_state, done):
        target = reward if done else reward + self.gamma * max(self.table[next_state])
        self.table[state][action] = (1 - self.alpha) * self.table[state][action] + self.alpha * target
