"""A function that is given the whole model, as P and R, and solves it."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from grader.declaration import Probability
from grader.runs.base import Request, RunDeclaration
from grader.runs.solvable import dense_entries, require_dense, require_solvable
from grader.runtimes.base import Target
from grader.worlds.base import Instance
from reference.mdp import Floats

_MOST_TO_SHARE = 100  # instances in one sandbox
_MOST_ENTRIES_TO_SHARE = 1_000_000


class PlannerRun(RunDeclaration):
    kind: Literal["planner"]
    returns: Literal["q", "values", "policy", "policy_values"] = Field(
        "q", description="Q*, V*, an optimal policy, or the values of the `policy` that it is given."
    )
    gamma: Probability
    other_gammas: tuple[Probability, ...] = Field(
        (), description="Used on generated worlds, so that a gamma that is typed in fails."
    )

    @property
    def target(self) -> Target:
        policy = ("policy",) if self.returns == "policy_values" else ()
        return Target(self.function, ("P", "R", *policy, "gamma"))

    def validate_instance(self, instance: Instance) -> None:
        require_dense(instance)
        require_solvable(instance, self.gamma_on(instance))

    def gamma_on(self, instance: Instance) -> float:
        if not (instance.generated and self.other_gammas):
            return self.gamma
        return self.other_gammas[_number_of(instance) % len(self.other_gammas)]

    def policy_on(self, instance: Instance) -> Floats:
        """The policy to evaluate: every action has a chance, and no two states have the same chances."""
        mdp = instance.world.mdp
        return np.random.default_rng(_number_of(instance)).dirichlet(np.ones(mdp.n_actions), mdp.n_states)

    def request(self, instance: Instance) -> Request:
        mdp = instance.world.mdp
        policy = {"policy": self.policy_on(instance)} if self.returns == "policy_values" else {}
        model = {"P": mdp.dense_transitions(), "R": mdp.expected_rewards}
        return Request(instance, {**model, **policy, "gamma": self.gamma_on(instance)})

    def shared_request(self, instances: Sequence[Instance]) -> Request | None:
        """The calls on all these instances as one run, unless they are too many or too large for that."""
        if not 1 < len(instances) <= _MOST_TO_SHARE or sum(map(dense_entries, instances)) > _MOST_ENTRIES_TO_SHARE:
            return None
        together = replace(instances[0], name=", ".join(instance.name for instance in instances))
        calls = [self.request(instance).arguments for instance in instances]
        return Request(together, {"calls": calls}, driver="several")


def _number_of(instance: Instance) -> int:
    return zlib.crc32(instance.fingerprint.encode())
