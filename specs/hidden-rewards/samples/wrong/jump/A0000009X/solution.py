"""Task 1 and Task 2: the best cell of each column."""


def solve(qevalreward):
    best = qevalreward.max(axis=1).reshape(10, 10).argmax(axis=1)
    return [1, *(10 * column + row + 1 for column, row in enumerate(best)), 100]
