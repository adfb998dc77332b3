from rl.algorithms import q_learning, sarsa
from worlds import make

for algorithm in (sarsa, q_learning):
    env = make()
    algorithm(env, 5000, 0.1, 0.98, 0.1, env.table())
    print(algorithm.__name__, sum(env.returns[-100:]) / 100)
