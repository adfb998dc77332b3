"""A path run leaves its states in the form that the handout asks for."""

import re
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import Verdict, over_instances, passed
from grader.checks.walks.reading import Walk, best_path, shown, walk_on
from grader.evidence import Ending
from grader.report.pictures import Sketch
from grader.runs.case import Case
from grader.runs.path import PathRun
from grader.worlds.base import Instance
from reference.hidden_rewards import path_return

_NUMBER = re.compile(r"-?\d{1,9}(?:,\d{3}){0,2}(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?")
_GAMMAS = np.arange(50, 101) / 100


class OutputCheck(RunCheck):
    run_kinds: ClassVar = (PathRun,)

    kind: Literal["output"]

    def judge(self, case: Case) -> Verdict:
        verdict = over_instances(case, self.run, lambda instance: self._on(case, instance), always_practise=True)
        practice = case.truth.instances(self.run, hidden=False)[0]
        walk = walk_on(case, self.run, practice)
        if verdict.status == "passed" and walk.states and not walk.path_fault:
            return replace(verdict, message=f"{verdict.message} On {practice.name}, {_presentation(practice, walk)}")
        if walk.output_fault and walk.output_fault.bug == verdict.bug == "crash":
            error = walk.evidence.error.partition("\n")[0][:200]
            return replace(verdict, message=f"{verdict.message} On {practice.name}: {error}")
        return verdict

    def _on(self, case: Case, instance: Instance) -> Verdict:
        walk = walk_on(case, self.run, instance)
        if walk.output_fault:
            return walk.output_fault
        verdict = replace(passed("The result is a vector of states."), found=shown(walk.states))
        if walk.path_fault is None:
            gamma = best_path(case.truth, self.run, instance)[0]
            discounted = path_return(instance.world, walk.states, gamma)
            totals = f"; its true totals are {walk.total:,.0f} summed and {discounted:,.2f} at gamma {gamma:g}"
            verdict = replace(verdict, found=verdict.found + totals)
        if walk.evidence.ending is not Ending.RETURNED:
            later = f". Later code stopped, which costs nothing: {walk.evidence.error}"
            return replace(verdict, found=verdict.found + later)
        return verdict


def _presentation(instance: Instance, walk: Walk) -> str:
    drew = "drew a figure" if walk.evidence.drawings else "drew no figure"
    total = "showed the total reward" if _shows_total(instance, walk) else "showed no total that fits its path"
    return f"the program {drew} and {total}."


def _shows_total(instance: Instance, walk: Walk) -> bool:
    """Summed or discounted, from the first reward or the second, in its output or on a figure."""
    texts = [walk.evidence.output]
    for drawing in walk.evidence.drawings:
        texts.append(drawing.title)
        if isinstance(drawing, Sketch):
            texts += [drawing.x_label, drawing.y_label, *(stroke.text for stroke in drawing.strokes)]
    numbers = np.array([float(number.replace(",", "")) for number in _NUMBER.findall(" ".join(texts))])
    totals = np.array([path_return(instance.world, walk.states, gamma) for gamma in _GAMMAS])
    totals = np.concatenate([totals, totals * _GAMMAS])
    # A whole number that could be a state is no sign of a total.
    numbers = numbers[(numbers != numbers.round()) | (numbers > instance.world.mdp.n_states)]
    margins = np.where(numbers == numbers.round(), 0.5, 0.051)
    return bool((np.abs(numbers[:, None] - totals) <= margins[:, None]).any())
