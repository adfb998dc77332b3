import pytest

from tests.dqn import networks
from tests.dqn.networks import IMPORTS, LOSS, MODULE, SEQUENTIAL
from tests.dqn.planners import bug_of, changed
from tests.dqn.support import grade, grader_of, part_of_grid_dqn


@pytest.fixture(scope="module")
def network_check(lab):
    grader = grader_of(lab, part_of_grid_dqn("network"))
    return lambda source: grade(grader, IMPORTS + source).checks[0]


@pytest.fixture(scope="module")
def loss_check(lab):
    grader = grader_of(lab, part_of_grid_dqn("td-loss"))
    return lambda source, network=MODULE: grade(grader, IMPORTS + network + source).for_student().checks[0]


@pytest.mark.parametrize("form", networks.RIGHT_NETWORKS)
def test_a_right_network_passes(network_check, form):
    check = network_check(networks.RIGHT_NETWORKS[form])
    assert check.status == "passed", check


@pytest.mark.parametrize("label", networks.WRONG_NETWORKS)
def test_a_bug_in_a_network_is_named(network_check, label):
    check = network_check(networks.WRONG_NETWORKS[label])
    assert (check.status, check.bug) == ("failed", bug_of(label))
    assert check.score == (6 if label == "sizes-typed-in" else 0)


@pytest.mark.parametrize(
    "edits", [("nn.Linear(8, 16),", "nn.Linear(8, 16), nn.LayerNorm(16),"), ("8), nn.ReLU()", "8), nn.Softplus()")]
)
def test_an_unknown_network_fails_without_a_name(network_check, edits):
    check = network_check(changed(SEQUENTIAL, *edits))
    assert (check.status, check.bug) == ("failed", None)


def test_layers_of_one_width_are_put_in_order(lab):
    grader = grader_of(lab, part_of_grid_dqn("network").replace("- 32\n", "- 8\n").replace("- 16\n", "- 8\n"))
    for source in (MODULE, networks.RAW_PARAMETERS):
        assert grade(grader, IMPORTS + changed(source, "32", "8", "16", "8")).checks[0].status == "passed"


@pytest.mark.parametrize("form", networks.RIGHT_LOSSES)
def test_a_right_loss_passes(loss_check, form):
    check = loss_check(networks.RIGHT_LOSSES[form])
    assert check.status == "passed", check


@pytest.mark.parametrize(
    "network",
    [
        "",
        networks.ENCODES_ITSELF,
        networks.RIGHT_NETWORKS["float64"],
        networks.WRONG_NETWORKS["softmax-on-output"],
        "def build_network(n_states, n_actions):\n    raise NotImplementedError\n",
    ],
)
def test_the_loss_is_judged_apart_from_the_network(loss_check, network):
    assert loss_check(LOSS, network).status == "passed"


@pytest.mark.parametrize("label", networks.WRONG_LOSSES)
def test_a_bug_in_a_loss_is_named(loss_check, label):
    check = loss_check(networks.WRONG_LOSSES[label])
    assert (check.status, check.score, check.bug) == ("failed", 0, bug_of(label))


@pytest.mark.parametrize(
    "edits",
    [
        (".detach()", "", " * (1 - terminated)", ""),
        ("rewards + ", "rewards.clamp(-1, 1) + "),
        ("rewards + ", "rewards - "),
        ("F.mse_loss(values, targets)", "-F.mse_loss(values, targets)"),
        ("F.mse_loss(values, targets)", "F.mse_loss(values[:-1], targets[:-1])"),
        ("F.mse_loss(values, targets)", "((values - targets) ** 4).mean()"),
    ],
)
def test_an_unknown_loss_shows_the_practice_batch_and_guesses_nothing(loss_check, edits):
    check = loss_check(changed(LOSS, *edits))
    (finding,) = check.findings
    assert (check.status, check.bug, finding.subject) == ("failed", None, "practice probe")
    assert len(finding.pictures[0].rows) == 12


@pytest.mark.parametrize(
    ("columns", "size", "bug"),
    [
        ("r, eye[s2], done", 4, "shapes-broadcast"),
        ("r, eye[s2], done", 1, None),
        ("r[:, None], eye[s2], done[:, None]", 4, None),
    ],
)
def test_a_loss_for_columns_fails_only_if_its_own_training_gives_it_flat_batches(lab, columns, size, bug):
    loop = changed(networks.LOOP, "r, eye[s2], done), gamma", f"{columns}), gamma", "[-1:]", f"[-{size}:]")
    grader = grader_of(lab, part_of_grid_dqn("td-loss", steps=200))
    check = grade(grader, IMPORTS + SEQUENTIAL + networks.COLUMNS + loop).checks[0]
    assert (check.score, check.bug) == (0 if bug else 20, bug)


def test_a_crash_is_the_students_own_and_not_that_of_another_layout(loss_check):
    check = loss_check(changed(LOSS, "(1 - terminated)", "~terminated", "mse_loss", "mse"))
    assert check.bug == "crash" and "no attribute 'mse'" in check.message


def test_a_loss_that_is_not_finite_fails(loss_check):
    assert "NaN" in loss_check(changed(LOSS, "values, targets", "values, targets / 0")).message
