"""A learner's actions follow epsilon-greedy or softmax, on a frozen table and on its own changing one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from grader.checks.learners.choices import choices_in, choices_on_initial_table
from grader.checks.learners.exploration_diagnosis import BUGS, fits, name_bug, rule_in_words
from grader.checks.learners.probes import Kind, probed
from grader.checks.learners.readings import reading_of
from grader.checks.learners.rule_diagnosis import diagnose, explain
from grader.checks.learners.training import Training
from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import UnusableError, Verdict, failed, hidden_then_practice, passed
from grader.declaration import FieldError
from grader.runs.base import RunDeclaration
from grader.runs.case import Case
from grader.runs.learner import LearnerRun, Strategy
from grader.worlds.base import WorldDeclaration
from reference.choices import Choices, against_each, evidence_against, pooled, right_behaviours
from reference.statistics import rejects

_LEAST_CHOICES = 200
_FROZEN: tuple[Kind, ...] = ("frozen", "frozen, large")


class ExplorationCheck(RunCheck):
    run_kinds: ClassVar = (LearnerRun,)
    statistical: ClassVar = True

    kind: Literal["exploration"]
    strategy: Strategy = "epsilon_greedy"

    def validate_within(self, runs: Mapping[str, RunDeclaration], worlds: Mapping[str, WorldDeclaration]) -> None:
        super().validate_within(runs, worlds)
        run = runs[self.run]
        if isinstance(run, LearnerRun) and self.strategy not in run.strategies:
            raise FieldError(f"To check softmax, give the run {self.run} `softmax: argument`.", "strategy")

    def judge(self, case: Case) -> Verdict:
        verdict = hidden_then_practice(case, lambda hidden: self._on_fresh_seeds(case, hidden))
        return replace(verdict, cause=verdict.cause or (verdict.bug and f"{self.run}: {verdict.bug}"))

    def _on_fresh_seeds(self, case: Case, hidden: bool) -> Verdict:
        """Each round keeps to the error budget by itself, since code with a seed of its own repeats its luck."""
        verdict = _Round(case, self, hidden, 0).verdict()
        if verdict.status == "passed" or verdict.cause:
            return verdict
        again = _Round(case, self, hidden, 1).verdict()
        return verdict if again.status != "passed" and verdict.bug else again


class _Round:
    """One set of probes."""

    def __init__(self, case: Case, check: ExplorationCheck, hidden: bool, attempt: int) -> None:
        self._case, self._check, self._hidden, self._attempt = case, check, hidden, attempt
        self._function = case.truth.runs[check.run].function
        self._diagnosis = diagnose(case, check.run, check.strategy, hidden)
        self._is_softmax = self._train("learning").task.rates.temperature is not None
        self._strategy = "softmax" if self._is_softmax else "epsilon-greedy"
        self._right = right_behaviours(self._is_softmax)

    def verdict(self) -> Verdict:
        try:
            if self._accepts(*_FROZEN, "learning"):
                return passed(f"The actions of {self._function}() follow {self._strategy}.")
        except UnusableError:
            if self._overflows(self._choices("frozen")):
                return self._failure("softmax-overflow", [])
            raise
        small, large = map(self._choices, _FROZEN)
        samples = small + large + self._choices("learning")
        if bug := samples and self._name(small, large):
            return self._failure(bug, samples)
        # With a wrong update the table cannot be followed, or the same slip spoils the actions too.
        return replace(self._failure(None, samples), cause=None if self._diagnosis.right else f"{self._function}: rule")

    def _accepts(self, *kinds: Kind) -> bool:
        evidence = [against for kind in kinds for against in self._evidence(kind)]
        return bool(evidence) and not rejects(pooled(evidence), self._case.error)

    def _evidence(self, kind: Kind) -> list[list[float]]:
        """The usual case, of a learner that follows its rule, needs no more than the stored figures."""
        if reading := reading_of(self._case, self._train(kind), frozen=kind != "learning"):
            return [reading.against] if reading.n_choices >= _LEAST_CHOICES else []
        return [against_each(self._right, choices) for choices in self._choices(kind)]

    def _train(self, kind: Kind) -> Training:
        return probed(self._case, self._check.run, kind, self._check.strategy, self._hidden, self._attempt)

    def _choices(self, kind: Kind) -> list[Choices]:
        """Empty where the learner's table cannot be followed."""
        training = self._train(kind)
        if kind != "learning" and not training.mismatches(training.task.initial_q).any():
            choices = choices_on_initial_table(training)
        elif history := explain(training, self._diagnosis):
            choices = choices_in(training, history)
        else:
            return []
        return [choices] if len(choices) >= _LEAST_CHOICES else []

    def _overflows(self, small: list[Choices]) -> bool:
        """The same probe goes well once its values are small."""
        if not (self._is_softmax and small and fits(self._right, small)):
            return False
        scaled_down = self._choices("frozen, large scaled down")
        return bool(scaled_down) and fits(self._right, scaled_down)

    def _name(self, small: list[Choices], large: list[Choices]) -> str | None:
        if small and large and self._accepts(*_FROZEN):
            stale = choices_on_initial_table(self._train("learning"))
            return "acts-on-initial-table" if fits(self._right, [stale]) else None
        if large and not self._accepts("frozen, large") and self._overflows(small):
            return "softmax-overflow"
        bug = name_bug(small + large)
        # A learner that reads the row of another state looks as if it acted at random.
        may_misread_state = not self._diagnosis.right and self._diagnosis.bug in (None, "state-not-advanced")
        return None if may_misread_state and bug == "always-random" else bug

    def _failure(self, bug: str | None, samples: list[Choices]) -> Verdict:
        what, hint = BUGS[bug] if bug else (f"does not choose its actions by {self._strategy}", "{rule}")
        verdict = failed(f"{self._function}() {what}.", hint.format(rule=rule_in_words(self._is_softmax)), bug)
        if not samples or bug == "softmax-overflow":
            return verdict
        worst = max(samples, key=lambda choices: evidence_against(self._right, [choices]))
        setting = f"temperature {worst.temperature:g}" if self._is_softmax else f"epsilon {worst.epsilon:g}"
        shares = " or ".join(_shares(worst, behaviour(worst)) for behaviour in self._right)
        taken = np.eye(worst.rows.shape[1])[worst.actions]
        halves = [worst.explored[(worst.progress >= 0.5) == late] for late in (False, True)]
        return replace(
            verdict,
            expected=f"at {setting}, from the best action to the worst: {shares}",
            found=f"in {len(worst):,} steps: {_shares(worst, taken)}. Not the best: "
            + ", then ".join(f"{half.sum():,} of {len(half):,}" for half in halves),
        )


def _shares(choices: Choices, chances: np.ndarray) -> str:
    ranks = range(choices.rows.shape[1])
    return "/".join(f"{100 * (chances * (choices.ranks == rank)).sum() / len(choices):.0f}" for rank in ranks) + "%"
