"""Task 1 and Task 2: the best cell of each column."""


def solve(qevalreward):
    best = qevalreward.max(axis=1).reshape(10, 10).argmax(axis=1)
    return [1, *(10 * column + best[column] + 1 for column in range(2, 9)), 100]
