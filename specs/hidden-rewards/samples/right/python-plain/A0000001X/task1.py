from math import log

from scipy.io import loadmat
from solution import greedy_path, learn

SCHEDULES = {
    "1/k": lambda k: 1 / k,
    "100/(100+k)": lambda k: 100 / (100 + k),
    "(1+log k)/k": lambda k: (1 + log(k)) / k,
    "(1+5 log k)/k": lambda k: min(1, (1 + 5 * log(k)) / k),
}
reward = loadmat("task1.mat")["reward"].tolist()
print("schedule,gamma,goal_reached")
for name, schedule in SCHEDULES.items():
    for gamma in (0.5, 0.9):
        runs = [learn(reward, gamma, lambda k, f=schedule: (f(k), f(k)), 3000) for _ in range(10)]
        print(name, gamma, sum(greedy_path(q)[-1] == 100 for q in runs), sep=",")
