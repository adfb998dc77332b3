"""Each way to give a world yields the model that was meant, or says what is wrong with it."""

import io
import json
import re
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import yaml
from scipy.io import savemat
from scipy.sparse import csc_matrix

from grader.errors import SpecError
from tests.checks.support import spec_from

# Three states, of which the last is terminal, and two actions.
P = np.array([[[0.5, 0.5, 0], [0, 0.25, 0.75]], [[1, 0, 0], [0, 0, 1]], [[0, 0, 1], [0, 0, 1]]])
R = np.array([[1, -2], [0.5, 10], [0, 0]])
BY_OUTCOME = np.broadcast_to(R[:, :, None], P.shape)
ROWS = [(s, a, s2, P[s, a, s2], R[s, a]) for s, a, s2 in np.argwhere(P[:2])]
LIST = "state,action,next_state,probability,reward\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)


def npz(**arrays):
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def mat(**arrays):
    savemat(buffer := io.BytesIO(), arrays)
    return buffer.getvalue()


def cells(matrices):
    array = np.empty(len(matrices), dtype=object)
    array[:] = [csc_matrix(matrix) for matrix in matrices]
    return array


def csv(matrix):
    return "\n".join(",".join(map(str, row)) for row in matrix)


@pytest.fixture
def instances(grader_for):
    def build(world, files=None, hidden=False, seed=0):
        text = f"name: w\ntitle: W\nworlds:\n  w: {{{world}}}\nchecks: [{{id: r, kind: rubric, points: 100}}]"
        spec = spec_from(text, files)
        with spec.pointing_at_mistakes():
            return grader_for(spec, seed).truth.instances_of_world("w", hidden=hidden)

    return build


FORMS = {
    "npz": ("file: m.npz", {"m.npz": npz(P=P, R=R)}),
    "actions first": ("file: m.npz", {"m.npz": npz(T=P.swapaxes(0, 1), R=BY_OUTCOME.swapaxes(0, 1))}),
    "actions last": ("file: m.mat", {"m.mat": mat(P=P.swapaxes(1, 2), R=R, terminal=[False, False, True])}),
    "sparse cells": ("file: m.mat, count_from: 1", {"m.mat": mat(P=cells(P.swapaxes(0, 1)), R=R, terminal=3)}),
    "columns": (
        "file: m.npz, terminal: 2",
        {"m.npz": npz(**dict(zip(LIST.split()[0].split(","), zip(*ROWS, strict=True), strict=True)))},
    ),
    "a list": ("file: m.csv, terminal: 2", {"m.csv": LIST}),
    "a list in the textbook's letters": ("file: m.csv, terminal: 2", {"m.csv": "s,a,s',p,r\n" + csv(ROWS)}),
    "a list from a German spreadsheet": (
        "file: m.csv, count_from: 1",
        {
            "m.csv": "\ufeffModell;;\r\n\r\nState;Action;Next state;Prob;Reward;Done\r\n"
            + "".join(
                f"{s + 1};{a + 1};{s2 + 1};{100 * p:g}%;{r:g};{'WAHR' if s2 == 2 else 'FALSCH'}\r\n".replace(".", ",")
                for s, a, s2, p, r in ROWS
            )
        },
    ),
    "rewards named after the actions' files": (
        "transitions: [run.csv, stop.csv], rewards: r.csv, states: 3",
        {"run.csv": csv(P[:, 0]), "stop.csv": csv(P[:, 1]), "r.csv": "Stop,Run\n" + csv(R[:, ::-1])},
    ),
    "a CSV file an action": (
        "transitions: [a.csv, b.csv], rewards: r.csv, states: 3",
        {"a.csv": csv(P[:, 0]), "b.csv": csv(P[:, 1]), "r.csv": "run,stop\n" + csv(R)},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_matrices_in_every_form(instances, form):
    fields, files = FORMS[form]
    mdp = instances(f"kind: matrices, {fields}", files)[0].world.mdp
    np.testing.assert_allclose(mdp.dense_transitions(), P)
    np.testing.assert_allclose(mdp.expected_rewards, R)
    assert mdp.terminal.tolist() == [False, False, True]
    assert mdp.start.tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize(
    ("fields", "start", "expected"),
    [
        ("", [0.2, 0.8, 0], [0.2, 0.8, 0]),
        ("", 1, [0, 1, 0]),
        (", count_from: 1", 1, [1, 0, 0]),
        (", start: 0", 1, [1, 0, 0]),
    ],
)
def test_the_start(instances, fields, start, expected):
    (public,) = instances(f"kind: matrices, file: m.mat{fields}", {"m.mat": mat(P=P, R=R, start=start)})
    assert public.world.mdp.start.tolist() == expected


@pytest.mark.parametrize("name", ["start_state", "s0", "InitialState", "start_distribution"])
def test_the_start_under_another_name(instances, name):
    (public,) = instances("kind: matrices, file: m.npz", {"m.npz": npz(P=P, R=R, initial_q=R, **{name: 1})})
    assert public.world.mdp.start.tolist() == [0, 1, 0]


def test_a_table_of_next_states_and_hidden_files(instances):
    files = {"m.npz": npz(P=P, R=R), "h.npz": npz(next_state=[[0, 1], [1, 1]], reward=[[-1, 7], [0, 0]])}
    (hidden,) = instances("kind: matrices, file: m.npz, hidden: h.npz", files, hidden=True)
    assert hidden.hidden and hidden.solution(0.5).values.tolist() == [7, 0]


def swollen():
    """Its header promises 80 GB."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive, archive.open("P.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": (10**10,)})
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("fields", "content", "words"),
    [
        (
            "m.csv, terminal: 2",
            LIST.replace("0.75", "0.65"),
            "Lines 4, 5: State 0, action 1 has probabilities that sum to 0.9, not 1",
        ),
        ("m.csv, terminal: 2", LIST.replace("probability", "odds"), "No column is called probability"),
        ("m.csv", "s,a,s2,r\nhigh,wait,low,1", 'Line 2, column state: "high" is a name. Number the states'),
        ("m.mat", mat(P=P, R=R, terminal=3), "If states and actions count from 1, set `count_from: 1`"),
        ("m.csv", LIST, "State 2, action 0 has no outcome"),
        ("m.csv, terminal: 3", LIST, "terminal has 3, where it needs whole numbers from 0 to 2"),
        ("m.csv, terminal: 2, start: 2", LIST, "State 2 is both a start and terminal"),
        ("m.csv, terminal: 2", LIST.replace("0.75", "most"), 'Line 5, column probability: "most" is not a number'),
        ("m.csv, terminal: 2", LIST + "1e9,0,0,1,0", "state has 1e+09"),
        ("m.csv", "state,action,next,reward\n1,1,2,5\n2,1,1,0", "set `count_from: 1`"),
        ("m.csv, start: 0", "state,action,next,reward\n0,0,0,-1\n1,0,1,0", "No goal can be reached"),
        ("m.csv", "state,action,next,reward,done\n0,0,1,1,yes\n0,1,1,1,no", "Line 3, column terminated"),
        ("m.csv", csv(R), "no column called state"),
        ("m.npz", npz(A=P, B=R), "It holds A, B. Call the matrices P and R"),
        ("m.npz", npz(P=P[:2, :, :2], R=R[:2]), "Set `axes`"),
        ("m.npz", npz(P=P, R=R.T), "R must have the shape (3, 2)"),
        ("m.npz", npz(P=P, R=R * np.nan), "not a finite number"),
        ("m.npz", npz(P=np.array([{}]), R=R), "Save plain arrays"),
        ("m.npz", swollen(), "too large"),
        ("m.mat", b"not a matrix", "It cannot be read"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_faulty_model_names_its_file_and_fault(instances, fields, content, words):
    with pytest.raises(SpecError, match=rf"line 4: worlds\.w\.file: m\.\w+: .*{re.escape(words)}"):
        instances(f"kind: matrices, file: {fields}", {fields[:5]: content})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake", {"success_rate": 0.8, "reward_schedule": [5, -3, -1]}),
        ("FrozenLake", {"desc": ["SFH", "FFG"], "is_slippery": False}),
        ("FrozenLake8x8", {}),
        ("CliffWalking", {"is_slippery": True}),
        ("Taxi", {"is_rainy": True}),
    ],
)
def test_gymnasiums_own_steps_are_steps_of_the_world(instances, name, options):
    world = instances(f"kind: gymnasium, id: {name}, options: {options}")[0].world
    env = gymnasium.make(max(known for known in gymnasium.registry if known.startswith(f"{name}-")), **options)
    mdp, (state, _) = world.mdp, env.reset(seed=0)
    assert (mdp.n_states, world.max_steps) == (env.observation_space.n, env.spec.max_episode_steps)
    for action in np.random.default_rng(0).integers(mdp.n_actions, size=2000):
        reached, reward, terminated, truncated, _ = env.step(action)
        same = (mdp.next_states[state, action] == reached) & (mdp.rewards[state, action] == reward)
        assert mdp.probabilities[state, action][same].sum() > 0 and mdp.terminal[reached] == terminated
        state = env.reset()[0] if terminated or truncated else reached


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("id: Frozenlake-v1", "Did you mean FrozenLake?"),
        ("id: Blackjack-v1", "not a toy-text world with a table"),
        ("id: 'this:Taxi-v3'", "not a toy-text world"),
        ("id: Taxi-v99", "no later version"),
        ("id: Taxi-v3, options: {is_slippery: true}", "Taxi has no such option. Its options: is_rainy"),
        ("id: FrozenLake, options: {desc: [SFH, FG]}", "desc[1]: Row 1 must have 3 cells"),
        ("id: FrozenLake, options: {desc: [SFH, FHG]}", "No goal can be reached"),
    ],
)
def test_a_faulty_gymnasium_world(instances, fields, words):
    with pytest.raises(SpecError, match=re.escape(words)):
        instances(f"kind: gymnasium, {fields}")


def test_sutton_and_bartos_gridworld(instances):
    legend = "{A: {teleport: a, teleport_reward: 10}, B: {teleport: b, teleport_reward: 5}, a: {}, b: {}}"
    (public,) = instances(f"kind: grid, map: [.A.B., ....., ...b., ....., .a...], legend: {legend}, bump_reward: -1")
    assert public.solution(0.9).values[:5].round(1).tolist() == [22.0, 24.4, 22.0, 19.4, 17.5]


def test_sutton_and_bartos_windy_gridworld(instances):
    rows = ["...111221."] * 3 + ["S..1112G1."] + ["...111221."] * 3
    legend = "{1: {push: up}, 2: {push: up, push_strength: 2}}"
    (public,) = instances(f"kind: grid, map: {rows}, legend: {legend}, step_reward: -1")
    assert public.solution(1).values[30] == pytest.approx(-15)


def test_a_familys_settings_are_not_rounded_out_of_their_range(instances):
    world = "kind: random_grids, step_reward: [-0.004, -0.002], goal_reward: 0.125, success: 0.333"
    for instance in instances(world, hidden=True):
        mdp = instance.world.mdp
        step, goal = np.unique(mdp.rewards[~mdp.terminal])
        assert -0.004 <= step <= -0.002 and goal == 0.125 and 0.333 in mdp.probabilities


def test_no_renumbered_copy_is_the_world_itself(instances):
    copies = instances("kind: grid, map: SG, renumbered: 20", hidden=True)
    assert {tuple(copy.world.mdp.terminal) for copy in copies} == {(True, False)}


GENERATOR = {"generator.py": "def generate(rng, side):\n    return {'map': ['S' + '.' * rng.integers(side) + 'G']}"}


@pytest.mark.parametrize("world", ["kind: random_grids, walls: 0.3", "kind: custom, options: {side: 1000}"])
def test_a_familys_hidden_worlds_follow_the_secret_and_its_public_one_does_not(instances, world):
    def drawn(hidden, seed):
        return [instance.fingerprint for instance in instances(world, GENERATOR, hidden, seed)]

    assert drawn(False, 1) == drawn(False, 2)
    assert drawn(True, 1) == drawn(True, 1)
    assert len({*drawn(False, 1), *drawn(True, 1), *drawn(True, 2)}) == 7


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / 0", "generator.py, line 2, in generate return 1 / 0 ZeroDivisionError"),
        ("return None", "It must return a dict"),
        ("return {'map': ['S.', 'G']}", "The map is ragged"),
        ("return {'map': 'SG', 'slip': 1}", "slip"),
        ("return {'P': [[[0.5]]], 'R': [[1]]}", "sum to 0.5"),
    ],
)
def test_a_faulty_generator(instances, body, words):
    with pytest.raises(SpecError, match=rf"line 4: worlds\.w: .*{re.escape(words)}"):
        instances("kind: custom", {"generator.py": f"def generate(rng):\n    {body}"})


def test_the_limits_on_size(instances):
    with pytest.raises(SpecError, match="at most 40,000 cells"):
        instances(f"kind: grid, map: S{'.' * 40_000}")
    with pytest.raises(SpecError, match="can fill every cell"):
        instances("kind: random_grids, rows: [2, 9], columns: [2, 9], hazards: 3")


def test_the_references_examples_are_worlds(instances):
    page = (Path(__file__).parents[2] / "docs/specs.md").read_text()
    grid, generator = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    assert instances(json.dumps(yaml.safe_load(grid))[1:-1])[0].world.mdp.n_states == 15
    assert instances("kind: custom, options: {longest: 1}", {"generator.py": generator})[0].world.layout.rows == ("SG",)
