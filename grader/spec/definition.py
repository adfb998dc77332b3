"""What spec.yaml holds, and the rules that tie its parts together."""

import math
import re
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.json_schema import GenerateJsonSchema

from grader.checks import AnyCheck
from grader.checks.support.base import Check, RunCheck
from grader.declaration import Declaration, FieldError, Name, Words, likely_meant, listed, within
from grader.runs import AnyRun
from grader.runtimes.base import Language
from grader.worlds import AnyWorld

Languages = Annotated[tuple[Language, ...], BeforeValidator(listed, json_schema_input_type=Language | list[Language])]

_ALWAYS_ALLOWED = ("numpy", "gymnasium")  # students are handed arrays and an env
_IMPORTED_AS = {"pytorch": "torch", "scikit-learn": "sklearn", "pillow": "PIL", "opencv-python": "cv2"}


def _importable(packages: tuple[str, ...]) -> tuple[str, ...]:
    for index, name in enumerate(packages):
        if name.lower() in _IMPORTED_AS or not name.isidentifier():
            meant = _IMPORTED_AS.get(name.lower()) or re.split(r"\W", name)[0] or "scipy"
            raise FieldError(f"Give the name that follows `import`, with no dot or version, such as {meant}.", index)
    return tuple(dict.fromkeys((*_ALWAYS_ALLOWED, *packages)))


class Definition(Declaration):
    name: Name = Field(description="The assignment takes this name.")
    title: Annotated[str, Field(min_length=1, max_length=200)]
    points: float = Field(100, gt=0, description="The checks' points must add up to this.")
    languages: Languages = Field(("python",), min_length=1)
    packages: Annotated[Words, Field(max_length=100), AfterValidator(_importable)] | None = Field(
        None,
        description="What Python code may import beside the standard library, NumPy and Gymnasium. "
        "Else, all that is installed.",
    )
    error_budget: float = Field(
        1e-5, gt=0, le=0.01, description="The chance that luck costs a correct submission any points."
    )
    worlds: Annotated[dict[Name, AnyWorld], Field(max_length=20)] = {}
    runs: Annotated[dict[Name, AnyRun], Field(max_length=20)] = {}
    checks: Annotated[tuple[AnyCheck, ...], Field(min_length=1, max_length=100)]

    @property
    def error_of_a_check(self) -> float:
        return self.error_budget / max(sum(check.statistical for check in self.checks), 1)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_the_only_choice(cls, data: Any) -> Any:
        """With one world or one run, nothing has to name it."""
        if not isinstance(data, dict):
            return data
        worlds, runs = data.get("worlds"), data.get("runs")
        if isinstance(worlds, dict) and len(worlds) == 1 and isinstance(runs, dict):
            world = next(iter(worlds))
            runs = {name: {"world": world, **run} if isinstance(run, dict) else run for name, run in runs.items()}
            return data | {"runs": runs}
        return data

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        for name in self.runs:
            with within("runs", name):
                self._validate_run(name)
        checks = tuple(map(self._with_the_only_run, self.checks))
        vars(self)["checks"] = checks  # the model is frozen, and not yet in anyone's hands
        for index, check in enumerate(checks):
            with within("checks", index):
                self._validate_check(check, [earlier.id for earlier in checks[:index]])
        total = sum(check.points for check in checks)
        if not math.isclose(total, self.points):
            raise FieldError(
                f"The checks' points add up to {total:g}, and not to {self.points:g}. "
                f"Change a check's points, or set `points: {total:g}` at the top.",
                "points" if "points" in self.model_fields_set else "checks",
            )
        return self

    def _with_the_only_run(self, check: Check) -> Check:
        if isinstance(check, RunCheck) and check.needs_a_run and not check.run and len(self.runs) == 1:
            return check.model_copy(update={"run": next(iter(self.runs))})
        return check

    def _validate_run(self, name: str) -> None:
        run = self.runs[name]
        for world in run.world:
            _require_known(world, self.worlds, "a world of this spec", "world")
        run.validate_worlds([self.worlds[world] for world in run.world])
        if others := set(self.languages) - set(run.written_in()):
            raise FieldError(f"This {run.kind} run cannot be written in {others.pop()}. Remove that from `languages`.")

    def _validate_check(self, check: Check, earlier: list[str]) -> None:
        if check.id in earlier:
            raise FieldError(f"Two checks have the id {check.id}. Rename one.", "id")
        for needed in check.needs:
            _require_known(needed, earlier, "a check that comes before this one", "needs")
        for withdrawn in check.withdrawn():
            _require_known(withdrawn, [other.id for other in self.checks], "a check of this spec", "withdraws")
        check.validate_within(self.runs, self.worlds)


def _require_known(word: str, known: Iterable[str], what: str, field: str) -> None:
    if word not in known:
        raise FieldError(f"{word} is not {what}. {likely_meant(word, known)}", field)


def json_schema() -> dict[str, Any]:
    """Of the file as it is written, in which a run may leave out the only world."""
    schema = Definition.model_json_schema()
    for part in schema["$defs"].values():
        if "world" in part.get("required", ()):
            part["required"].remove("world")
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema, "title": "A Bellmark spec"}
