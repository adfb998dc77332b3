"""How good a path or a policy is, by its exact value."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field

from grader.checks.learners.exhibits import optimum_exhibit
from grader.checks.learners.feasibility import require_trainable
from grader.checks.learners.outcomes import outcome_on, renumbered_training
from grader.checks.networks.dqn_outcome import dqn_verdict
from grader.checks.networks.dqn_pictures import dqn_exhibit
from grader.checks.support.base import RunCheck
from grader.checks.support.pictures import policies_side_by_side
from grader.checks.support.policies import (
    greedy_actions,
    optimal_actions,
    policy_share,
    share_between,
    start_value,
)
from grader.checks.support.verdict import Verdict, failed, over_instances, passed
from grader.checks.walks.reading import best_path, matrices_of, path_exhibit, paths_side_by_side, shown, walk_on
from grader.checks.walks.shortcuts import shortcut
from grader.declaration import Declaration, Probability
from grader.report.pictures import Exhibit
from grader.runs.case import Case
from grader.runs.dqn import DqnRun
from grader.runs.learner import LearnerRun
from grader.runs.path import PathRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from reference.hidden_rewards import blind_return, path_return


class Partial(Declaration):
    share: Probability = Field(description="Of the way from acting at random to the optimum.")
    credit: Probability


class OptimalityCheck(RunCheck):
    run_kinds: ClassVar = (PathRun, LearnerRun, DqnRun)
    statistical: ClassVar = True

    kind: Literal["optimality"]
    # Steps and not a slope: a finely graded score could carry hidden data out.
    partial: tuple[Partial, ...] = (Partial(share=0.9, credit=0.5),)

    def judge(self, case: Case) -> Verdict:
        if isinstance(run := case.truth.runs[self.run], DqnRun):
            return dqn_verdict(case, self.run, run, self._credit)
        on = self._of_path if isinstance(run, PathRun) else self._of_learner
        return over_instances(case, self.run, lambda instance: on(case, instance), always_practise=True)

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        run = truth.runs[self.run]
        if isinstance(run, LearnerRun):
            require_trainable(truth, self.run, run)
        for hidden in (False, True):
            for instance in truth.instances(self.run, hidden=hidden):
                if isinstance(run, LearnerRun | DqnRun):
                    yield optimum_exhibit(instance, run.gamma)
                else:
                    yield path_exhibit(matrices_of(truth, self.run), instance)
        if isinstance(run, DqnRun):
            yield dqn_exhibit(truth, run)

    def _credit(self, share: float) -> float:
        return max((step.credit for step in self.partial if share >= step.share), default=0.0)

    def _of_path(self, case: Case, instance: Instance) -> Verdict:
        walk = walk_on(case, self.run, instance)
        states, world = walk.valid_states(), instance.world
        gamma, best = best_path(case.truth, self.run, instance)
        value, optimum = path_return(world, states, gamma), path_return(world, best, gamma)
        if walk.optimal:
            verdict = passed("The path is optimal.")
        else:
            low, high = matrices_of(case.truth, self.run).gammas
            verdict = shortcut(case, self.run) or failed(
                f"The path reaches the goal, but is not optimal for any gamma from {low:g} to {high:g}.",
                "Explore for longer, let epsilon and alpha decay more slowly, and keep gamma in that range.",
            )
            if verdict.bug != "typed-in-path":
                verdict = replace(
                    verdict, credit=self._credit(share_between(blind_return(world, gamma), value, optimum))
                )
        return replace(
            verdict,
            expected=f"{shown(best)}, worth {optimum:,.2f} at gamma {gamma:g}",
            found=f"{shown(states)}, worth {value:,.2f}",
            pictures=paths_side_by_side(case, self.run, instance, walk),
        )

    def _of_learner(self, case: Case, instance: Instance) -> Verdict:
        run = case.truth.run(self.run, LearnerRun)
        outcome = outcome_on(case, self.run, instance)
        actions = greedy_actions(outcome.training.q)
        value, share = policy_share(instance, actions, run.gamma)
        message = f"The greedy policy of {run.function}() is not optimal."
        if not outcome.replays and self._credit(share):
            # Nothing shows that this table came from the trace, so it has to be as good in disguise.
            other = renumbered_training(case, self.run, instance)
            disguised = policy_share(other.task.instance, greedy_actions(other.q), run.gamma)[1]
            if disguised < share:
                share, message = (
                    disguised,
                    message.replace(".", " when the world's states are numbered differently."),
                )
        if share == 1:
            verdict = passed(f"The greedy policy of {run.function}() is optimal.")
        elif outcome.faithful:
            verdict = passed(f"{message} Its run is a true sample of the algorithm, so that costs nothing.")
        else:
            hint = "Fix the update rule and the exploration first: a correct learner always earns these points."
            verdict = replace(failed(message, hint), credit=self._credit(share))
        return replace(
            verdict,
            expected=f"a policy worth {start_value(instance, instance.solution(run.gamma).values):.4g} at the start",
            found=f"one worth {value:.4g}" if value > -float("inf") else "one that never ends its episode",
            pictures=policies_side_by_side(instance.world, actions, optimal_actions(instance, run.gamma)),
        )
