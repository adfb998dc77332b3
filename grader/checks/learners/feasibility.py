"""Whether a correct learner can finish its training within the run's limits."""

import math

from grader.checks.learners.calibration import reference_runs
from grader.declaration import DistantFieldError
from grader.runs.learner import LearnerRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance

_RUNS = 16
_SECONDS_A_STEP = 100e-6  # of Python that calls NumPy several times a step, on a busy machine


def require_trainable(truth: Truth, run_name: str, run: LearnerRun) -> None:
    for hidden in (False, True):
        for instance in truth.instances(run_name, hidden=hidden):
            steps, allowed = _most_steps(truth, run, instance)
            what = f"In {instance.name}, the reference takes {steps:,} steps or more for {run.episodes:,} episodes"
            if steps > allowed:
                fix = "Ask for fewer episodes, or end them sooner with the world's `max_steps`."
                raise DistantFieldError(f"{what}, and {allowed:,} is the limit. {fix}", "runs", run_name, "episodes")
            if (seconds := math.ceil(steps * _SECONDS_A_STEP)) > math.ceil(run.cpu_seconds):
                fix = f"Set `cpu_seconds: {2 * seconds}`, or ask for fewer episodes."
                message = f"{what}, so correct code could run out of its {run.cpu_seconds:g} s. {fix}"
                raise DistantFieldError(message, "runs", run_name, "cpu_seconds")


def _most_steps(truth: Truth, run: LearnerRun, instance: Instance) -> tuple[int, int]:
    """That the reference took, and that it may take: half the run's budget, which leaves room for bad luck."""
    task = run.task_on(instance)
    allowed = (run.request(task).step_budget or 0) // 2

    def measure() -> int:
        return max(int(learning.steps.sum()) for learning in reference_runs(run.rule, task, _RUNS, allowed + 1))

    return truth.remember(int, ("most steps", run, instance.fingerprint), measure), allowed
