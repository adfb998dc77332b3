"""Pictures of worlds: paths, policies, heatmaps and learning curves."""

from collections.abc import Sequence

import numpy as np

from grader.checks.support.listings import state_listing
from grader.report.pictures import Arrow, Curve, GridPicture, Picture
from reference.mdp import Flags, Floats, World
from reference.solvers import follow

_MOST_POINTS = 100
_LONGEST_PATH = 500


def grid_picture(
    world: World,
    title: str,
    *,
    path: Sequence[int] = (),
    actions: Flags | None = None,
    wrong: Flags | None = None,
    heat: Floats | None = None,
    heat_label: str = "",
) -> tuple[Picture, ...]:
    """A table, for a world that is not a grid."""
    layout = world.layout
    if layout is None:
        return (state_listing(world.mdp, title, {heat_label: heat, "actions": actions}),)
    live = [(state, cell) for state, cell in enumerate(layout.cells) if cell and not world.mdp.terminal[state]]
    shades: list[list[float | None]] = []
    if heat is not None:
        shades = [[None] * len(row) for row in layout.rows]
        for state, (row, column) in live:
            shades[row][column] = float(f"{heat[state]:.4g}") if abs(heat[state]) < 1e300 else None
    chosen = [] if actions is None else actions.tolist()
    return (
        GridPicture(
            title=title,
            rows=layout.rows,
            path=tuple(cell for state in path[:_LONGEST_PATH] if (cell := layout.cells[state])),
            arrows=tuple(
                Arrow(cell=cell, direction=direction)
                for state, cell in (live if chosen else ())
                for direction, is_chosen in zip(layout.directions, chosen[state], strict=True)
                if is_chosen
            ),
            wrong=tuple(cell for state, cell in live if wrong is not None and wrong[state]),
            heat=tuple(map(tuple, shades)),
            heat_label=heat_label,
        ),
    )


def policy_picture(world: World, title: str, actions: Flags, wrong: Flags | None = None) -> tuple[Picture, ...]:
    """With the likeliest path, where there is one start."""
    mdp = world.mdp
    starts = np.flatnonzero(mdp.start)
    path = follow(mdp, actions.argmax(axis=1), int(starts[0]), _LONGEST_PATH) if len(starts) == 1 else []
    return grid_picture(world, title, path=path, actions=actions, wrong=wrong)


def policies_side_by_side(world: World, chosen: Flags, optimal: Flags) -> tuple[Picture, ...]:
    wrong = np.asarray((chosen & ~optimal).any(axis=1))
    if world.layout is None:
        columns = {"your actions": chosen, "optimal actions": optimal}
        return (state_listing(world.mdp, "Where your policy differs", columns, wrong),) * bool(
            wrong[~world.mdp.terminal].any()
        )
    return (
        *policy_picture(world, "Your policy", chosen, wrong),
        *policy_picture(world, "The optimal policy", optimal),
    )


def binned(returns: Floats, episodes: int) -> tuple[Floats, Floats]:
    """The last episode of each of up to 100 equal spans of `episodes`, and the mean return over each span."""
    length = returns.shape[-1]
    starts = np.arange(0, length, -(-max(episodes, length) // _MOST_POINTS))
    ends = np.append(starts[1:], length)
    return ends.astype(np.float64), np.add.reduceat(returns, starts, axis=-1) / (ends - starts)


def curve(label: str, x: Floats, y: Floats, low: Floats | None = None, high: Floats | None = None) -> Curve:
    lines = {name: line for name, line in (("x", x), ("y", y), ("low", low), ("high", high)) if line is not None}
    return Curve(label=label, **{name: tuple(line.round(3).tolist()) for name, line in lines.items()})
