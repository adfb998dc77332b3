"""Task 1 and Task 2: go right or down, by the best two rewards ahead."""


def solve(qevalreward):
    def ahead(s):
        return {s + shift: qevalreward[s, a] for a, shift in ((1, 10), (2, 1)) if qevalreward[s, a] != -1}

    path = [0]
    while path[-1] != 99:
        options = ahead(path[-1])
        path.append(max(options, key=lambda s: options[s] + max(ahead(s).values(), default=0)))
    return [s + 1 for s in path]
