import numpy as np


class Learner:
    def __init__(self, on_policy):
        self.on_policy = on_policy

    def act(self, state):
        return np.random.choice(4) if np.random.uniform() < self.epsilon else self.q[state].argmax()

    def __call__(self, env, episodes, alpha, gamma, epsilon, initial_q):
        self.q = initial_q
        for trial in range(episodes):
            self.epsilon = epsilon * 0.99**trial
            move = self.act(state := env.reset()[0])
            for _ in range(500):
                landed, reward, terminated, _, _ = env.step(move)
                next_move = self.act(landed)
                ahead = self.q[landed, next_move] if self.on_policy else self.q[landed].max()
                self.q[state, move] += alpha * (reward + gamma * ahead - self.q[state, move])
                state, move = landed, next_move
                if terminated:
                    break
        return self.q


sarsa, q_learning = Learner(True), Learner(False)
