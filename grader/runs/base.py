"""What every kind of run declares, and the request for one run's evidence."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import Field

from grader.declaration import Declaration, Identifier, Words
from grader.runtimes.base import Language, Target
from grader.sandbox.program import MEGABYTE, Limits
from grader.worlds.base import Instance, WorldDeclaration

_MATLAB_ALLOWANCE = 5  # Octave is that much slower than MATLAB, or more
_WAITING_SECONDS = 20


@dataclass(frozen=True, eq=False)
class Request:
    """One call of a student's function. Its seed follows from the instance's name and the attempt."""

    instance: Instance
    arguments: Mapping[str, Any]
    attempt: int = 0  # another attempt has fresh seeds
    step_budget: int | None = None  # with one, the instance is served as `env`
    timing: int | None = None  # with a number, a baseline is measured too; another number measures again
    record_drawings: bool = False
    driver: str = "plain"
    driver_options: Mapping[str, Any] = field(default_factory=dict)


class RunDeclaration(Declaration, ABC):
    languages: ClassVar[tuple[Language, ...]] = ("python", "matlab")

    function: Identifier
    world: Words = Field(min_length=1, description="The name of a world, or several.")
    optional: bool = Field(False, description="`files` does not ask for this function.")
    cpu_seconds: float = Field(30, gt=0, le=3600, description="For one call. M-files get five times as much.")
    memory_mb: int = Field(1024, ge=256, le=16384)

    @property
    @abstractmethod
    def target(self) -> Target: ...

    def written_in(self) -> tuple[Language, ...]:
        """The languages that this run, as it is declared, can call."""
        return self.languages

    def validate_worlds(self, worlds: list[WorldDeclaration]) -> None:
        """Raises FieldError if this kind of run cannot use them."""

    def validate_instance(self, instance: Instance) -> None:
        """Raises FieldError if this run makes no sense on it."""

    def limits(self, language: Language) -> Limits:
        cpu_seconds = self.cpu_seconds * (_MATLAB_ALLOWANCE if language == "matlab" else 1)
        wall_seconds = cpu_seconds + min(cpu_seconds, _WAITING_SECONDS)
        return Limits(cpu_seconds, wall_seconds, self.memory_mb * MEGABYTE)
