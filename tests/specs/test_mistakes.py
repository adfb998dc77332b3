"""What an instructor would type wrongly, and the line, the field and the fix that each gets."""

# ruff: noqa: E501 (the tables read best with one case a line)

import re
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import SpecError
from grader.spec.loading import load_spec
from tests.checks.support import spec_from

SPEC = """\
name: maze
title: Café
worlds:
  maze:
    kind: grid
    map: |
      S . . .

      . # # .
      . X . G
    legend:
      G: {reward: 10}
      X: {terminal: true, reward: -10}
    step_reward: -1
    max_steps: 50
runs:
  learn:
    kind: learner
    function: q_learning
    rule: q_learning
    episodes: 100
    alpha: 0.5
    gamma: 0.9
checks:
  - {id: rule, kind: update_rule, points: 60}
  - {id: optimality, kind: optimality, points: 40}
"""
MAP = SPEC[SPEC.index("map: |") : SPEC.index("\n    legend")]
BOMB = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else '0'] * 10)}]\n" for n in range(9))

# old, new, line, and what the message must hold
WHILE_READING = [
    ("step_reward", "step_rewrad", 14, "worlds.maze.step_rewrad: This key is not known. Did you mean step_reward?"),
    ("{reward: 10}", "{rewards: 10}", 12, "worlds.maze.legend.G.rewards: This key is not known. Did you mean reward?"),
    ("alpha:", "Alpha:", 22, "Did you mean alpha?"),
    ("checks:", "check:", 24, "Did you mean checks?"),
    ("    gamma: 0.9\n", "", 17, "runs.learn: `gamma` is missing"),
    ("    kind: grid\n", "", 4, "`kind` is missing"),
    ("kind: update_rule", "kind: update-rule", 25, "checks[0].kind: update-rule is not a kind. Did you mean update_rule?"),
    ("rule: q_learning", "rule: Q-learning", 20, "Did you mean q_learning?"),
    (". # # .", ". # #", 9, "worlds.maze.map: The map is ragged: row 1 has 3 cells, and others have 4"),
    ("S . . .", "S . . . .", 7, "row 0 has 5 cells"),
    (". X . G", ". X ? G", 10, "'?' at (2, 2) is not in the legend"),
    (". # # .", ". # # #", 6, "No goal can be reached from the start"),
    ("map: |", "map: >", 6, "Write `map: |`"),
    ("map: |", "map:", 6, "Write `map: |`"),
    ("map: |\n     ", "map:", 6, "Write `map: |`"),
    ("    legend:", '    desc: "S .\n      . G"\n    legend:', 11, "Write `desc: |`"),
    (MAP, "map:\n      - S . . #\n      - X . G #", 7, "YAML takes this # for the start of a comment"),
    (MAP, "map:\n      - S.G\n      - #.X", 8, "Put quotes round the row"),
    ("      G: {", "      #: {terminal: true}\n      G: {", 12, 'Write `"#":`'),
    ("      G: {", '      "#": {reward: -5}\n      G: {', 12, "no step ends on a wall. Set the world's bump_reward"),
    ("      G: {", '      " ": {}\n      G: {', 12, "one character that is no space"),
    ("{reward: 10}", "{push_strength: 2}", 12, "a push_strength, and no push"),
    ("{reward: 10}", "{terminal: true, push: up}", 12, "legend.G: The tile 'G' cannot have both terminal and push"),
    ("{reward: 10}", "{teleport: Z}", 12, "must be on the map once"),
    ("max_steps: 50", "start: [1, 1]", 15, "worlds.maze.start: The start (1, 1) is on '#'"),
    ("max_steps: 50", "success: 80", 15, "worlds.maze.success: It must be at most 1, and is 80"),
    ("max_steps: 50", "success: 80%", 15, 'Found "80%". Write a plain number'),
    ("alpha: 0.5", "alpha: 0,5", 22, 'Found "0,5"'),
    ("episodes: 100", "episodes: 1,000", 21, "Write a whole number"),
    ("alpha: 0.5", "alpha:", 22, "There is no value here"),
    ("alpha: 0.5", "alpha: .nan", 22, "Write a plain number"),
    ("alpha: 0.5", "alpha:0.5", 22, "with a space after the colon"),
    ("points: 60", "points:60", 25, "Put a space after the colon"),
    ("points: 60", "points: 59,5", 25, "with a decimal point"),
    ("points: 60", "points: 60, title: Rules, and more", 25, "put quotes round that text"),
    ("points: 60}", "points: 60", 25, "Close each bracket"),
    ("title: Café", "title: Week 3: mazes", 2, "put quotes round text that has :"),
    ("points: 60", "points: 50", 24, "add up to 90, and not to 100. Change a check's points, or set `points: 90`"),
    ("id: optimality", "id: rule", 26, "Two checks have the id rule"),
    ("points: 40", "points: 40, needs: rules", 26, "Did you mean rule?"),
    ("points: 40", "points: 40, run: lean", 26, "checks[1].run:"),
    ("kind: optimality", "kind: values", 26, "needs a run of the kind planner"),
    ("    gamma: 0.9\n", "    gamma: 0.9\n    world: mase\n", 24, "Did you mean maze?"),
    ("rule: q_learning", "rule: n_step_sarsa", 20, "Give `n`"),
    ("name: maze", "name: My Maze", 1, "is not a usable name"),
    ("title: Café", "title: Café\npackages: [scipy, scikit-learn]", 3, "packages[1]: Give the name that follows `import`, with no dot or version, such as sklearn"),
    ("title: Café", "title: Café\nlanguages: [Matlab]", 3, "Did you mean matlab?"),
    ("name: maze", "```yaml\nname: maze", 1, "Markdown fence"),
    ("    alpha", "\talpha", 22, "indented with a tab"),
    ("    alpha", "\u00a0\u00a0\u00a0\u00a0alpha", 22, "non-breaking space"),
    ("    alpha", "   alpha", 22, "Line it up"),
    ("    alpha: 0.5\n", "    alpha: 0.5\n    alpha: 0.1\n", 23, "alpha is given twice"),
    ("alpha: 0.5", "alpha: 0.5\x07", 22, "control character"),
    ("alpha: 0.5", "alpha: !!python/name:os.getcwd", 22, "not valid YAML"),
    ("alpha: 0.5", "[a]: 0.5", 22, "A key must be plain text"),
    ("title: Café\n", "title: Café\n" + BOMB, 7, "100,000 values"),
    ("title: Café", "title: &a [*a]", 2, "100,000 values"),
    ("title: Café", "title: " + "[" * 30 + "]" * 30, 2, "nest 20 deep"),
    ("kind: optimality", "kind: custom, file: ../other/checks.py", 26, "outside the spec's folder"),
    ("kind: optimality", "kind: custom", 26, "has no file checks.py"),
]  # fmt: skip
AS_PLANNER = {
    "learner": "planner",
    "    rule: q_learning\n    episodes: 100\n    alpha: 0.5\n": "",
    "kind: optimality": "kind: rubric",
}
WHILE_SOLVING = [
    ({"step_reward: -1": "step_reward: 1", "gamma: 0.9": "gamma: 1"}, 23, "runs.learn.gamma: In maze: The optimum is unbounded"),
    ({"{reward: 10}": "{reward: 0}", "-10": "0", "step_reward: -1": "step_reward: 0"}, 17, "every reward is 0"),
    ({"rule: q_learning": "rule: monte_carlo", "    max_steps: 50\n": ""}, 19, "Give the world `max_steps`"),
    ({". X . G": ". . . .", "    max_steps: 50\n": ""}, 16, "an episode may never end"),
    ({"episodes: 100": "episodes: 100000"}, 17, "correct code could run out of its 30 s. Set `cpu_seconds:"),
    (AS_PLANNER | {"update_rule": "values, tolerance: 1e-15"}, 22, "checks[0].tolerance: The reference cannot meet 1e-15"),
    (AS_PLANNER | {"update_rule": "values, tolerance: 10"}, 22, "Even a table of zeros is within 10"),
    ({"max_steps: 50": "variations: [[{columns: {p: 2}, changes: {success: 2}}]]", "kind: optimality": "kind: hyperparameters, margin: 1"}, 15, "worlds.maze.variations: The changes {'success': 2} do not give a valid world. success:"),
    ({"max_steps: 50": "success: 0.6", "kind: optimality": "kind: hyperparameters, episodes: 10, margin: 0.01"}, 26, "checks[1].margin: The reference cannot meet this"),
]  # fmt: skip


def edited(edits):
    text = SPEC
    for old, new in edits.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def assert_says(caught, line, words):
    assert re.fullmatch(rf"spec\.yaml, line {line}: .*{re.escape(words)}.*", str(caught.value))


@pytest.mark.parametrize(("old", "new", "line", "words"), WHILE_READING, ids=lambda value: str(value)[:20])
def test_a_mistake_in_the_text(old, new, line, words):
    with pytest.raises(SpecError) as caught:
        spec_from(edited({old: new}))
    assert_says(caught, line, words)


@pytest.mark.parametrize(("edits", "line", "words"), WHILE_SOLVING)
def test_a_mistake_that_solving_shows(grader_for, edits, line, words):
    with pytest.raises(SpecError) as caught:
        grader_for(spec_from(edited(edits))).exhibits()
    assert_says(caught, line, words)


def test_several_mistakes_come_together_in_the_order_of_the_file():
    with pytest.raises(SpecError) as caught:
        spec_from(edited({"alpha: 0.5": "initial_q: high\n    alpha: 2", "name: maze": "name: A B"}))
    assert re.findall(r"line (\d+)", str(caught.value)) == ["1", "22", "23"]


@pytest.mark.parametrize(
    "saved",
    [
        SPEC.encode("utf-8-sig"),
        SPEC.encode("utf-16"),
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.replace("\n", "\r").encode(),
        SPEC.replace("\n", "  \n").rstrip().encode(),
        yaml.safe_dump(yaml.safe_load(SPEC)).encode(),
        f"---\n{SPEC}...\n".encode(),
        edited({MAP: "map:\n      # the top row\n      - S...  # the start\n      - '.##.'\n      - .X.G"}).encode(),
        edited({MAP: 'map: [[S, ., ., .], [., "#", "#", .], [., X, ., G]]'}).encode(),
        edited({"episodes: 100": "episodes: 1e2", "max_steps: 50": "max_steps: 050", "true": "yes"}).encode(),
    ],
    ids=range(10),
)
def test_however_it_is_saved_it_is_the_same_spec(saved):
    def meaning(spec):
        return spec.title, spec.definition.runs, spec.definition.checks, spec.definition.worlds["maze"].grid()

    assert meaning(spec_from(saved)) == meaning(spec_from(SPEC))


def test_one_language_needs_no_list():
    assert spec_from(SPEC + "languages: matlab").definition.languages == ("matlab",)


def test_a_world_may_be_called_map():
    assert "map" in spec_from(edited({"  maze:": "  map:"})).definition.worlds


def test_a_row_that_looks_like_a_number_is_a_row():
    spec = spec_from(edited({MAP: "map: [S..G, .110]", "      X:": "      0: {}\n      1:"}))
    assert spec.definition.worlds["maze"].grid().rows == ("S..G", ".110")


def test_a_legacy_encoding_is_named():
    with pytest.raises(SpecError, match="line 2: This is not UTF-8"):
        spec_from(SPEC.encode("cp1252"))


@pytest.mark.parametrize("symbol", "~=1y")
def test_a_symbol_that_yaml_knows_is_still_a_symbol(symbol):
    assert spec_from(SPEC.replace("X", symbol)).definition.worlds["maze"].world().mdp.terminal[9]


@settings(max_examples=300)
@given(st.integers(0, len(SPEC)), st.integers(0, 8), st.text(" \n\t-:,#&*![]{}|>'\"0x.~<", max_size=3))
def test_no_slip_of_the_hand_gives_anything_but_a_spec_error(place, lost, typed):
    with suppress(SpecError):
        assert spec_from(SPEC[:place] + typed + SPEC[place + lost :]).max_score == 100


def test_a_link_out_of_the_folder_is_refused(tmp_path):
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec/spec.yaml").write_text(SPEC)
    (tmp_path / "outside.csv").write_text("0")
    (tmp_path / "spec/model.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(SpecError, match="is a link"):
        load_spec(str(tmp_path / "spec"))


def test_a_file_of_another_name_is_pointed_out(tmp_path):
    (tmp_path / "spec.yml").write_text(SPEC)
    with pytest.raises(SpecError, match=r'spec\.yml" is not a spec\. A spec is a folder with a spec\.yaml'):
        load_spec(str(tmp_path))
