"""What stands in for a grid's picture in a world that is not a grid."""

from collections.abc import Sequence

import numpy as np

from grader.report.pictures import TablePicture
from reference.mdp import MDP, Flags, Floats

_MOST_ROWS = 20


def state_listing(
    mdp: MDP,
    title: str,
    path: Sequence[int],
    actions: Flags | None,
    wrong: Flags | None,
    heat: Floats | None,
    heat_label: str,
) -> TablePicture:
    """Of a large world it lists wrong states first, then those on the path, then the likeliest starts."""
    faulty = [] if wrong is None else np.flatnonzero(wrong).tolist()
    ranked = dict.fromkeys((*faulty, *path, *np.argsort(-mdp.start, kind="stable").tolist()))
    live = [state for state in ranked if not mdp.terminal[state]]
    states = live[:_MOST_ROWS] if len(live) > _MOST_ROWS else sorted(live)
    columns = {"state, from 0": [str(state) for state in states]}
    if heat is not None:
        columns[heat_label] = [f"{heat[state]:.4g}" for state in states]
    if actions is not None:
        columns["actions, from 0"] = [" ".join(map(str, np.flatnonzero(actions[state]))) for state in states]
    if wrong is not None:
        columns["wrong"] = ["yes" if wrong[state] else "" for state in states]
    shown = f" ({len(states)} of {len(live):,} states)" if len(live) > len(states) else ""
    return TablePicture(title=title + shown, header=tuple(columns), rows=tuple(zip(*columns.values(), strict=True)))
