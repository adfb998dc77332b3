import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.checks.support import checks_of, spec_from

SPEC = """
name: packages
title: Packages
packages: [yaml]
worlds:
  corridor: {kind: grid, map: S.G, step_reward: -1}
runs:
  plan: {kind: planner, function: plan, returns: values, gamma: 0}
checks:
  - {id: values, kind: values, points: 100}
"""


@pytest.fixture(scope="module")
def check_of(grader_for):
    grader = grader_for(spec_from(SPEC))

    def graded(top, inside="pass", **others):
        code = f"{top}\ndef plan(P, R, gamma):\n    {inside}\n    return R.max(axis=1)"
        return checks_of(grader, {"solution.py": code, "lib/helper.py": "", **others})["values"]

    return graded


@pytest.mark.parametrize(
    ("top", "inside"),
    [
        ("", "import yaml, json, os.path, numpy.linalg, gymnasium"),
        ("", "import lib.helper; from lib import helper; from .lib import helper"),
        ("import matplotlib.pyplot as plt\nplt.plot([1])", "pass"),
        ("try:\n    from scipy import special\nexcept ImportError:\n    special = None", "assert special is None"),
        ("from tqdm import trange", "trange(1)"),
    ],
)
def test_what_is_allowed_or_not_needed_does_no_harm(check_of, top, inside):
    assert check_of(top, inside).status == "passed"


@pytest.mark.parametrize(
    ("top", "inside", "name"),
    [
        ("from scipy.linalg import solve", "solve", "scipy"),
        ("from scipy.linalg import *", "solve", "scipy"),
        ("", "import pandas", "pandas"),
        ("import importlib", "importlib.import_module('scipy')", "scipy"),
        ("import own", "own.scipy", "scipy"),
    ],
)
def test_another_package_is_refused_by_name(check_of, top, inside, name):
    check = check_of(top, inside, **{"own.py": "import scipy"})
    assert (check.status, check.bug) == ("failed", "refused-import")
    assert check.hint.endswith("numpy, gymnasium, yaml.")
    assert check.findings[0].found.startswith(f"{name} is neither")


def test_verify_names_a_package_that_this_machine_lacks(tmp_path):
    (tmp_path / "spec.yaml").write_text(SPEC.replace("yaml]", "yaml, not_installed]"))
    result = CliRunner().invoke(main, ["spec", "verify", str(tmp_path)])
    assert result.exit_code == 1
    assert "import not_installed, which this machine lacks" in result.output
