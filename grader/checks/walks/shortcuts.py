"""Recognising paths that were not learned."""

from itertools import product
from typing import get_args

from grader.checks.support.verdict import Verdict, failed
from grader.checks.walks.reading import walk_on
from grader.runs.case import Case
from reference.hidden_rewards import Moves, could_look_ahead

_GAMMAS = (1.0, 0.9, 0.95, 0.99, 0.8, 0.7, 0.5)
_SHORTEST_TELLING_WALK = 4
_LEARN = "Learn Q from many trials on the matrix that you are given, and follow its greedy policy."
_LOOKAHEADS = {
    1: ("greedy-walk", "The path is a greedy walk: each move takes the best immediate reward."),
    2: (
        "two-step-lookahead",
        "The path is a two-step lookahead: each move is the best for the next two rewards.",
    ),
    3: (
        "three-step-lookahead",
        "The path is a three-step lookahead: each move is the best for the next three.",
    ),
}


def shortcut(case: Case, run_name: str) -> Verdict | None:
    """A verdict only if one explanation fits every move on every matrix, and no path is optimal by learning."""
    return case.once(("shortcut", run_name), lambda: _shortcut(case, run_name))


def _shortcut(case: Case, run_name: str) -> Verdict | None:
    instances = dict.fromkeys([*case.truth.instances(run_name, hidden=False), *case.counted(run_name)])
    walks = {instance: walk_on(case, run_name, instance) for instance in instances}
    paths = [walk.states for walk in walks.values()]
    if all(walk.optimal for walk in walks.values()) or not all(paths):
        return None
    if len(paths) > 1 and len(set(paths)) == 1 and not any(walk.path_fault for walk in walks.values()):
        return failed("The path is the same whatever the rewards are, as if typed in.", _LEARN, "typed-in-path")
    if max(map(len, paths)) < _SHORTEST_TELLING_WALK:
        return None
    for depth, (bug, message) in _LOOKAHEADS.items():
        for gamma, moves in product(_GAMMAS if depth > 1 else _GAMMAS[:1], get_args(Moves)):
            if all(could_look_ahead(i.world, walk.states, depth, gamma, moves) for i, walk in walks.items()):
                return failed(f"{message} The matrices have decoys that mislead it.", _LEARN, bug)
    return None
