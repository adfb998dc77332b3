"""An instance, and what a world may draw on to make one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from grader.declaration import Declaration
from grader.fingerprint import fingerprint
from reference.mdp import Floats, World
from reference.solvers import Solution, policy_iteration
from reference.transforms import permuted

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    world: World
    hidden: bool
    generated: bool = False  # one of a random family, and not a world that the handout describes
    matrix: Floats | None = None  # of rewards, as a path run hands it to the student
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

    def remember(self, kind: type[T], inputs: Any, compute: Callable[[], T]) -> T:
        """A costly result of the reference's, computed once for these inputs and then stored."""


class WorldDeclaration(Declaration, ABC):
    @abstractmethod
    def instances(self, name: str, hidden: bool, sources: Sources) -> list[Instance]:
        """There is at least one public instance, and there may be no hidden one. Raises FieldError."""

    def named_files(self) -> tuple[str, ...]:
        """The spec's files that this world reads."""
        return ()
