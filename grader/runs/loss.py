"""A function that is given a network and a batch of transitions, and returns the TD loss."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field

from grader.declaration import FieldError, Probability
from grader.runs.base import Request, RunDeclaration
from grader.runtimes.base import Target
from grader.worlds.base import Instance
from reference.td_gradients import FEWEST_STATES, LossProbe


class LossRun(RunDeclaration):
    languages: ClassVar = ("python",)

    kind: Literal["loss"]
    gamma: Probability = Field(description="The handout's. The probes use others, so that one that is typed in fails.")

    @property
    def target(self) -> Target:
        return Target(self.function, ("network", "batch", "gamma"))

    def validate_instance(self, instance: Instance) -> None:
        if instance.world.mdp.n_states < FEWEST_STATES or instance.world.mdp.n_actions < 2:
            raise FieldError(f"A loss needs a world of at least {FEWEST_STATES} states and 2 actions.", "world")

    def request(
        self, instance: Instance, probes: Sequence[LossProbe], builders: Sequence[str], hidden: bool
    ) -> Request:
        """`builders` are the functions that may give the student's own class of network."""
        probed = replace(instance, name="hidden probe" if hidden else "practice probe", hidden=hidden)
        arguments = {"probes": [vars(probe) for probe in probes]}
        return Request(probed, arguments, driver="loss", driver_options={"also_load": list(builders)})
