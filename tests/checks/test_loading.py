"""Python code as students write it."""

# ruff: noqa: E501 (the tables read best with one case a line)

import pytest

from tests.checks.support import checks_of, notebook, spec_from, zipped

SPEC = """
name: loading
title: Loading
points: 1
worlds:
  corridor: {kind: grid, map: "S . G", step_reward: -1}
runs:
  plan: {kind: planner, function: value_iteration, gamma: 0.9, cpu_seconds: 5}
checks:
  - {id: values, kind: values, points: 1}
"""
FUNCTION = """
def value_iteration(P, R, gamma):
    q = np.zeros_like(R)
    for _ in range(SWEEPS):
        q = R + gamma * P @ q.max(axis=1)
    return q
"""
PLAIN = "import numpy as np\nSWEEPS = 50\n" + FUNCTION
NO_CONSTANT = "import numpy as np\n" + FUNCTION
FOR_EVER = "while True:\n    pass\n"

RIGHT = {
    "training at the top level": PLAIN + FOR_EVER,
    "training before the function": FOR_EVER + PLAIN,
    "own world at the top level": PLAIN + "import gym\nenv = gym.make('Mine')\nq = value_iteration(env.P, env.R, 1)\n",
    "plots": PLAIN + "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\ninput('Press enter')\n",
    "plots in the function": "import matplotlib.pyplot as plt\n" + PLAIN.replace("    return", "    plt.plot(q)\n    plt.show()\n    return"),
    "exit at the end": PLAIN + "import sys\nsys.exit(main())\n",
    "arguments": PLAIN + "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\nargs = p.parse_args()\n",
    "argument defaults": NO_CONSTANT + "import argparse\np = argparse.ArgumentParser()\np.add_argument('--n', default=50)\nSWEEPS = p.parse_args().n\n",
    "a required argument too": NO_CONSTANT + "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\np.add_argument('-o', required=True)\np.add_argument('--n', default=50)\nSWEEPS = p.parse_args().n\n",
    "cleans up at the end": "log = open('log', 'w')\n" + PLAIN.replace("    return", "    log.write('done')\n    return") + "log.close()\ndel SWEEPS\n",
    "types of Python 3.12": "type Table[T] = dict[\n    int, T]\nclass Box[T: (int, str)]: pass\n" + PLAIN.replace("(P,", "[T](P: Table[T],"),
    "unused import that is missing": "import seaborn, not_installed\n" + PLAIN,
    "missing import on the same line": PLAIN.replace("import numpy as np", "import not_installed, numpy as np"),
    "optional import": "try:\n    import cupy as np\nexcept ImportError:\n    import numpy as np\nSWEEPS = 50\n" + FUNCTION,
    "progress bar": "from tqdm import tqdm\n" + PLAIN.replace("range(SWEEPS)", "tqdm(range(SWEEPS))"),
    "notebook's progress bar": "from tqdm.notebook import trange\n" + PLAIN.replace("range(SWEEPS)", "trange(SWEEPS)"),
    "Colab's live plots": "from IPython.display import clear_output\nimport seaborn as sns\n" + PLAIN.replace("    return", "    clear_output(wait=True)\n    sns.heatmap(q).set_title('Q')\n    return"),
    "gym for gymnasium": "import gym\nfrom gym import spaces\n" + PLAIN.replace("    return", "    assert spaces.Discrete is gym.spaces.Discrete\n    return"),
    "constant in the main block": NO_CONSTANT + "if __name__ == '__main__':\n    SWEEPS = 50\n    " + FOR_EVER.replace("\n ", "\n     "),
    "constant that the main block changes": PLAIN + "if __name__ == '__main__':\n    SWEEPS = 1\n",
    "constant built in a loop": NO_CONSTANT + "SWEEPS = 0\nfor i in range(10):\n    SWEEPS += i\n",
    "constant in a dict": NO_CONSTANT.replace("SWEEPS", "C['n']") + "C = {}\nC.update(n=50)\n",
    "constant set by a function": NO_CONSTANT + "def setup():\n    global SWEEPS\n    SWEEPS = 50\nsetup()\n",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass C:\n    n: int = 50\n" + NO_CONSTANT.replace("SWEEPS", "C().n"),
    "annotations of a missing type": "from mine import Table\n" + PLAIN.replace("gamma):", "gamma: float) -> Table:"),
    "decorated": "import functools\ndef timed(f):\n    @functools.wraps(f)\n    def g(*a, **k):\n        return f(*a, **k)\n    return g\n" + PLAIN.replace("def ", "@timed\ndef "),
    "defined twice": "def value_iteration(P, R, gamma):\n    return R\n" + PLAIN,
    "alias": PLAIN.replace("def value_iteration", "def solve") + "value_iteration = solve\n",
    "extra parameters": NO_CONSTANT.replace("gamma):", "gamma, SWEEPS=50, verbose=False):"),
    "history in a global": PLAIN.replace("    return", "    history.append(q)\n    return") + "history = []\nfor _ in range(10**9):\n    value_iteration(P, R, 1)\n",
    "saves a file": PLAIN.replace("    return", "    np.savetxt('out/q.csv', q)\n    return") + "import os\nos.makedirs('out', exist_ok=True)\n",
    "Windows": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
    "GBK": ("# \u4ef7\u503c\u8fed\u4ee3\n" + PLAIN).encode("gbk"),
    "exported from Colab": "from google.colab import drive\ndrive.mount('/content/drive')\n!pip install gym\nget_ipython().run_line_magic('matplotlib', 'inline')\n" + PLAIN,
    "modules": {"main.py": "from config import *\n" + NO_CONSTANT, "config.py": "SWEEPS = 50\n" + FOR_EVER},
    "package": {"rl/__init__.py": "", "rl/plan.py": "from .config import SWEEPS\n" + NO_CONSTANT, "rl/config.py": "SWEEPS = 50"},
    "package that is the zip's only folder": {"rl/plan.py": "from rl.config import SWEEPS\n" + NO_CONSTANT, "rl/config.py": "SWEEPS = 50"},
    "waits for Enter in the function": PLAIN.replace("    return", "    input('Done. Press Enter.')\n    return"),
    "settings file": {"solution.py": NO_CONSTANT + "import json\nwith open('s.json') as f:\n    SWEEPS = json.load(f)\n", "s.json": "50"},
    "module named as one of ours": {"solution.py": "from reference import SWEEPS\n" + NO_CONSTANT, "reference.py": "SWEEPS = 50"},
    "module named as a loaded one": {"solution.py": "from platform import SWEEPS\n" + NO_CONSTANT, "platform.py": "SWEEPS = 50"},
    "old copy": {"solution.py": PLAIN, "solution_old.py": NO_CONSTANT, "backup/solution copy.py": NO_CONSTANT},
    "notebook": {"hw.ipynb": notebook("%matplotlib inline\n!pip install x\nimport numpy as np", "%%bash\nls", "SWEEPS = 50", FUNCTION, "%%time\n" + FOR_EVER)},
    "notebook with a broken cell": {"hw.ipynb": notebook("This is my answer:", PLAIN, "def f(:")},
    "f-strings of Python 3.12": NO_CONSTANT + """d = {"n": "5"}\nSWEEPS = int(f"{d["n"]}{"".join("0")}")\nprint(f'{{{'\\n'.join(d)}', f"", f"\\"{1:>{2}}")\n""",
    "names of NumPy 1": PLAIN.replace("return q", "return np.maximum(q, -np.Inf).astype(np.float)"),
    "the function's name used again": PLAIN + "runs = [1]\nvalue_iteration = np.mean(runs)\n",
    "a list of results": PLAIN.replace("return q", "return [q, q.max(axis=1)]"),
    "module with __all__": {"a.py": "from b import *\n" + NO_CONSTANT, "b.py": "__all__ = ['plot', 'SWEEPS']\nSWEEPS = 50\ndef plot(): pass\n"},
    "imported beside a name that fails": {"a.py": "from b import env, SWEEPS\n" + NO_CONSTANT, "b.py": "import gym\nenv = gym.make('Mine')\nSWEEPS = 50\n"},
    "Colab's copy beside a placeholder": {"solution.py": "def value_iteration(P, R, gamma):\n    raise NotImplementedError\n", "Copy of hw.ipynb": notebook(PLAIN)},
    "placeholder left after the work": {"solution.py": PLAIN + "    raise NotImplementedError\n", "old.py": NO_CONSTANT},
    "notebook with an indented cell": {"hw.ipynb": notebook("\n import numpy as np\n SWEEPS = 50", FUNCTION)},
    "notebook that runs another, which runs it": {"hw.ipynb": notebook("%run './my helpers.ipynb'", NO_CONSTANT), "my helpers.ipynb": notebook("%run hw.ipynb", "SWEEPS = 50", FOR_EVER)},
    "notebook that runs a script": {"hw.ipynb": notebook("%run ./utils.py", NO_CONSTANT), "utils.py": "SWEEPS = 50\n" + FOR_EVER},
    "notebook with pylab": {"hw.ipynb": notebook("%pylab inline\nSWEEPS = int(sqrt(2500))", FUNCTION)},
    "notebook and a module": {"hw.ipynb": notebook("from utils import SWEEPS", NO_CONSTANT), "utils.py": "SWEEPS = 50"},
}  # fmt: skip


@pytest.fixture(scope="module")
def grader(grader_for):
    return grader_for(spec_from(SPEC))


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_function_is_found_and_passes(grader, style):
    files = RIGHT[style] if isinstance(RIGHT[style], dict) else {"solution.py": RIGHT[style]}
    check = checks_of(grader, files)["values"]
    assert check.status == "passed", (check.message, [finding.found for finding in check.findings])


@pytest.mark.parametrize(("module", "status"), [("tensorflow", "review"), ("my_helpers", "failed")])
def test_a_well_known_library_that_the_grader_lacks_is_not_the_students_fault(grader, module, status):
    code = f"import {module}\n" + PLAIN.replace("return q", f"return {module}.convert(q)")
    assert checks_of(grader, {"solution.py": code})["values"].status == status


@pytest.mark.parametrize(
    ("files", "place", "error"),
    [
        ({"solution.py": NO_CONSTANT}, "solution.py, line 5", "NameError"),
        ({"solution.py": PLAIN + "def f(:\n"}, "solution.py, line 9", "SyntaxError"),
        ({"solution.py": NO_CONSTANT + "SWEEPS = 1 // 0\n"}, "solution.py, line 8", "ZeroDivisionError"),
        ({"hw.ipynb": notebook("import numpy as np", "!ls\n" + FUNCTION)}, "hw.ipynb, cell 2, line 5", "NameError"),
        ({"a.py": "from b import SWEEPS\n" + NO_CONSTANT, "b.py": "\nSWEEPS = int('x')"}, "b.py, line 2", "ValueError"),
    ],
)
def test_a_traceback_points_at_the_students_own_line(grader, files, place, error):
    traceback = grader.grade("s.zip", zipped(files)).runs[0].traceback
    assert place in traceback
    assert traceback.splitlines()[-1].startswith(error)
    assert "guest" not in traceback


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.py": PLAIN, "b.py": PLAIN.replace("50", "60")}, ["a.py", "b.py"]),
        ({"a.py": PLAIN.replace("value_iteration", "valueIteration")}, ["valueIteration()"]),
        ({"hw.ipynb": "{"}, ["hw.ipynb cannot be read"]),
    ],
)
def test_a_function_that_cannot_be_told_gets_a_message_that_says_why(grader, files, words):
    check = checks_of(grader, files)["values"]
    assert check.status == "failed"
    assert all(word in check.message for word in words)
