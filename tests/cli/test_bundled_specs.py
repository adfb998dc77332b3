import json
import os
import subprocess
import sys

import pytest

from grader.spec.bundled import BUNDLED
from grader.spec.loading import load_spec

TABULAR = ["cliff-walking", "hidden-rewards", "stochastic-gridworld", "windy-gridworld"]


def test_five_are_listed_each_out_of_100(bellmark):
    listed = json.loads(bellmark("spec", "list", "--json"))
    assert {spec["name"]: spec["max_score"] for spec in listed} == dict.fromkeys([*TABULAR, "grid-dqn"], 100)


@pytest.mark.parametrize("name", TABULAR)
def test_every_sample_gets_its_verdict_and_every_filed_bug_its_name(bellmark, name):
    verification = json.loads(bellmark("spec", "verify", name, "--jobs", 1, "--json"))
    assert verification["false_failures"]["of"] >= 2 and verification["missed_bugs"]["of"] >= 2
    filed = load_spec(name).files["samples/expected.yaml"].count(b"bug:")
    assert sum(check["named_bugs"]["count"] for check in verification["checks"]) == filed


@pytest.mark.parametrize(
    ("name", "solution", "made"),
    [
        ("cliff-walking", "textbook/solution.py", ["curves.pdf", "sweep.pdf", "directions.pdf"]),
        ("windy-gridworld", "numpy-script/src/solution.py", ["policy.pdf", "rewards.pdf", "sample_run.txt"]),
        ("stochastic-gridworld", "plain-lists/solution.py", ["sarsa_false_0_4_1.0_epsilon_greedy.png"]),
    ],
)
def test_a_starter_makes_the_plots_from_a_right_solution(bellmark, tmp_path, name, solution, made):
    bellmark("spec", "starter", name, tmp_path)
    code = (BUNDLED / name / "samples/right" / solution).read_text()
    (tmp_path / solution.partition("/")[2]).write_text(code.partition("\nenv = make()")[0])  # without its own training
    if name == "stochastic-gridworld":
        first_row = load_spec(name).files["tuned.csv"].splitlines()[:2]
        (tmp_path / "hyperparameters.csv").write_bytes(b"\n".join(first_row))
    subprocess.run([sys.executable, "run.py"], cwd=tmp_path, env=os.environ | {"MPLBACKEND": "Agg"}, check=True)
    assert all((tmp_path / file).stat().st_size for file in made)


@pytest.mark.parametrize("name", TABULAR)
def test_an_untouched_starter_earns_nothing_for_its_code(bellmark, tmp_path, name):
    bellmark("spec", "starter", name, tmp_path)
    (report,) = json.loads(bellmark("grade", name, tmp_path, "--json"))
    assert sum(check["score"] for check in report["checks"] if check["kind"] != "files") == 0
