"""What a world must be like before students can be asked to solve it."""

from grader.declaration import FieldError
from grader.worlds.base import Instance
from reference.graphs import leads_to
from reference.solvers import NotConvergedError
from reference.transforms import reachable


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


def require_endings(instance: Instance) -> None:
    """For code that plays whole episodes, which would otherwise run for ever through no fault of its own."""
    mdp = instance.world.mdp
    if instance.world.max_steps is None and (reachable(mdp) & ~leads_to(mdp, mdp.terminal, mdp.allowed)).any():
        raise FieldError(f"In {instance.name} an episode may never end. Give the world `max_steps`.", "world")
