import re
from pathlib import Path

import pytest

from tests.octave.support import outcomes

_PARTS = re.split(r"^%% (.*)\n", Path(__file__).with_name("idioms.m").read_text(), flags=re.MULTILINE)
IDIOMS = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))

MISTAKES = [
    "x = 1; x(2)",
    "x = 1; x(0)",
    "x = [1 2]; x(1.5)",
    "x = [1 2]; x(5) = [];",
    "x = [1 2]; x(1) = [1 2];",
    "x = ones(2); x(1, 1) = [];",
    "x = ones(2); x(5:6) = 1;",
    "x = [1 2] + [1 2 3];",
    "x = [1 2; 3];",
    "x = [1 2]^2;",
    "x = {1} + 1;",
    "x = 1; x{1}",
    "s.a = 1; s.b",
    "x = reshape(1:5, 2, 2);",
    "x = sub2ind([2 2], 3, 3);",
    "x = randperm(0, 1);",
    "x = randi(0);",
    "v = []; x = randi(length(v));",
    "x = randsample(2, 1, true, [0 0]);",
    "x = randsample([], 1);",
    "x = randsample(2, 1, true, [2 -1]);",
    "x = randsample(2, 1, true, [1 NaN]);",
    "x = randsample(3, 1, true, [1 1]);",
    "[a, b] = numel(1);",
    "if NaN, end",
    "count = count + 1;",
    "step = step + 1;",
    "x = never_set;",
    "x = qevalreward(1, 1);",
    "x = lenght(1);",
    "x = choose_action(1);",
    "x = getState(1);",
    "error('Not written yet.');",
    "error('my:id', 'Invalid call, unknown option %d', 1);",
    "assert(1 == 2, 'One is not two.');",
    "throw(MException('my:id', 'No.'));",
    "load missing.mat",
    "x = (1 + ;",
    "if true\nx = 1;",
    "f(1, 2)\nfunction f(a)\nend",
    "y = f()\nfunction y = f()\nend",
    "x = 1; plot(x(2))",
]
GAPS = [
    "d = dictionary(1, 2);",
    "g = digraph([1 2], [2 3]);",
    "x = immse([1 2], [1 3]);",
    "agent = rlQAgent(1);",
    "x = max([1 -5], [], 'ComparisonMethod', 'abs');",
    "x = cumsum([1 2], 'reverse');",
    "x = rand(2, 'like', 1);",
    'x = arrayfun(@(v) "a" + v, 1:2);',
    "x = datetime('now') + 1;",
    "import containers.*",
    "try, error('a'); catch failure\nx = failure.getReport(); end",
    "x = f(5000);\nfunction y = f(n)\ny = 0;\nif n > 0, y = f(n - 1); end\nend",
]


@pytest.fixture(scope="module")
def ended(lab):
    return outcomes(lab, [*IDIOMS.values(), *MISTAKES, *GAPS])


@pytest.mark.parametrize("title", IDIOMS)
def test_an_idiom_runs_as_in_matlab(ended, title):
    assert ended[IDIOMS[title]] == "returned"


@pytest.mark.parametrize("program", MISTAKES)
def test_what_matlab_refuses_too_is_the_students_error(ended, program):
    assert ended[program].startswith("raised: ")


@pytest.mark.parametrize("program", GAPS)
def test_what_only_octave_refuses_is_not(ended, program):
    assert ended[program].startswith("unsupported: ")
