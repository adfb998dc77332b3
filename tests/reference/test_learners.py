import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

from reference.grids import Grid
from reference.hidden_rewards import matrix_world
from reference.learners import Settings, learn
from reference.replay import Rates, episodes_of, final_table, right_forms
from reference.solvers import epsilon_soft_optimum, evaluate_policy, greedy_policy
from tests.reference.worlds import CLIFF

RULES = ("q_learning", "sarsa", "expected_sarsa")
ONE_CELL = Grid(("S",), step_reward=-1, max_steps=100).world()


def chances(row, settings):
    if settings.temperature:
        weights = np.exp((row - row.max()) / settings.temperature)
        return weights / weights.sum()
    greedy = np.eye(4)[row.argmax()]
    explored = (1 - greedy) / 3 if settings.explore_non_greedy else 1 / 4
    return (1 - settings.epsilon) * greedy + settings.epsilon * explored


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("form", [{}, {"explore_non_greedy": True}, {"temperature": 2.0}])
def test_the_table_follows_from_the_trace_by_the_rule(rule, form):
    world = Grid(("S..", "..G"), step_reward=-1, success=0.7, gust=0.2, max_steps=5).world()
    settings = Settings(rule, 60, 0.3, 0.9, 0.2, bootstrap_at_cap=False, **form)
    q = np.random.default_rng(0).normal(size=(6, 4))
    learning = learn(world, settings, q, 1, record_trace=True)
    trace = learning.trace
    assert trace.terminated.any() and trace.truncated.any()
    assert (trace.last == trace.terminated | trace.truncated).all()
    for t in range(len(trace)):
        row, ahead = q[trace.next_states[t]], 0
        if not trace.last[t]:
            by_rule = (row.max(), row[trace.actions[t + 1]], chances(row, settings) @ row)
            ahead = by_rule[RULES.index(rule)]
        pair = trace.states[t], trace.actions[t]
        q[pair] += 0.3 * (trace.rewards[t] + 0.9 * ahead - q[pair])
    np.testing.assert_allclose(learning.q, q)
    np.testing.assert_allclose(learning.returns, trace.returns())
    assert learning.visits.sum() == len(trace) + 60 == learning.steps.sum() + 60


@pytest.mark.parametrize(
    ("row", "form", "expected"),
    [
        ([0, 1, 0, 0], {}, [0.1, 0.7, 0.1, 0.1]),
        ([0, 1, 0, 0], {"explore_non_greedy": True}, [0.4 / 3, 0.6, 0.4 / 3, 0.4 / 3]),
        ([0, 1, 0, 1], {}, [0.1, 0.4, 0.1, 0.4]),
        ([0, 1, 0, 1], {"random_ties": False}, [0.1, 0.7, 0.1, 0.1]),
        (1e6 + 2 * np.log([1, 2, 3, 4]), {"temperature": 2.0}, [0.1, 0.2, 0.3, 0.4]),
    ],
)
def test_actions_are_drawn_with_the_right_chances(row, form, expected):
    settings = Settings("sarsa", 200, 0.0, 0.9, 0.4, **form)
    actions = learn(ONE_CELL, settings, np.array([row]), 0, record_trace=True).trace.actions
    assert chisquare(np.bincount(actions), np.array(expected) * len(actions)).pvalue > 1e-4


def test_starts_and_outcomes_are_drawn_with_the_right_chances():
    world = Grid(("...", "...", "..."), actions=("up",), success=0.6, left_bias=0.75, max_steps=1).world()
    trace = learn(world, Settings("sarsa", 20_000, 0.1, 0.9), 0.0, 0, record_trace=True).trace
    expected = world.mdp.dense_transitions()[:, 0] * len(trace) / 9
    counts = np.bincount(trace.states * 9 + trace.next_states, minlength=81).reshape(9, 9)
    assert chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize("form", [{"epsilon": 0.5}, {"temperature": 5.0}])
def test_actions_that_are_not_allowed_are_neither_taken_nor_bootstrapped_from(form):
    world = matrix_world(-np.ones((9, 4)))
    learning = learn(world, Settings("q_learning", 500, 1.0, 1.0, **form), 0.0, 0, record_trace=True)
    assert world.mdp.allowed[learning.trace.states, learning.trace.actions].all()
    assert learning.q[0].tolist() == [0, -4, -4, 0]


def test_q_learning_finds_the_optimum_and_expected_sarsa_its_fixed_point():
    world = CLIFF.world()
    q = learn(world, Settings("q_learning", 2000, 0.5, 1.0, 0.1), 0.0, 0).q
    assert evaluate_policy(world.mdp, greedy_policy(q), 1.0)[0] == pytest.approx(-13)
    q = learn(world, Settings("expected_sarsa", 20_000, 1.0, 1.0, 0.1), 0.0, 0).q
    np.testing.assert_allclose(q[0], epsilon_soft_optimum(world.mdp, 1.0, 0.1).q[0], atol=1e-3)


def test_the_seed_decides_the_run():
    world, settings = CLIFF.world(), Settings("sarsa", 50, 0.5, 1.0, 0.1)
    first, again, other = (learn(world, settings, 0.0, seed).q for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(("bootstrap", "value"), [(True, 4), (False, -1)])
def test_bootstrapping_at_the_cap(bootstrap, value):
    settings = Settings("q_learning", 1, 1.0, 0.5, bootstrap_at_cap=bootstrap)
    assert learn(replace(ONE_CELL, max_steps=1), settings, 10.0, 0).q.min() == value


def test_each_way_of_ending_early():
    def steps(**form):
        return learn(ONE_CELL, Settings("q_learning", 6, 1.0, 0.0, **form), 0.0, 0).steps.tolist()

    assert steps(step_budget=250) == [100, 100, 50]
    assert steps(settled=0.0) == [100, 100]
    assert steps(alpha_schedule=np.reciprocal, least_alpha=0.25) == [4] * 6
    assert steps(alpha_schedule=np.reciprocal, least_alpha=0.25, schedule_by="episode") == [100] * 4 + [0, 0]


def test_the_learner_works_with_nowhere_to_cache_its_code():
    # Only the locator for a named folder is left, and none is named: as on a read-only install with no home.
    environment = {
        **os.environ,
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "",
    }
    program = "from reference.learning_loop import run; print(run.stats.cache_path)"
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == "None", done.stderr


@pytest.mark.parametrize("rule", ["n_step_sarsa", "monte_carlo", "every_visit_monte_carlo"])
def test_rules_that_wait_for_several_rewards(rule):
    world = Grid(("S..", "..G"), step_reward=-1, success=0.7, gust=0.2, max_steps=7).world()
    n = 3 if rule == "n_step_sarsa" else 7
    q = np.random.default_rng(0).normal(size=(6, 4))
    learning = learn(world, Settings(rule, 60, 0.3, 0.9, 0.2, n=n, bootstrap_at_cap=False), q, 1, record_trace=True)
    assert learning.trace.terminated.any() and learning.trace.truncated.any()
    episodes = episodes_of(learning.trace)
    replayed = final_table(episodes, q, next(right_forms(rule)).low, Rates(0.3, 0.9, n=n))
    for episode in episodes:
        pairs = [(step.state, step.action) for step in episode]
        for t in range(len(episode))[:: -1 if rule == "every_visit_monte_carlo" else 1]:
            target = sum(0.9**k * step.reward for k, step in enumerate(episode[t : t + n]))
            target += 0.9**n * q[pairs[t + n]] if t + n < len(episode) else 0
            if rule != "monte_carlo" or pairs.index(pairs[t]) == t:
                q[pairs[t]] += 0.3 * (target - q[pairs[t]])
    np.testing.assert_allclose(learning.q, q)
    np.testing.assert_allclose(replayed, q)


def test_monte_carlo_needs_a_step_cap():
    with pytest.raises(ValueError, match="max_steps"):
        learn(Grid(("SG",)).world(), Settings("monte_carlo", 1, 0.1, 0.9), 0.0, 0)


def test_averaging_monte_carlo_gives_the_mean_of_the_returns():
    world = Grid(("S.G",), step_reward=-1, success=0.6, max_steps=9).world()
    settings = Settings("every_visit_monte_carlo", 50, 0.3, 1.0, 0.5, averages=True)
    learning = learn(world, settings, 7.0, 0, record_trace=True)
    episodes = episodes_of(learning.trace)
    returns = [t - len(episode) for episode in episodes for t, step in enumerate(episode) if step[:2] == (0, 1)]
    assert learning.q[0, 1] == pytest.approx(np.mean(returns))
