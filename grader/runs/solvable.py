"""What a world must be like before students can be asked to solve it."""

from grader.declaration import FieldError
from grader.worlds.base import Instance
from reference.solvers import NotConvergedError
from reference.transforms import reachable


def require_solvable(instance: Instance, gamma: float) -> None:
    mdp = instance.world.mdp
    if not mdp.allowed.all():
        raise FieldError("This kind of run needs a world in which every action is always allowed.", "world")
    if not (reachable(mdp) & mdp.terminal).any() and _has_goal(instance):
        raise FieldError(
            f"In {instance.name}, no goal can be reached from the start. Open a way through the walls.",
            "world",
        )
    try:
        instance.solution(gamma)
    except NotConvergedError as error:
        raise FieldError(f"In {instance.name}: {error}", "gamma") from None


def _has_goal(instance: Instance) -> bool:
    """Walls are terminal states too."""
    layout = instance.world.layout
    walls = sum(row.count("#") for row in layout.rows) if layout else 0
    return int(instance.world.mdp.terminal.sum()) > walls
