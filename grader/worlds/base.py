"""An instance, and what a world may draw on to make one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Protocol, Self, TypeVar

import numpy as np
from pydantic import Field

from grader.declaration import Declaration, FieldError
from grader.evidence import Evidence
from grader.fingerprint import fingerprint
from reference.mdp import Flags, Floats, World
from reference.solvers import Solution, policy_iteration
from reference.transforms import permuted, reachable

T = TypeVar("T")

MAX_STATES = 40_000
MAX_ACTIONS = 100

MaxSteps = Annotated[
    Annotated[int, Field(ge=1, le=1_000_000)] | None, Field(description="An episode is cut off after this many steps.")
]


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    world: World
    hidden: bool
    generated: bool = False  # one of a random family, and not a world that the handout describes
    matrix: Floats | None = None  # of rewards, as a path run hands it to the student
    extras: Mapping[str, Floats] = field(default_factory=dict)  # the further arrays that a generator gave
    _solutions: dict[float, Solution] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.world)

    def solution(self, gamma: float) -> Solution:
        if gamma not in self._solutions:
            self._solutions[gamma] = policy_iteration(self.world.mdp, gamma)
        return self._solutions[gamma]

    def renumbered(self, name: str, rng: np.random.Generator, *, hidden: bool = True) -> Self:
        """A copy with other numbers for its states and actions, on which a stored answer is wrong."""
        return replace(self, name=name, world=permuted(self.world, rng), hidden=hidden)


class Sources(Protocol):
    files: Mapping[str, bytes]  # the spec's own

    def rng(self, hidden: bool, *labels: str | int) -> np.random.Generator:
        """The same labels give the same numbers. Hidden ones derive from the assignment's secret."""

    def read_mat(self, content: bytes) -> Mapping[str, Floats]:
        """The matrices of a MATLAB file, read in the sandbox. Raises ValueError."""

    def read(self, reader: str, content: bytes, **options: Any) -> Evidence:
        """What a guest module makes of a file, in the sandbox."""

    def run_spec_code(self, module: str, **request: Any) -> Evidence:
        """What the instructor's own Python gives, in the sandbox. Raises SpecCodeError."""

    def remember(self, kind: type[T], inputs: Any, compute: Callable[[], T]) -> T:
        """A costly result of the reference's, computed once for these inputs and then stored."""


class WorldDeclaration(Declaration, ABC):
    @abstractmethod
    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        """There is at least one public instance, and there may be no hidden one. Raises FieldError."""

    def named_files(self) -> Mapping[str, tuple[str, ...]]:
        """The spec's files that this world reads, by the field that names them."""
        return {}


class Family(WorldDeclaration):
    """Random worlds, of which each assignment draws its own."""

    count: int = Field(3, ge=1, le=50, description="Hidden worlds. One more is public, for practice.")
    max_steps: MaxSteps = None

    @abstractmethod
    def member(self, name: str, hidden: bool, sources: Sources) -> Instance:
        """Raises FieldError."""

    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        names = [f"hidden {name} {n}" for n in range(1, self.count + 1)] if hidden else [f"practice {name}"]
        return [self.member(label, hidden, sources) for label in names]


class FixedWorld(WorldDeclaration):
    """One world that the handout describes."""

    max_steps: MaxSteps = None
    renumbered: int = Field(0, ge=0, le=20, description="Hidden copies with states and actions renumbered.")

    @abstractmethod
    def public(self, sources: Sources) -> World:
        """Raises FieldError."""

    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        if hidden and not self.renumbered:
            return []
        public = Instance(name, self.public(sources), hidden=False)
        if not hidden:
            return [public]
        numbers = range(1, self.renumbered + 1)
        return [public.renumbered(f"{name}, renumbered {n}", sources.rng(True, name, n)) for n in numbers]


def require_reachable(world: World, goals: Flags, fix: str, *place: str) -> None:
    if goals.any() and not (reachable(world.mdp) & goals).any():
        raise FieldError(f"No goal can be reached from the start. {fix}", *place)
