"""What stands in for a grid's picture in a world that is not a grid."""

from collections.abc import Mapping

import numpy as np

from grader.report.pictures import TablePicture
from reference.mdp import MDP, Flags, Floats


def state_listing(
    mdp: MDP, title: str, columns: Mapping[str, Floats | Flags | None], only: Flags | None = None, most: int = 10
) -> TablePicture:
    """A column has a value, or flags a choice of actions, for each state. Of many states, the likeliest starts."""
    live = ~mdp.terminal if only is None else only & ~mdp.terminal
    likeliest_first = np.argsort(-mdp.start, kind="stable")
    states = np.sort(likeliest_first[live[likeliest_first]][:most])
    given = {name: column for name, column in columns.items() if column is not None}
    part = f"{len(states)} of {live.sum():,} states, " if live.sum() > len(states) else ""
    return TablePicture(
        title=f"{title} ({part}counted from 0)",
        header=("state", *given),
        rows=tuple((str(state), *(_cell(column[state]) for column in given.values())) for state in states),
    )


def _cell(entry: Flags | float) -> str:
    return " ".join(map(str, np.flatnonzero(entry))) if np.ndim(entry) else f"{entry:.5g}"
