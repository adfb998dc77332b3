"""How much CPU time a path run takes, in multiples of a baseline that is measured beside it."""

from dataclasses import replace
from statistics import median
from typing import ClassVar, Literal

from pydantic import Field

from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import UnusableError, Verdict, failed, passed, review
from grader.checks.walks.reading import Walk, walk_on
from grader.declaration import Declaration, Probability
from grader.runs.case import Case
from grader.runs.path import PathRun
from grader.worlds.base import Instance

_NEAR_AN_EDGE = 1.6  # a factor: about what a busy neighbour on the same core can do to CPU time


class Band(Declaration):
    up_to: float = Field(gt=0, description="In baselines, each about 0.1 s of plain Q-learning.")
    credit: Probability


class RuntimeCheck(RunCheck):
    run_kinds: ClassVar = (PathRun,)

    kind: Literal["runtime"]
    bands: tuple[Band, ...] = Field((Band(up_to=60, credit=1), Band(up_to=240, credit=0.6)), min_length=1)
    slower: Probability = Field(0.2, description="The credit past the last band.")

    def judge(self, case: Case) -> Verdict:
        walks = {instance: walk_on(case, self.run, instance) for instance in case.counted(self.run)}
        timed = {instance: walk for instance, walk in walks.items() if walk.states}
        if not timed:
            next(iter(walks.values())).valid_states()
        cost = self._cost(case, timed, timing=0)
        if any(1 / _NEAR_AN_EDGE < cost / band.up_to < _NEAR_AN_EDGE for band in self.bands):
            cost = median([cost, self._cost(case, timed, timing=1), self._cost(case, timed, timing=2)])
        bands = sorted(self.bands, key=lambda band: band.up_to)
        band = next((band for band in bands if cost <= band.up_to), None)
        credit = band.credit if band else self.slower
        speed = f"at most {band.up_to:g}" if band else f"more than {bands[-1].up_to:g}"
        message = f"A matrix takes {speed} times the baseline's CPU time."
        if case.runtime.emulated:
            verdict = review(f"{message} That is on Octave and not MATLAB, so a TA will confirm it.", credit=credit)
        elif credit < 1:
            hint = "Stop training once Q has settled, train once, and keep slow calls out of the inner loop."
            verdict = replace(failed(message, hint), credit=credit)
        else:
            verdict = passed(message)
        verdict = replace(verdict, expected=f"at most {bands[0].up_to:g} baselines", found=f"{cost:.3g} baselines")
        return verdict.about("CPU time", hidden=any(instance.hidden for instance in timed))

    def _cost(self, case: Case, walks: dict[Instance, Walk], timing: int) -> float:
        run = case.truth.run(self.run, PathRun)
        runs = [case.evidence(self.run, run.request(i, walk.attempt, timing)) for i, walk in walks.items()]
        costs = [evidence.cpu_seconds / evidence.baseline_seconds for evidence in runs if evidence.baseline_seconds]
        if not costs:
            raise UnusableError(review("The program gave no result when it was timed again, so a TA will decide."))
        return sum(costs) / len(costs)
