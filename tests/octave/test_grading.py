"""The function contract, and reports on M-files."""

import numpy as np
import pytest

from grader.runtimes.base import Call, Target
from grader.runtimes.octave import OctaveRuntime
from grader.sandbox.program import Limits
from grader.spec.loading import load_spec
from grader.spec.starter import starter_files
from tests.checks.support import checks_of, failures, sample_files, spec_from, zipped
from tests.octave.support import run, submission_of

MAZE = """
name: maze
title: Maze
languages: [matlab]
worlds:
  maze: {kind: grid, map: "S..\\n..G", step_reward: -1, max_steps: 20}
runs:
  RUN
checks:
  - {id: check, kind: KIND, points: 100}
"""
SETTINGS = "episodes: 20, alpha: 0.5, gamma: 0.9, epsilon: 0.2"
HEADER = "function Q = NAME(env, episodes, alpha, gamma, epsilon, Q)\n"
LOOP = """
for episode = 1:episodes
    s = env.reset; a = choose(Q(s, :), epsilon); over = false; cut = false;
    while ~(over || cut)
        [s2, r, over, cut] = env.step(a);
        a2 = choose(Q(s2, :), epsilon);
        Q(s, a) = Q(s, a) + alpha * (r + gamma * NEXT - Q(s, a));
        s = s2; a = a2;
    end
end
end
function a = choose(values, epsilon)
chances = epsilon / numel(values) + (1 - epsilon) * (values == max(values)) / nnz(values == max(values));
a = randsample(numel(values), 1, true, chances);
end
"""
Q_LEARNING = (HEADER + LOOP).replace("NAME", "q_learning").replace("NEXT", "max(Q(s2, :))")
SARSA = (HEADER + LOOP).replace("NAME", "sarsa").replace("NEXT", "Q(s2, a2)")
AGENT = """classdef Agent < handle
    properties
        env
        Q
    end
    methods
        function episode(agent, alpha, gamma, epsilon)
            [s, ~] = reset(agent.env);
            while true
                [~, a] = max(agent.Q(s, :));
                if rand < epsilon, a = randi([1 agent.env.n_actions]); end
                [s2, r, terminated, truncated] = step(agent.env, uint8(a));
                agent.Q(s, a) = (1 - alpha) * agent.Q(s, a) + alpha * (r + gamma * ~terminated * max(agent.Q(s2, :)));
                if terminated || truncated, return, end
                s = s2;
            end
        end
    end
end
"""
WITH_AGENT = """function table = q_learning(world, n, lr, discount, explore, start)
arguments
    world (1, 1) World
    n (1, 1) double
    lr
    discount
    explore
    start (:, :) double
end
rng(0); agent = Agent; agent.env = world; agent.Q = single(start);
for k = 1:n, agent.episode(lr, discount, explore); end
table = agent.Q; figure; imagesc(table);
end
"""
LEARNERS = {
    "sarsa": ("sarsa", {"sarsa.m": SARSA}),
    "below a script that trains": ("q_learning", {"main.m": "Q = q_learning(World(), 1e9);\n" + Q_LEARNING}),
    "a class in single precision": ("q_learning", {"src/q_learning.m": WITH_AGENT, "src/Agent.m": AGENT}),
}
PLANNER = """function RESULT = plan(P, R, gamma)
V = zeros(size(R, 1), 1);
for sweep = 1:200
    for a = 1:size(R, 2), Q(:, a) = R(:, a) + gamma * squeeze(P(:, a, :)) * V; end
    [V, policy] = max(Q, [], 2);
end
end
"""


def maze(kind, declaration):
    return spec_from(MAZE.replace("RUN", f"run: {{{declaration}}}").replace("KIND", kind))


def learner_spec(rule):
    return maze("update_rule", f"kind: learner, function: {rule}, rule: {rule}, {SETTINGS}")


@pytest.mark.parametrize("style", LEARNERS)
def test_a_right_learner_passes(grader_for, style):
    rule, files = LEARNERS[style]
    check = checks_of(grader_for(learner_spec(rule)), files)["check"]
    assert check.status == "passed", (check.message, check.found)


@pytest.mark.parametrize(
    ("right", "wrong", "bug"),
    [("env.step(a)", "env.step(a - 1)", "bad-action"), ("env.step(a)", "env.step([a a])", "crash")],
)
def test_an_action_that_does_not_exist_is_the_students_error(grader_for, right, wrong, bug):
    files = {"q_learning.m": Q_LEARNING.replace(right, wrong)}
    assert failures(checks_of(grader_for(learner_spec("q_learning")), files)) == {"check": bug}


def test_a_learner_that_octave_cannot_run_goes_to_a_ta(grader_for):
    files = {"q_learning.m": Q_LEARNING.replace("for episode", "visits = dictionary();\nfor episode")}
    assert checks_of(grader_for(learner_spec("q_learning")), files)["check"].status == "review"


@pytest.mark.parametrize(("returns", "variable"), [("q", "Q"), ("values", "V"), ("policy", "policy")])
def test_a_right_planner_passes(grader_for, returns, variable):
    spec = maze("values", f"kind: planner, function: plan, returns: {returns}, gamma: 0.9")
    check = checks_of(grader_for(spec), {"plan.m": PLANNER.replace("RESULT", variable)})["check"]
    assert check.status == "passed", (check.message, check.found)


def test_a_large_model_arrives_whole_and_costs_none_of_the_limit(lab):
    model = np.random.default_rng(0).random((500, 4, 500))
    files = {"pick.m": "function x = pick(P)\nx = [size(P), P(2, 3, 5), P(end)];\nend"}
    call = Call(Target("pick", ("P",)), {"P": model}, seed=0)
    evidence = lab.run(OctaveRuntime().program(submission_of(files), "pick.m", call), Limits(cpu_seconds=5))
    assert evidence.arrays["result"].tolist() == [[500, 4, 500, model[1, 2, 4], model[-1, -1, -1]]]


def test_a_time_out_goes_to_a_ta(grader_for):
    spec = maze("values", "kind: planner, function: plan, gamma: 0.9, cpu_seconds: 0.2")
    files = {"plan.m": "function Q = plan(P, R, gamma)\nwhile true, end\nend"}
    assert checks_of(grader_for(spec), files)["check"].status == "review"


def test_the_same_seed_gives_the_same_report(grader_for):
    files = {"q_learning.m": Q_LEARNING.replace("max(Q(s2, :))", "Q(s2, a2)").replace("for ep", "rng shuffle\nfor ep")}
    first, again = (grader_for(learner_spec("q_learning")).grade("a.zip", zipped(files)) for _ in range(2))
    assert first.checks[0].status == "failed"
    assert first.checks == again.checks


@pytest.mark.parametrize(
    ("question", "status"),
    [("input('Which schedule? ')", "review"), ("load(input('Name of the .mat file: ', 's'))", "failed")],
)
def test_a_miss_after_an_answer_that_the_grader_made_up_goes_to_a_ta(grader_for, question, status):
    files = {"RL_main.m": f"answer = {question};\nqevalstates = [1; 2];"}
    checks = checks_of(grader_for(load_spec("hidden-rewards")), files, practice=True)
    assert status in (checks["output"].status, checks["path"].status)
    assert ("failed" in {checks[name].status for name in ("output", "path", "optimality")}) == (status == "failed")


def starter_of(grader_for, name):
    grader = grader_for(load_spec(name))
    return starter_files(grader.spec, grader.truth)


def test_the_windy_starter_trains_and_draws_both_plots(lab, grader_for):
    files = starter_of(grader_for, "windy-gridworld") | sample_files("windy-gridworld", "right/matlab")
    files["show.m"] = "function total = show\nmake_plots;\ntotal = env.returns(end);\nend"
    call = Call(Target("show", ()), {}, seed=0, record_drawings=True)
    evidence = lab.run(OctaveRuntime().program(submission_of(files), "show.m", call), Limits())
    assert evidence.ending == "returned", evidence.error
    rewards, policy = evidence.drawings
    assert (evidence.arrays["result"].item(), rewards.y_label) == (10, "reward")
    assert [stroke.shape for stroke in policy.strokes] == ["arrows"] * 30 + ["line"]


def test_the_hidden_rewards_starter_runs_as_it_is(lab, grader_for):
    evidence = run(lab, starter_of(grader_for, "hidden-rewards"))
    assert (evidence.ending, evidence.output, len(evidence.drawings)) == ("returned", "Total reward: 0\n", 1)
