"""A tabular learner: a function that is given `env` and its settings, and returns Q."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from grader.declaration import FieldError, Probability
from grader.runs.base import Request, RunDeclaration
from grader.runs.solvable import require_endings, require_solvable
from grader.runtimes.base import Target
from grader.worlds.base import Instance
from reference.mdp import Floats
from reference.mistakes import LONGEST_N
from reference.replay import MONTE_CARLO, Rates, RuleName

Strategy = Literal["epsilon_greedy", "softmax"]

_STEPS_WITHOUT_CAP = 2000  # an episode, on average, in a world that has no max_steps
_MOST_STEPS = 10_000_000


@dataclass(frozen=True, eq=False)
class Task:
    """Everything that one call of a learner is given."""

    instance: Instance
    episodes: int
    rates: Rates
    initial_q: Floats
    spare_temperature: float  # for a function that takes `temperature` in place of `epsilon`
    attempt: int = 0

    def as_softmax(self) -> "Task":
        return replace(self, rates=replace(self.rates, temperature=self.spare_temperature))


class LearnerRun(RunDeclaration):
    kind: Literal["learner"]
    rule: RuleName
    episodes: int = Field(ge=10, le=200_000)
    alpha: Annotated[float, Field(gt=0, le=1)] | Literal["average"] = Field(
        description="The step size. Or average, for Monte Carlo that averages its returns and takes no alpha."
    )
    gamma: Probability
    epsilon: Probability = 0.1
    n: int | None = Field(None, ge=1, le=LONGEST_N, description="For n_step_sarsa, whose function takes it as `n`.")
    initial_q: float | Literal["random"] = Field(0.0, description="A number, or random: uniform from 0 to 1.")
    softmax: Literal["never", "argument", "instead"] = Field(
        "never",
        description="argument: the function also takes `temperature`, which is None for epsilon-greedy. "
        "instead: it may take `temperature` in place of `epsilon`.",
    )
    temperature: float = Field(1, gt=0, description="On the world, for a function that takes it instead.")

    @model_validator(mode="after")
    def _fits_its_rule(self) -> Self:
        if (self.rule == "n_step_sarsa") != (self.n is not None):
            raise FieldError("Give `n` with the rule n_step_sarsa, and with no other.", "rule")
        if self.averages and self.rule not in MONTE_CARLO:
            raise FieldError("Only Monte Carlo can average its returns. Give a number.", "alpha")
        return self

    @property
    def averages(self) -> bool:
        return self.alpha == "average"

    @property
    def step_size(self) -> float:
        """Of a pair's first update."""
        return 1.0 if self.alpha == "average" else self.alpha

    @property
    def target(self) -> Target:
        extras = ("n",) * (self.n is not None) + ("temperature",) * (self.softmax == "argument")
        alpha = () if self.averages else ("alpha",)
        return Target(self.function, ("env", "episodes", *alpha, "gamma", "epsilon", "initial_q", *extras))

    @property
    def strategies(self) -> tuple[Strategy, ...]:
        """Those that the grader can ask for."""
        return ("epsilon_greedy", "softmax") if self.softmax == "argument" else ("epsilon_greedy",)

    def validate_instance(self, instance: Instance) -> None:
        require_solvable(instance, self.gamma)
        require_endings(instance)
        if self.rule in MONTE_CARLO and instance.world.max_steps is None:
            raise FieldError("Monte Carlo learns only when an episode ends. Give the world `max_steps`.", "rule")

    def task_on(self, instance: Instance) -> Task:
        """Training on one of the spec's worlds, with the handout's settings."""
        mdp = instance.world.mdp
        table = np.random.default_rng(0).random(mdp.allowed.shape) if self.initial_q == "random" else self.initial_q
        initial_q = np.where(mdp.terminal[:, None], 0.0, np.broadcast_to(table, mdp.allowed.shape))
        rates = Rates(self.step_size, self.gamma, self.epsilon, n=self.n or 1, averages=self.averages)
        return Task(instance, self.episodes, rates, initial_q, self.temperature)

    def request(self, task: Task) -> Request:
        rates = task.rates
        given = {"episodes": task.episodes, "initial_q": task.initial_q, **vars(rates)}
        longest = task.instance.world.max_steps or _STEPS_WITHOUT_CAP
        instead = {"instead": {"epsilon": ("temperature", task.spare_temperature)}}
        return Request(
            task.instance,
            {name: given[name] for name in self.target.parameters[1:]},
            task.attempt,
            # Twice what is needed, so that a few episodes too many get a message of their own.
            step_budget=min(2 * task.episodes * longest, _MOST_STEPS),
            driver_options=instead if self.softmax == "instead" else {},
        )
