"""Reading what a path run gave as a walk on the grid, and choosing the best of its attempts."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from grader.checks.support.endings import ending_verdict, without_extras
from grader.checks.support.pictures import grid_picture, policy_picture
from grader.checks.support.policies import optimal_actions
from grader.checks.support.verdict import UnusableError, Verdict, failed, review
from grader.evidence import Ending, Evidence
from grader.report.pictures import Exhibit, Picture
from grader.runs.case import Case
from grader.runs.path import PathRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from grader.worlds.reward_matrices import RewardMatrices
from reference.hidden_rewards import optimal_gammas, path_return
from reference.mdp import MDP, Floats
from reference.solvers import follow

_SHOWN_STATES = 40
_FORM = "the states visited, from 1 to {n}, in order"


@dataclass(frozen=True, eq=False)
class Walk:
    evidence: Evidence
    attempt: int
    states: tuple[int, ...] = ()  # from 0, with the start; empty if nothing could be read
    output_fault: Verdict | None = None  # there can be states in spite of it, such as from a list of actions
    path_fault: Verdict | None = None
    optimal: bool = False
    total: float = -np.inf  # summed reward

    def valid_states(self) -> tuple[int, ...]:
        if fault := self.path_fault or (None if self.states else self.output_fault):
            raise UnusableError(fault)
        return self.states


def matrices_of(truth: Truth, run_name: str) -> RewardMatrices:
    matrices = truth.worlds[truth.runs[run_name].world[0]]
    assert isinstance(matrices, RewardMatrices)
    return matrices


def best_path(truth: Truth, run_name: str, instance: Instance) -> tuple[float, list[int]]:
    found = truth.once(("best path", instance), lambda: matrices_of(truth, run_name).best_path(instance.world))
    assert found is not None
    return found


def shown(states: tuple[int, ...] | list[int]) -> str:
    """As the handout numbers them."""
    return " ".join(str(state + 1) for state in states[:_SHOWN_STATES]) + " ..." * (len(states) > _SHOWN_STATES)


def paths_side_by_side(case: Case, run_name: str, instance: Instance, walk: Walk) -> tuple[Picture, ...]:
    return (
        *grid_picture(instance.world, "Your path", path=walk.states),
        *grid_picture(instance.world, "The optimal path", path=best_path(case.truth, run_name, instance)[1]),
    )


def path_exhibit(matrices: RewardMatrices, instance: Instance) -> Exhibit:
    world = instance.world
    gamma, path = matrices.best_path(world) or (matrices.gammas[1], [0])
    return Exhibit(
        title=f"The optimal path of {instance.name}",
        hidden=instance.hidden,
        facts=(
            ("States", shown(path)),
            ("Summed reward", f"{path_return(world, path, 1):,.0f}"),
            (f"Discounted at gamma {gamma:g}", f"{path_return(world, path, gamma):,.2f}"),
        ),
        pictures=(
            *grid_picture(world, "The optimal path", path=path),
            *policy_picture(world, "The optimal policy", optimal_actions(instance, gamma)),
        ),
    )


def walk_on(case: Case, run_name: str, instance: Instance) -> Walk:
    return case.once(("walk", run_name, instance), lambda: _best_attempt(case, run_name, instance))


def _best_attempt(case: Case, run_name: str, instance: Instance) -> Walk:
    """A learner can be unlucky, so it gets fresh seeds until it succeeds or repeats itself."""
    run = case.truth.run(run_name, PathRun)
    walks: list[Walk] = []
    for attempt in range(run.attempts):
        evidence = without_extras(case.evidence(run_name, run.request(instance, attempt)))
        walk = _judged(case, run_name, instance, _read(case, run_name, instance, Walk(evidence, attempt)))
        repeats = any((walk.states, evidence.error) == (other.states, other.evidence.error) for other in walks)
        walks.append(walk)
        if walk.optimal or repeats or evidence.ending not in (Ending.RETURNED, Ending.RAISED):
            break
    best = max(walks, key=lambda walk: (walk.optimal, walk.total, bool(walk.states), not walk.output_fault))
    if not best.optimal and case.runtime.emulated and (guess := best.evidence.notes.get("guess")):
        message = "The script asks for input, and missed the path with the grader's answer, so a TA will run it."
        doubt = replace(review(message, "Put your settings in the script."), cause=f"{run_name}: input")
        return Walk(best.evidence, best.attempt, output_fault=replace(doubt, found=str(guess)[:300]))
    return best


def _read(case: Case, run_name: str, instance: Instance, walk: Walk) -> Walk:
    evidence, mdp = walk.evidence, instance.world.mdp
    target = case.truth.runs[run_name].target
    name = target.script.output if target.script and case.runtime.language == "matlab" else "The result"
    form = _FORM.format(n=mdp.n_states)
    array = evidence.arrays.get("result")

    def faulty(bug: str, message: str, found: str, states: list[int] | None = None) -> Walk:
        hint = f"It must be a vector of {form}."
        fault = failed(f"{name} {message}.", hint, bug, expected=form, found=found, cause=f"{run_name}: {bug}")
        return replace(walk, states=tuple(states or ()), output_fault=fault)

    if array is None and evidence.ending is Ending.RETURNED:
        if evidence.description in ("None", "nothing"):
            return faulty("no-output", "was never set" if name != "The result" else "is None", "nothing")
        return faulty("not-numbers", "is not a vector of numbers", evidence.description)
    if array is None:
        return replace(walk, output_fault=ending_verdict(case, run_name, evidence))
    numbers = _without_padding(array.ravel(order="F"))
    found = f"a {'x'.join(map(str, array.shape or (1,)))} array: " + " ".join(f"{x:g}" for x in array.flat[:20])
    found += " ..." * (array.size > 20)
    whole = numbers.size > 0 and bool((np.abs(numbers) < 1e9).all() and (numbers == numbers.round()).all())
    values: list[int] = numbers.astype(np.int64).tolist() if whole else []
    is_vector = array.size == max(array.shape, default=1)
    are_actions = whole and _are_actions(mdp, values)

    if are_actions and array.size in (mdp.n_states, mdp.n_states - 1) and len(values) >= mdp.n_states // 2:
        policy = np.clip(np.pad(values, (0, mdp.n_states - len(values))) - 1, 0, None)
        read = faulty("policy-for-states", "holds a policy, an action for each state, and not states", found)
        read = replace(read, states=tuple(_following(mdp, policy)))
    elif are_actions and is_vector and 0 not in values:
        read = faulty("actions-for-states", "holds actions, and not states", found, _taking(mdp, values))
    elif not whole or not is_vector or min(values) < 0 or max(values) > mdp.n_states:
        read = faulty("not-states", "is empty" if not numbers.size else "is not a vector of states", found)
    elif values[0] == 0 and max(values) < mdp.n_states:
        read = faulty("states-from-zero", "counts states from 0, and the handout counts from 1", found, values)
    elif 0 in values:
        read = faulty("not-states", "is not a vector of states", found)
    else:
        states = [value - 1 for value in values]
        read = replace(walk, states=tuple(states if states[0] == 0 else [0, *states]))
    # A script that stopped half-way left whatever it had then. Only a finished path stands in spite of the error.
    if evidence.ending is not Ending.RETURNED and not (read.states and mdp.terminal[read.states[-1]]):
        return replace(walk, output_fault=ending_verdict(case, run_name, evidence))
    return read


def _are_actions(mdp: MDP, values: list[int]) -> bool:
    """A path that circles near the start, such as 1 2 1 2, has small numbers too."""
    if len(values) <= mdp.n_actions or not set(values) <= set(range(mdp.n_actions + 1)):
        return False
    could_be_states = all(abs(here - there) == 1 and there for here, there in pairwise(values))
    return not could_be_states or bool(mdp.terminal[_taking(mdp, values)[-1]])


def _without_padding(numbers: Floats) -> Floats:
    """A vector that was made too long in advance ends in zeros or NaN."""
    return np.trim_zeros(np.nan_to_num(numbers, nan=0.0), "b")


def _following(mdp: MDP, policy: np.ndarray) -> list[int]:
    everywhere = replace(mdp, allowed=np.ones_like(mdp.allowed))
    return follow(everywhere, policy, 0, mdp.n_states)


def _taking(mdp: MDP, actions: list[int]) -> list[int]:
    states = [0]
    for action in actions:
        if not mdp.terminal[states[-1]]:
            states.append(int(mdp.next_states[states[-1], action - 1, 0]))
    return states


def _judged(case: Case, run_name: str, instance: Instance, walk: Walk) -> Walk:
    if not walk.states:
        return walk
    mdp, states = instance.world.mdp, list(walk.states)
    while len(states) > 1 and states[-1] == states[-2] and mdp.terminal[states[-1]]:
        states.pop()
    if fault := _path_fault(mdp, states):
        return replace(walk, path_fault=replace(fault, cause=f"{run_name}: path"))
    # A longer path has a cycle, and trying it at every gamma would take the grader minutes.
    is_short = len(states) <= mdp.n_states
    gammas = is_short and optimal_gammas(instance.world, states, *matrices_of(case.truth, run_name).gammas)
    return replace(walk, states=tuple(states), optimal=bool(gammas), total=path_return(instance.world, states, 1))


def _path_fault(mdp: MDP, states: list[int]) -> Verdict | None:
    moves = mdp.allowed & ~mdp.terminal[:, None]
    neighbours = [set(row[ok].tolist()) for row, ok in zip(mdp.next_states[:, :, 0], moves, strict=True)]
    for here, there in pairwise(states):
        if there not in neighbours[here]:
            stays = here == there
            return failed(
                "The path stays in a state, as after a move off the grid."
                if stays
                else "The path jumps between two states that no move connects.",
                "States are numbered down the columns, and no move may leave the grid or go on from the goal.",
                "off-grid-move" if stays else "jump",
                expected=f"after state {here + 1}, one of: {shown(sorted(neighbours[here])) or 'none'}",
                found=f"state {there + 1}, in {shown(states)}",
            )
    if mdp.terminal[states[-1]]:
        return None
    loops = len(set(states)) < len(states)
    return failed(
        "The path goes round in a circle and never reaches the goal." if loops else "The path stops before the goal.",
        "Every cycle pays, so a small gamma or too little exploration prefers one. Raise them."
        if loops
        else "Follow your policy all the way, and include the goal as the last state.",
        "path-loops" if loops else "path-stops-short",
        expected=f"a path that ends in state {mdp.n_states}",
        found=shown(states),
    )
