"""Preloaded, it goes through the motions of a run. What Python and NumPy set up at first use is then not each run's."""

import ast
import json
from typing import Any

import numpy as np

from .drivers import plain
from .parsing import parse
from .slicing import needed_for, statements_of

_ROUNDS = 30  # Python specialises a function after it has run several times
_EXAMPLE = '''
"""Nobody's solution."""
import numpy as np
from collections import defaultdict

LIMIT = 1e-6

def example(table, weight=0.5):
    rng, result = np.random.default_rng(0), np.zeros_like(table)
    for row in range(len(table)):
        best = np.argmax(table[row]) if rng.random() < weight else rng.choice(np.flatnonzero(table[row] >= 0))
        result[row, best] += weight * np.max(table[row]) - sum(x for x in table[rng.integers(2)])
    while not np.abs(result - weight * table @ table.max(axis=1) + np.dot(table, table)).sum() > LIMIT:
        result = np.where(np.isclose(result, 0), np.ones(table.shape), result.copy())
    return np.array(result)

if __name__ == "__main__":
    print(example(np.eye(2)))
'''

for _ in range(_ROUNDS):
    _names: dict[str, Any] = {}
    for _statement in needed_for(["example"], list(statements_of(parse(_EXAMPLE, "<example>"), "<example>"))):
        exec(compile(ast.Module([_statement.node], []), "<example>", "exec"), _names)
    _result = plain.call(_names["example"], "example", {"table": np.eye(2)}, {})
    json.dumps({"a": _result.description}, ensure_ascii=False)
