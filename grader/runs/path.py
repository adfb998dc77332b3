"""A program that is given a reward matrix and gives back the states of its path."""

from typing import Literal

from pydantic import Field

from grader.declaration import FieldError, Identifier, Words
from grader.runs.base import Request, RunDeclaration
from grader.runtimes.base import Script, Target
from grader.worlds.base import Instance, WorldDeclaration
from grader.worlds.reward_matrices import RewardMatrices


class PathRun(RunDeclaration):
    kind: Literal["path"]
    function: Identifier = "solve"
    argument: Identifier = "qevalreward"
    script: str = Field("RL_main.m", description="In MATLAB, the script that stands in for the function.")
    output: Identifier = Field("qevalstates", description="The variable in which the script leaves the path.")
    aliases: tuple[Identifier, ...] = Field(("reward",), description="Other names for the script's matrix.")
    data_files: Words = Field(("qeval.mat", "task1.mat"), description="Files that hold it during a run.")
    attempts: int = Field(3, ge=1, le=10, description="Seeds on each matrix, of which the best counts.")
    cpu_seconds: float = Field(60, gt=0, le=3600)

    @property
    def target(self) -> Target:
        return Target(self.function, (self.argument,), Script(self.script, self.output, self.aliases, self.data_files))

    def validate_worlds(self, worlds: list[WorldDeclaration]) -> None:
        if len(worlds) != 1 or not isinstance(worlds[0], RewardMatrices):
            raise FieldError("A path run needs one world, of the kind reward_matrices.", "world")

    def request(self, instance: Instance, attempt: int, timing: int = 0) -> Request:
        arguments = {self.argument: instance.matrix}
        return Request(instance, arguments, attempt, timing=timing, record_drawings=not instance.hidden)
