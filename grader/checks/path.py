"""The states form a walk of legal moves from the start to the goal."""

from dataclasses import replace
from typing import ClassVar, Literal

from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import Verdict, over_instances, passed
from grader.checks.walks.reading import paths_side_by_side, walk_on
from grader.checks.walks.shortcuts import shortcut
from grader.runs.case import Case
from grader.runs.path import PathRun
from grader.worlds.base import Instance


class PathCheck(RunCheck):
    run_kinds: ClassVar = (PathRun,)

    kind: Literal["path"]

    def judge(self, case: Case) -> Verdict:
        return over_instances(case, self.run, lambda instance: self._on(case, instance), always_practise=True)

    def _on(self, case: Case, instance: Instance) -> Verdict:
        walk = walk_on(case, self.run, instance)
        if fault := walk.path_fault:
            if named := shortcut(case, self.run):
                fault = replace(fault, message=f"{fault.message} {named.message}", hint=named.hint, bug=named.bug)
            return replace(fault, pictures=paths_side_by_side(case, self.run, instance, walk))
        walk.valid_states()
        return passed("The path leads from the start to the goal by legal moves.")
