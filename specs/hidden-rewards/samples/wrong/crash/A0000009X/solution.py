"""Task 1 and Task 2, with states from 1 in an array that counts from 0."""


def solve(qevalreward):
    best_rewards = {state: qevalreward[state].max() for state in range(1, 101)}
    return sorted(best_rewards, key=best_rewards.get)
