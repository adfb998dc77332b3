"""A seeded family of worlds that the instructor's own Python makes, in the sandbox."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, JsonValue

from grader.declaration import FieldError, Identifier, in_words
from grader.errors import SpecCodeError
from grader.evidence import Evidence
from grader.worlds.base import Family, Instance, Sources
from grader.worlds.grid import GridWorld
from grader.worlds.models import model_world
from reference.mdp import World

_EXTRA = "extras."


class CustomWorlds(Family):
    kind: Literal["custom"]
    file: str = Field("generator.py", description="The Python file in the spec's folder.")
    function: Identifier = Field("generate", description="Takes `rng` and the options, and returns a dict.")
    options: dict[Identifier, JsonValue] = {}

    def named_files(self) -> Mapping[str, tuple[str, ...]]:
        return {"file": (self.file,)}

    def member(self, name: str, hidden: bool, sources: Sources) -> Instance:
        seed = int(sources.rng(hidden, name).integers(2**63))
        try:
            evidence = sources.run_spec_code(
                "generate", file=self.file, function=self.function, seed=seed, options=self.options
            )
            world = self._world(evidence)
        except SpecCodeError as error:
            raise FieldError(str(error), "file") from None
        except (ValueError, TypeError) as error:
            raise FieldError(f"{self.function}() gave no usable world for {name}. {in_words(error)}", "file") from None
        extras = {key.removeprefix(_EXTRA): array for key, array in evidence.arrays.items() if key.startswith(_EXTRA)}
        return Instance(name, world, hidden, generated=True, extras=extras)

    def _world(self, evidence: Evidence) -> World:
        if "grid" in evidence.notes:
            return GridWorld(**{"kind": "grid", "max_steps": self.max_steps} | evidence.notes["grid"]).world()
        return model_world(evidence.arrays, 0, self.max_steps)
