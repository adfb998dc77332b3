"""What a trained network's policy earns. DQN is erratic, so falling short is never by itself a fault."""

from collections.abc import Callable
from dataclasses import replace

from grader.checks.networks.dqn_pictures import with_pictures
from grader.checks.networks.dqn_training import Training, certain_fault, faulty_parts, training_on
from grader.checks.networks.torch_runs import require_torch_code
from grader.checks.support.verdict import UnusableError, Verdict, failed, over_instances, passed, review
from grader.runs.case import Case
from grader.runs.dqn import DqnRun
from grader.worlds.base import Instance

Credit = Callable[[float], float]  # for a policy that gets this share of the way

_FEWEST_ROUNDS = 3
_TUNING = "Explore more, start from larger weights, and let the learning rate fall."


def dqn_verdict(case: Case, run_name: str, run: DqnRun, credit: Credit) -> Verdict:
    require_torch_code(case, run_name)
    return over_instances(case, run_name, lambda instance: _on(case, run_name, run, instance, credit))


def _on(case: Case, run_name: str, run: DqnRun, instance: Instance, credit: Credit) -> Verdict:
    trainings: list[Training] = []
    for attempt in range(run.attempts if instance in case.counted(run_name) else 1):
        try:
            training = training_on(case, run_name, run, instance, attempt)
        except UnusableError:
            if not trainings:
                raise
            continue  # a second chance cannot cost anything
        if fault := certain_fault(case, training):
            return with_pictures(fault, case.truth, training)
        trainings.append(training)
        if training.is_good:
            break
    best = max(trainings, key=lambda training: training.share)
    verdict = _of_good(case, best) if best.is_good else _of_short(case, trainings, credit(best.share))
    return with_pictures(verdict, case.truth, best)


def _of_good(case: Case, training: Training) -> Verdict:
    name = f"{training.run.function}()"
    if training.notes.steps_with_updates < _FEWEST_ROUNDS:  # as when a table is learned, and copied in at the end
        return review(f"The policy of {name} is good, but it was not seen to train as it went. A TA will look at it.")
    if training.network.q is None and not faulty_parts(case):
        return review(f"The policy of {name} is good, but its weights do not give its outputs. A TA will look at it.")
    how = "optimal" if training.share == 1 else f"at least {training.run.good_enough:.0%} of the way to the optimum"
    return passed(f"The greedy policy of {name} is {how}.")


def _of_short(case: Case, trainings: list[Training], earned: float) -> Verdict:
    name = f"{trainings[0].run.function}()"
    message = f"The greedy policy of {name} falls short."
    if parts := faulty_parts(case):
        hint = f"Fix {' and '.join(f'{part}()' for part in parts)} first: a correct DQN loses nothing here."
        return replace(failed(message, hint), credit=earned)
    if any(training.notes.updates and training.has_learned_something for training in trainings):
        reason = "It has learned, and correct DQN often ends like this, so the points stand unless a TA finds a fault."
        return review(f"{message} {reason}", _TUNING, credit=1)
    return review(f"{message} Its values do not fit the rewards either. A TA will look at it.", _TUNING, credit=earned)
