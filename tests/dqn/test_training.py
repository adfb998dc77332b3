"""Training is short here, so that right code always falls short, and must still lose nothing."""

import pytest

from grader.report.model import Mark
from tests.dqn import networks
from tests.dqn.networks import IMPORTS, LOOP, LOSS, SEQUENTIAL
from tests.dqn.planners import bug_of, changed
from tests.dqn.support import grade, grader_of, part_of_grid_dqn

PARTS = IMPORTS + SEQUENTIAL + LOSS


def short_spec(*checks):
    return part_of_grid_dqn(*checks, steps=300).replace("kind: dqn\n", "kind: dqn\n    attempts: 1\n")


@pytest.fixture(scope="module")
def dqn(lab):
    return grader_of(lab, short_spec("dqn"))


@pytest.fixture(scope="module")
def replay(lab):
    return grader_of(lab, short_spec("network", "replay"))


@pytest.mark.parametrize("form", networks.RIGHT_LOOPS)
def test_right_training_that_falls_short_keeps_its_points_in_review(dqn, form):
    report = grade(dqn, PARTS + networks.RIGHT_LOOPS[form])
    assert (report.checks[0].status, report.score) == ("review", 20), report.checks[0].message
    assert [run.hidden for run in report.runs if run.run == "dqn"] == [True]


@pytest.mark.parametrize("label", networks.WRONG_LOOPS)
def test_a_bug_in_training_is_named(dqn, label):
    check = grade(dqn, PARTS + networks.WRONG_LOOPS[label]).checks[0]
    assert (check.status, check.score, check.bug) == ("failed", 0, bug_of(label))


def test_stored_weights_fail_in_practice_too(dqn):
    assert grade(dqn, PARTS + networks.WRONG_LOOPS["stored-weights"], practice=True).checks[0].bug == "no-learning"


def test_a_copy_of_a_network_that_has_hardly_learned_is_not_called_new(dqn):
    source = changed(LOOP, "return network", "return copy.deepcopy(network)", "lr=0.005", "lr=1e-6")
    assert grade(dqn, PARTS + source, practice=True).checks[0].status == "review"


def test_token_training_earns_nothing_until_a_ta_has_looked(dqn):
    check = grade(dqn, PARTS + changed(LOOP, "[memory[-1:]]", "[memory] * (step == 0)")).checks[0]
    assert (check.status, check.score) == ("review", 0)


def test_a_table_that_is_copied_into_the_network_goes_to_a_ta(lab):
    source = """
def dqn(env, steps, gamma):
    Q, (s, _) = torch.zeros(25, 4), env.reset()
    for _ in range(steps):
        a = random.randrange(4)
        s2, r, done, _, _ = env.step(a)
        Q[s, a] = r + gamma * Q[s2].max()
        s = env.reset()[0] if done else s2
    network = build_network(25, 4)
    for layer in network[::2]:
        nn.init.eye_(layer.weight), nn.init.zeros_(layer.bias)
    network[0].weight.data[:4] = Q.T + 20
    return network
"""
    check = grade(grader_of(lab, part_of_grid_dqn("dqn")), PARTS + source, practice=True).checks[0]
    assert (check.status, check.score) == ("review", 0) and "is good" in check.message


def test_a_network_that_diverges_goes_to_review(dqn):
    source = changed(LOOP, "Adam(network.parameters(), lr=0.005, fused=True)", "SGD(network.parameters(), lr=50)")
    assert grade(dqn, PARTS + source, practice=True).checks[0].status == "review"


def test_a_short_policy_with_a_wrong_loss_points_at_the_loss(dqn):
    check = grade(dqn, IMPORTS + SEQUENTIAL + networks.WRONG_LOSSES["reward-left-out"] + LOOP).checks[0]
    assert (check.status, check.bug) == ("failed", None) and "td_loss()" in check.hint


def test_a_crash_in_the_loss_is_reported_once(lab):
    grader = grader_of(lab, short_spec("td-loss", "dqn", "replay"))
    report = grade(grader, changed(PARTS, "mse_loss", "mse") + LOOP + networks.RIGHT_REPLAYS["a list"])
    assert [check.status for check in report.checks[:3]] == ["failed", "skipped", "skipped"]


def test_slow_training_goes_to_review_and_an_endless_loop_fails(lab):
    grader = grader_of(lab, short_spec("dqn").replace("attempts: 1", "cpu_seconds: 1.5"))
    for step, status in ((150, "review"), (0, "failed")):
        source = changed(LOOP, "        action =", f"        while step == {step}: pass\n        action =")
        assert grade(grader, PARTS + source, practice=True).checks[0].status == status


def test_the_same_seed_gives_the_same_report(dqn):
    source = PARTS + changed(LOOP, "    network =", "    torch.seed()\n    network =")
    first, second = (grade(dqn, source).checks for _ in range(2))
    assert first == second and first[0].findings[0].pictures


@pytest.mark.parametrize("form", networks.RIGHT_REPLAYS)
def test_replay_goes_to_a_ta(replay, form):
    report = grade(replay, PARTS + networks.RIGHT_REPLAYS[form])
    check = report.checks[1]
    assert (check.status, report.score) == ("review", 12), check.message
    assert ("was seen" in check.message) == (form != "all at the end")
    assert report.with_marks({"replay": Mark(accepted=True)}).score == 24
    assert report.with_marks({"replay": Mark(accepted=False)}).score == 12


@pytest.mark.parametrize("label", networks.WRONG_REPLAYS)
def test_replay_that_is_none_fails(replay, label):
    report = grade(replay, PARTS + networks.WRONG_REPLAYS[label])
    assert (report.checks[1].status, report.checks[1].bug, report.score) == ("failed", bug_of(label), 12)


def test_leaving_the_bonus_out_is_no_failure(replay):
    assert grade(replay, PARTS).checks[1].status == "skipped"


def test_good_outputs_that_do_not_come_from_the_weights_go_to_a_ta(dqn):
    best = dqn.truth.instances("dqn", hidden=True)[0].solution(0.7).q.tolist()
    hook = f"network.register_forward_hook(lambda module, given, q: q / 1000 + given[0] @ torch.tensor({best}))"
    check = grade(dqn, PARTS + changed(LOOP, "return network", f"{hook}\n    return network")).checks[0]
    assert (check.status, check.score) == ("review", 0)
    assert "weights do not give its outputs" in check.message
