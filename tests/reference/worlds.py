"""The bundled specs' own worlds."""

from dataclasses import replace

from grader.spec.loading import load_spec


def _grid(spec, world):
    return load_spec(spec).definition.worlds[world].grid()


WINDY = _grid("windy-gridworld", "windy")
GRID_DQN = _grid("grid-dqn", "grid")
CLIFF = _grid("cliff-walking", "cliff")
_STOCHASTIC = load_spec("stochastic-gridworld").definition.worlds["grid"]


def stochastic(start=(0, 4), wind=False, p=1.0):
    """The variation that a row of hyperparameters.csv names."""
    row = {"wind": wind, "start_row": start[0], "start_col": start[1], "p": p}
    chosen = [each for setting in _STOCHASTIC.variations for each in setting if each.columns.items() <= row.items()]
    assert len(chosen) == len(_STOCHASTIC.variations)
    return replace(_STOCHASTIC.grid(), **{field: value for each in chosen for field, value in each.changes.items()})
