"""The instructor's own function judges a run, or files that were handed in. Its verdict is stored as evidence."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from grader.checks.learners.training import train
from grader.checks.support.base import RunCheck
from grader.checks.support.endings import ending_verdict, returned_array
from grader.checks.support.finding_files import required_file
from grader.checks.support.pictures import grid_picture
from grader.checks.support.plans import plan_on
from grader.checks.support.verdict import UnusableError, Verdict, failed, over_instances, passed, review
from grader.checks.walks.reading import walk_on
from grader.declaration import Identifier, Probability, Words
from grader.errors import SpecCodeError
from grader.evidence import Ending
from grader.report.pictures import Exhibit
from grader.runs.base import RunDeclaration
from grader.runs.case import Case
from grader.runs.custom import CustomRun
from grader.runs.learner import LearnerRun
from grader.runs.path import PathRun
from grader.runs.planner import PlannerRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance, WorldDeclaration
from reference.mdp import Floats
from reference.trace import Trace

_LONGEST_DETAIL = 1000

Offered = dict[str, Any]  # what the function may take, by the name of its parameter


class _Judgement(BaseModel):
    credit: Probability | None  # None asks for a TA
    detail: str


class CustomCheck(RunCheck):
    run_kinds: ClassVar = (CustomRun, LearnerRun, PlannerRun, PathRun)

    kind: Literal["custom"]
    file: str = Field("checks.py", description="The Python file in the spec's folder.")
    function: Identifier = Field("judge", description="Returns True, False, a share of the points, or 'review'.")
    reads: Words = Field((), description="Files that students hand in, which the function takes as `files`.")
    message: str = Field("The result is not right.", description="What a student who fails is told.")
    hint: str = "Compare it with what the handout asks for."

    @property
    def needs_a_run(self) -> bool:
        return not self.reads

    def validate_within(self, runs: Mapping[str, RunDeclaration], worlds: Mapping[str, WorldDeclaration]) -> None:
        if self.run or self.needs_a_run:
            super().validate_within(runs, worlds)

    def named_files(self) -> tuple[str, ...]:
        return (self.file,)

    def judge(self, case: Case) -> Verdict:
        files = {"files": {name: required_file(case.submission, name) for name in self.reads}} if self.reads else {}
        if not self.run:
            return self._ask(case, files, {}).about(", ".join(self.reads))
        return over_instances(case, self.run, lambda instance: self._on(case, instance, files))

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        """The worlds themselves: only the instructor's code knows what is right on them."""
        for hidden in (False, True) if self.run else ():
            for instance in truth.instances(self.run, hidden=hidden):
                mdp = instance.world.mdp
                yield Exhibit(
                    title=f"The world {instance.name}",
                    hidden=hidden,
                    facts=(("States and actions", f"{mdp.n_states} and {mdp.n_actions}"),),
                    pictures=grid_picture(instance.world, "Where episodes start", heat=mdp.start, heat_label="chance"),
                )

    def _on(self, case: Case, instance: Instance, files: Offered) -> Verdict:
        offered, trace = _gathered(case, self.run, instance)
        world, mdp = instance.world, instance.world.mdp
        tables = {field.name: getattr(mdp, field.name) for field in fields(mdp)} | {"R": mdp.expected_rewards}
        sizes = {"n_states": mdp.n_states, "n_actions": mdp.n_actions, "max_steps": world.max_steps}
        records: dict[str, Any] = {"world": {**instance.extras, **tables, **sizes}}
        if trace is not None:
            records["trace"] = {field.name: getattr(trace, field.name) for field in fields(trace)}
        if isinstance(gamma := offered.get("gamma"), int | float) and 0 <= gamma <= 1:
            records |= _optimum(instance, gamma)
        return self._ask(case, offered | files, records)

    def _ask(self, case: Case, offered: Offered, records: Mapping[str, Any]) -> Verdict:
        """Raises SpecCodeError, which is the grader's fault and no score."""
        evidence = case.truth.run_spec_code(
            "judge", file=self.file, function=self.function, offered=offered, records=records
        )
        try:
            judgement = _Judgement.model_validate(evidence.notes)
        except ValidationError:
            raise SpecCodeError(f"{self.function}() of the spec's {self.file} gave no verdict.") from None
        if judgement.credit is None:
            verdict = review("A TA will decide this.")
        elif judgement.credit == 1:
            verdict = passed("The result is right.")
        else:
            verdict = replace(failed(self.message, self.hint), credit=judgement.credit)
        # The function's own text may tell of a hidden instance, so it is detail and never the message.
        return replace(verdict, found=judgement.detail[:_LONGEST_DETAIL])


def _optimum(instance: Instance, gamma: float) -> dict[str, Any]:
    try:
        return {"optimum": vars(instance.solution(gamma))}
    except ArithmeticError:
        return {}  # a custom run need not have one


def _gathered(case: Case, run_name: str, instance: Instance) -> tuple[Offered, Trace | None]:
    """What the student's function was given and gave, in the right shape. Else UnusableError, before any judging."""
    run = case.truth.runs[run_name]
    if isinstance(run, LearnerRun):
        training = train(case, run_name, run.task_on(instance))
        return {**run.request(training.task).arguments, "result": training.q}, training.trace
    if isinstance(run, PlannerRun):
        return {**run.request(instance).arguments, "result": plan_on(case, run_name, run, instance)}, None
    if isinstance(run, PathRun):
        states = walk_on(case, run_name, instance).valid_states()
        return {run.argument: instance.matrix, "result": np.array(states)}, None
    assert isinstance(run, CustomRun)
    request = run.request(instance)
    evidence = case.evidence(run_name, request)
    if evidence.ending is not Ending.RETURNED:
        raise UnusableError(ending_verdict(case, run_name, evidence))
    results = {}
    for name, shape in run.shapes_on(instance).items():
        array = evidence.arrays.get("result" if len(run.returns) == 1 else name)
        arrays = {} if array is None else {"result": array.reshape(()) if not shape and array.size == 1 else array}
        what = f"{name}, " + (f"of the shape ({', '.join(map(str, run.returns[name]))})" if shape else "a number")
        checked = returned_array(case, run_name, replace(evidence, arrays=arrays), _filled_in(shape, array), what)
        results[name] = checked if shape else float(checked)
    return {**request.arguments, **results}, evidence.trace


def _filled_in(shape: tuple[int | None, ...], array: Floats | None) -> tuple[int, ...]:
    """With the array's own length wherever any will do."""
    own = (0,) * len(shape)
    if array is not None and (len(shape) == 1 or array.ndim == len(shape)):
        own = (array.size,) if len(shape) == 1 else array.shape
    return tuple(given if wanted is None else wanted for wanted, given in zip(shape, own, strict=True))
