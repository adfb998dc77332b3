from dataclasses import dataclass

import numpy as np


@dataclass
class Method:
    greedy_target: bool

    def __call__(self, env, episodes, alpha, gamma, epsilon, initial_q, temperature):
        rng, q = np.random.default_rng(), initial_q

        def select(s):
            noise = temperature * rng.gumbel(size=4) if temperature else 1e9 * rng.random(4) * (rng.random() < epsilon)
            return np.argmax(q[s] + noise)

        for _ in range(episodes):
            a = select(s := env.reset()[0])
            while s is not None:
                s2, r, *ends, _ = env.step(a)
                a2 = select(s2)
                q[s, a] += alpha * (r + gamma * (q[s2].max() if self.greedy_target else q[s2, a2]) - q[s, a])
                s, a = None if any(ends) else s2, a2
        return q


sarsa, q_learning = Method(False), Method(True)
