"""`spec new`, and every kind of check on every kind of world."""

import io
import runpy
import sys

import numpy as np
import pytest
import yaml
from click.testing import CliRunner

from grader.cli import main
from grader.report.drawing import to_svg
from grader.spec.samples import right_samples, wrong_samples
from grader.spec.scaffold import ALGORITHMS, WORLDS, new_spec_files
from grader.spec.starter import starter_files
from grader.verify import tally
from tests.checks.support import checks_of, spec_from
from tests.octave.support import run

SOLUTION = "samples/right/plain/solution.py"
EVERY_CHECK = """
points: 8
runs:
  learn: {kind: learner, function: sarsa, rule: sarsa, episodes: 20, alpha: 0.5, gamma: 0.9}
  plan: {kind: planner, function: value_iteration, gamma: 0.7}
  predict:
    kind: custom
    function: td_prediction
    given: env
    arguments: {episodes: 3, alpha: 0.2, gamma: 0.9}
    returns: {V: [states]}
checks:
  - {id: rule, kind: update_rule, run: learn, points: 1}
  - {id: exploration, kind: exploration, run: learn, points: 1}
  - {id: convergence, kind: convergence, run: learn, points: 1}
  - {id: optimality, kind: optimality, run: learn, points: 1}
  - {id: tuning, kind: hyperparameters, run: learn, points: 1, episodes: 20, tuned: tuned.csv, margin: 30}
  - {id: values, kind: values, run: plan, points: 1, tolerance: 0.001}
  - {id: table, kind: table, run: plan, points: 1, file: q.csv, tolerance: 0.001}
  - {id: custom, kind: custom, run: predict, points: 1}
"""
TUNED = "algorithm,alpha,gamma,epsilon\nsarsa,0.5,0.9,0.1"


def spec_of(files):
    return spec_from(files["spec.yaml"], files)


def run_starter(spec, grader, solution, folder, monkeypatch):
    for path, content in (starter_files(spec, grader.truth) | {"solution.py": solution}).items():
        (folder / path).write_bytes(content)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, path: None)
    try:
        drawn = runpy.run_path("run.py")
    finally:
        del sys.modules["solution"], sys.modules["worlds"]
    drawn["plt"].close("all")
    assert all(axes.has_data() or axes.get_label() == "<colorbar>" for axes in drawn["figure"].axes)
    return drawn["env"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithms_template_verifies_and_its_starter_runs(grader_for, algorithm, tmp_path, monkeypatch):
    files = new_spec_files("new", algorithm, "grid")
    spec = spec_of(files)
    grader = grader_for(spec)
    samples = [*right_samples(spec), *wrong_samples(spec)]
    verification = tally(spec, 1, [(sample, 0, grader.grade(sample.name, sample.archive)) for sample in samples])
    assert verification.faults == ()
    assert (verification.false_failures.count, verification.false_failures.of) == (0, 1)
    assert verification.missed_bugs.of == len(ALGORITHMS[algorithm].mistakes)
    run_starter(spec, grader, files[SOLUTION], tmp_path, monkeypatch)


@pytest.mark.parametrize("world", WORLDS)
def test_every_check_picture_and_starter_works_on_every_world(grader_for, world, tmp_path, monkeypatch):
    made = [new_spec_files("new", algorithm, world) for algorithm in ("sarsa", "value_iteration", "custom")]
    text = yaml.safe_dump(yaml.safe_load(made[0]["spec.yaml"]) | yaml.safe_load(EVERY_CHECK), sort_keys=False)
    files = made[2] | made[1] | {"spec.yaml": text.replace("count: 3", "count: 1"), "tuned.csv": TUNED}
    spec = spec_of(files)
    grader = grader_for(spec)
    (public,) = grader.truth.instances("plan", hidden=False)
    np.savetxt(table := io.BytesIO(), public.solution(0.7).q, delimiter=",")
    code = b"\n".join(each[SOLUTION] for each in made)
    checks = checks_of(grader, {"solution.py": code, "hyperparameters.csv": TUNED, "q.csv": table.getvalue()})
    assert [check.message for check in checks.values() if check.status != "passed"] == []

    exhibits = grader.exhibits()
    assert all(exhibit.pictures for exhibit in exhibits)
    policy = next(exhibit for exhibit in exhibits if "optimum" in exhibit.title).pictures[0]
    assert policy.rows and "<path" in to_svg(policy)

    transitions, rewards = run_starter(spec, grader, code, tmp_path, monkeypatch).model()
    np.testing.assert_allclose(transitions, public.world.mdp.dense_transitions())
    np.testing.assert_allclose(rewards, public.world.mdp.expected_rewards)


def test_students_get_the_extras_that_their_function_is_given_and_no_others(grader_for, tmp_path):
    files = new_spec_files("new", "custom", "custom")
    files["spec.yaml"] = files["spec.yaml"].replace(b"given: env", b"given: [env, features]")
    extras = b'{"extras": {"features": np.eye(2), "answer": np.ones(3)}, "P"'
    spec = spec_of(files | {"generator.py": files["generator.py"].replace(b'{"P"', extras)})
    for path, content in starter_files(spec, grader_for(spec).truth).items():
        (tmp_path / path).write_bytes(content)
    given = runpy.run_path(tmp_path / "worlds.py")["make"]().extras
    assert {name: array.tolist() for name, array in given.items()} == {"features": [[1, 0], [0, 1]]}


@pytest.mark.parametrize("world", ["grid", "matrices"])
def test_the_matlab_starter_steps_and_draws(grader_for, lab, world):
    files = new_spec_files("new", "q_learning", world)
    spec = spec_of(files | {"spec.yaml": files["spec.yaml"] + b"languages: [matlab]"})
    script = """
        env = World(); env.reset(); over = false; cut = false;
        while ~(over || cut), [s, r, over, cut] = env.step(randi(env.n_actions)); end
        env.draw(rand(env.n_states, env.n_actions));
        env.draw(rand(env.n_states, env.n_actions), env.path);
    """
    evidence = run(lab, starter_files(spec, grader_for(spec).truth) | {"RL_main.m": script})
    assert (evidence.ending, evidence.error, len(evidence.drawings)) == ("returned", "", 1)


def test_a_right_sample_may_not_lose_a_check_to_one_that_it_leaves_out(grader_for):
    files = new_spec_files("new", "value_iteration", "grid")
    asks = files["spec.yaml"].replace(b"points: 10", b"points: 10, functions: false, require: [{what: it, named: a}]")
    files |= {"spec.yaml": asks.replace(b"0.001", b"0.001, needs: files"), "samples/partial.yaml": "plain: [files]"}
    (sample,) = right_samples(spec := spec_of(files))
    verification = tally(spec, 1, [(sample, 0, grader_for(spec).grade(sample.name, sample.archive))])
    assert verification.faults == ("right/plain failed values: Not checked: see files. (seed 0)",)


def test_a_readme_or_a_gitkeep_is_no_sample():
    files = new_spec_files("new", "value_iteration", "grid")
    spec = spec_of(files | {"samples/right/.gitkeep": b"", "samples/wrong/README.md": b"Filed in expected.yaml."})
    assert [sample.name for sample in (*right_samples(spec), *wrong_samples(spec))] == [
        "right/plain",
        "wrong/min-for-max",
    ]


def test_new_takes_the_folders_name_and_overwrites_nothing(tmp_path):
    folder = tmp_path / "Week 3: Mazes!"
    assert CliRunner().invoke(main, ["spec", "new", str(folder)]).exit_code == 0
    assert "\nname: week-3-mazes\n" in (written := (folder / "spec.yaml").read_text())
    again = CliRunner().invoke(main, ["spec", "new", str(folder), "--world", "taxi"])
    assert again.exit_code == 1 and "would be lost" in again.output
    assert (folder / "spec.yaml").read_text() == written
