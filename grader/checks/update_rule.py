"""The table that a learner returns is exactly what the required rule makes of its own trace."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from grader.checks.learners.exhibits import optimum_exhibit
from grader.checks.learners.probes import probed
from grader.checks.learners.rule_diagnosis import diagnose
from grader.checks.learners.rule_wording import BUGS, RULE_NAMES, TARGETS
from grader.checks.learners.training import Training
from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import UnusableError, Verdict, failed, hidden_then_practice, passed
from grader.report.pictures import Exhibit
from grader.runs.case import Case
from grader.runs.learner import LearnerRun, Strategy
from grader.runs.truth import Truth
from reference.replay import final_table, right_forms


class UpdateRuleCheck(RunCheck):
    run_kinds: ClassVar = (LearnerRun,)

    kind: Literal["update_rule"]

    def judge(self, case: Case) -> Verdict:
        run = case.truth.run(self.run, LearnerRun)
        for strategy in run.strategies:
            verdict = hidden_then_practice(case, lambda hidden: self._on_probe(case, strategy, hidden))  # noqa: B023
            if verdict.status != "passed":
                break
        return verdict

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        gamma = truth.run(self.run, LearnerRun).gamma
        return (optimum_exhibit(instance, gamma) for instance in truth.instances(self.run, hidden=False))

    def _on_probe(self, case: Case, strategy: Strategy, hidden: bool) -> Verdict:
        run = case.truth.run(self.run, LearnerRun)
        diagnosis = diagnose(case, self.run, strategy, hidden)
        if diagnosis.right:
            return passed(f"Every update of {run.function}() is {RULE_NAMES[run.rule]}'s.")
        unnamed = (
            f"returns a table that {RULE_NAMES[run.rule]} does not give for the steps that it took",
            "Compare the first wrong value of the practice probe with your update. The target is {target}.",
        )
        what, hint = BUGS[diagnosis.bug] if diagnosis.bug else unnamed
        training = probed(case, self.run, "learning", strategy, hidden)
        episodes = training.task.episodes, training.trace.n_episodes
        if episodes[0] != episodes[1] or diagnosis.bug == "leaves-episodes":
            expected = f"{episodes[0]} episodes, each to its end"
            found = f"{episodes[1]} episodes, of which {training.trace.terminated.sum()} reached their end"
        else:
            with suppress(UnusableError):  # where a cell is written once, its wrong value is easier to follow
                once = probed(case, self.run, "write-once", strategy, hidden)
                training = training if once.right_history else once
            expected, found = _first_mismatch(case, training)
        when = "With a temperature, " * (strategy == "softmax")
        verdict = failed(f"{when}{run.function}() {what}.", hint.format(target=TARGETS[run.rule]), diagnosis.bug)
        return replace(verdict, expected=expected, found=found, cause=f"{run.function}: rule")


def _first_mismatch(case: Case, training: Training) -> tuple[str, str]:
    """What was expected and what was found, at the earliest step whose cell came out wrong."""
    task, trace = training.task, training.trace
    right = final_table(training.episodes, task.initial_q, next(right_forms(training.run.rule)).low, task.rates)
    wrong = training.mismatches(right)
    base = case.first_index
    steps = np.flatnonzero(wrong[trace.states, trace.actions])
    if not steps.size:
        state, action = np.argwhere(wrong)[0]
        cell = f"Q[{state + base}, {action + base}]"
        return (
            f"{cell} stays {right[state, action]:.4f}: it was never tried",
            f"{training.q[state, action]:.4f}",
        )
    index = int(steps[0])
    step = [step for episode in training.episodes for step in episode][index]
    cell = f"Q[{step.state + base}, {step.action + base}]"
    row = ", ".join(f"{value:.2f}" for value in task.initial_q[step.next_state])
    then = (
        "and ended the episode"
        if step.next_action is None
        else f"and led to state {step.next_state + base} (initial Q: {row}), where you took {step.next_action + base}"
    )
    alpha = "averaging" if task.rates.averages else f"alpha {task.rates.alpha:g}"
    expected = (
        f"{cell} goes from {task.initial_q[step.state, step.action]:.4f} to {right[step.state, step.action]:.4f}. "
        f"With {alpha} and gamma {task.rates.gamma:g}, step {index + 1} took action "
        f"{step.action + base} in state {step.state + base}, paid {step.reward:.4f} {then}"
    )
    return expected, f"{cell} is {training.q[step.state, step.action]:.4f}"
