"""What a world must be like before students can be asked to solve it."""

from grader.declaration import FieldError
from grader.worlds.base import Instance
from reference.graphs import leads_to
from reference.solvers import NotConvergedError
from reference.transforms import reachable

_MOST_ENTRIES = 8_000_000


def require_solvable(instance: Instance, gamma: float) -> None:
    mdp = instance.world.mdp
    if not mdp.allowed.all():
        raise FieldError("This kind of run needs a world in which every action is always allowed.", "world")
    if not mdp.rewards[reachable(mdp)].any():
        raise FieldError(f"In {instance.name} every reward is 0, so any policy is optimal. Give it a reward.", "world")
    try:
        instance.solution(gamma)
    except NotConvergedError as error:
        raise FieldError(f"In {instance.name}: {error}", "gamma") from None


def dense_entries(instance: Instance) -> int:
    mdp = instance.world.mdp
    return mdp.n_states**2 * mdp.n_actions


def require_dense(instance: Instance) -> None:
    """For code that is given P, which grows with the square of the states."""
    if dense_entries(instance) > _MOST_ENTRIES:
        raise FieldError(
            f"In {instance.name}, P would have over {_MOST_ENTRIES:,} entries. Use a smaller world.", "world"
        )


def require_endings(instance: Instance) -> None:
    """For code that plays whole episodes, which would otherwise run for ever through no fault of its own."""
    mdp = instance.world.mdp
    if instance.world.max_steps is None and (reachable(mdp) & ~leads_to(mdp, mdp.terminal, mdp.allowed)).any():
        raise FieldError(f"In {instance.name} an episode may never end. Give the world `max_steps`.", "world")
