"""The lean functions against Octave's own."""

import itertools

import numpy as np
import pytest
from scipy.stats import chisquare

from tests.octave.support import result_of, run

VALUES = ["3", "2.5", "-7.5", "1e-5", "12345.678", "99999.95", "1e10", "NaN", "-Inf", "true", "int8(3)"]
VALUES += ["single(2.5)", "'a'", "[]", "[3 1 3]", "[3; NaN; 1]", "[1 2; 3 4]", "1:4", "{1}"]
PAIRS = list(itertools.product(["3", "NaN", "true", "int8(3)", "'a'", "[]", "[3 1 3]", "[3; 1; 3]"], repeat=2))
CALLS = {
    "num2str": VALUES,
    "int2str": VALUES,
    "mean": [value for value in VALUES if value != "[]"] + ["[1 2; 3 4], 2"],
    "unique": VALUES,
    "repmat": [f"{value}, {shape}" for value in VALUES for shape in ("2, 3", "1, 0", "1, -1", "2", "[1 2]", "1, 2, 2")],
    "isequal": [f"{a}, {b}" for a, b in PAIRS],
    "ismember": [f"{a}, {b}" for a, b in PAIRS],
    "setdiff": [f"{a}, {b}" for a in ("1:4", "[3 1 3]", "[3 NaN]", "3") for b in ("3", "[1 3]", "NaN", "1:4")],
}
DRAWS = {
    "randi(4)": [0, 1, 1, 1, 1],
    "randi([2, 4], 1, 1)": [0, 0, 1, 1, 1],
    "randi([0 1])": [1, 1],
    "randi(n)": [0, 1, 1, 1],
    "randi([n - 1, n + 1], 1)": [0, 0, 1, 1, 1],
    "randi(length(v))": [0, 1, 1, 1],
    "randi(n, 1, 2)(2)": [0, 1, 1, 1],
    "randsample(n, 1)": [0, 1, 1, 1],
    "randsample(v, 1)": [1, 0, 1, 0, 1],
    "randsample(v, 1, true, [1 0 3])": [1, 0, 0, 0, 3],
    "randsample(3, 1)": [0, 1, 1, 1],
    "randsample([1 3], 1, false)": [0, 1, 0, 1],
    "randsample(3, 1, true, [1; 0; 2])": [0, 1, 0, 2],
    "randsample(n, 1, true, int8([1 0 2]))": [0, 1, 0, 2],
    "randsample(0:1, 1, true, single([0.25 0.75]))": [1, 3],
    "randsample(v, 1, true, v > 0)": [0, 0, 1, 0, 1],
    "datasample(v, 1)": [1, 0, 1, 0, 1],
    "datasample(v, 1, 'Weights', [2 1 0])": [2, 0, 1],
}
_DRAW_COUNT = 1500


def test_results_are_octaves_own(lab):
    """`feval` with a name in quotes is not rewritten, so it reaches Octave's function."""
    calls = [(name, arguments) for name, listed in CALLS.items() for arguments in listed]
    script = "".join(f"compare({k}, @() {n}({a}), @() feval('{n}', {a}));\n" for k, (n, a) in enumerate(calls))
    script += """
        function compare(number, lean, own)
            expected = cellfun(@(f) f(), {own}, 'UniformOutput', false, 'ErrorHandler', @(varargin) 'refused'){1};
            if isequal(expected, 'refused'), return, end
            found = lean();
            if ~(isequaln(found, expected) && strcmp(class(found), class(expected))), disp(number), end
        end
    """
    evidence = run(lab, script)
    assert evidence.ending == "returned", evidence.error
    assert [calls[int(number)] for number in evidence.output.split()] == []


@pytest.mark.parametrize("lean", [True, False])
def test_draws_have_the_right_distribution(lab, lean):
    row = ", ".join(DRAWS)
    script = f"n = 3; v = [0 2 4];\nfor k = {_DRAW_COUNT}:-1:1\nqevalstates(k, :) = [{row}];\nend"
    draws = np.reshape(result_of(lab, script, lean=lean), (_DRAW_COUNT, -1)).astype(int)
    for (call, weights), column in zip(DRAWS.items(), draws.T, strict=True):
        counts, chances = np.bincount(column), np.array(weights) / sum(weights)
        assert (counts > 0).tolist() == (chances > 0).tolist(), call
        assert chisquare(counts[chances > 0], _DRAW_COUNT * chances[chances > 0]).pvalue > 1e-4, call
