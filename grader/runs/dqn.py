"""A function that is given `env` and a number of steps, and returns the network that it has trained."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import Field

from grader.declaration import Probability
from grader.runs.base import Request, RunDeclaration
from grader.runs.solvable import require_solvable
from grader.runtimes.base import Target
from grader.worlds.base import Instance

_SPARE_STEPS = 2000  # to fill a buffer first, or to finish the last episode


class DqnRun(RunDeclaration):
    languages: ClassVar = ("python",)

    kind: Literal["dqn"]
    steps: int = Field(ge=200, le=200_000)
    gamma: Probability
    replay: bool = Field(False, description="Whether the reference, whose curves are shown, replays.")
    attempts: int = Field(2, ge=1, le=10, description="Seeds, of which the best counts.")
    good_enough: float = Field(0.9, gt=0, le=1, description="Of the way from acting at random to the optimum.")
    cpu_seconds: float = Field(120, gt=0, le=3600)

    @property
    def target(self) -> Target:
        return Target(self.function, ("env", "steps", "gamma"))

    def validate_instance(self, instance: Instance) -> None:
        require_solvable(instance, self.gamma)

    def request(self, instance: Instance, attempt: int, losses: Sequence[str]) -> Request:
        """`losses` are the functions whose batches show what the network is trained on."""
        return Request(
            instance,
            {"steps": self.steps, "gamma": self.gamma},
            attempt,
            step_budget=2 * self.steps + _SPARE_STEPS,
            driver="dqn",
            driver_options={"losses": list(losses)},
        )
