"""Finding out which update rule a learner follows. A bug is named only on an exact match."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from grader.checks.learners.choices import choices_on_initial_table
from grader.checks.learners.exploration_diagnosis import decays
from grader.checks.learners.own_rates import SAME_RATE, acts_on, fitted_rates
from grader.checks.learners.probes import Kind, probed
from grader.checks.learners.readings import reading_of
from grader.checks.learners.training import History, Training
from grader.checks.support.verdict import UnusableError
from grader.runs.case import Case
from grader.runs.learner import Strategy
from reference.mistakes import mistakes_for
from reference.replay import Form, Step, aheads_of, final_table, right_forms

_LEAST_CLEAN_STEPS = 12
_LEAST_DIVISOR = 10  # a smaller one would magnify rounding


@dataclass(frozen=True)
class Diagnosis:
    right: bool
    bug: str | None = None
    own_rates: dict[str, float] = field(default_factory=dict)  # that the learner uses in place of those given


def diagnose(case: Case, run_name: str, strategy: Strategy, hidden: bool) -> Diagnosis:
    return case.once(("diagnosis", run_name, strategy, hidden), lambda: _diagnose(case, run_name, strategy, hidden))


def explain(training: Training, diagnosis: Diagnosis) -> History | None:
    """The run's history under the right rule, or else under the wrong one that the learner was seen to follow."""
    if training.right_history or (diagnosis.right and not diagnosis.own_rates):
        return training.right_history
    rule = training.run.rule
    if diagnosis.own_rates:
        return training.history(right_forms(rule), replace(training.task.rates, **diagnosis.own_rates))  # type: ignore[arg-type]
    if diagnosis.bug == "initial-q-ignored":
        return _from_own_table(training)
    return training.history(Form(update) for name, update in mistakes_for(rule) if name == diagnosis.bug)


def _diagnose(case: Case, run_name: str, strategy: Strategy, hidden: bool) -> Diagnosis:
    def on_probe(kind: Kind) -> Training:
        return probed(case, run_name, kind, strategy, hidden)

    training = on_probe("learning")
    if bug := _episode_bug(training):
        return Diagnosis(False, bug)
    if reading_of(case, training):
        return Diagnosis(True)
    if names := set(_matching_mistakes(training)):
        return Diagnosis(False, names.pop() if len(names) == 1 else None)
    if training.run.rule not in ("q_learning", "sarsa") and (own := fitted_rates(training)):
        # Expected SARSA with an epsilon of its own has the right update for its policy. That costs `exploration`.
        if own.keys() == {"epsilon"} and acts_on(training, own["epsilon"]):
            return Diagnosis(True, own_rates=own)
        return _with_own_rates(own)
    try:
        once = on_probe("write-once")
        # The same holds for an epsilon that decays, in the update and in the actions alike.
        if _epsilon_decays(once) and decays(choices_on_initial_table(on_probe("frozen, large"))):
            return Diagnosis(True)
    except UnusableError:  # the rule is known to be wrong, and these probes could only have named the bug
        return Diagnosis(False)
    return _read_from_cells(once)


def _with_own_rates(own: dict[str, float]) -> Diagnosis:
    if "averages" in own:
        return Diagnosis(False, "constant-step-size", own)
    names = own.keys() - {"epsilon"}
    bug = "settings-ignored" if len(names) == 2 else f"{names.pop()}-ignored" if names else "mean-under-other-epsilon"
    return Diagnosis(False, bug, own)


def _episode_bug(training: Training) -> str | None:
    trace, wanted = training.trace, training.task.episodes
    if not len(trace):
        return "no-learning"
    if trace.n_episodes != wanted:
        return "too-few-episodes" if trace.n_episodes < wanted else "too-many-episodes"
    return "leaves-episodes" if (trace.last & ~trace.terminated).any() else None


def _matching_mistakes(training: Training) -> Iterator[str]:
    task, episodes, rule = training.task, training.episodes, training.run.rule
    if not training.mismatches(task.initial_q).any():
        yield "table-unchanged"
        return
    if _from_own_table(training):
        yield "initial-q-ignored"
    right = next(right_forms(rule)).low
    if not training.mismatches(final_table(episodes[-1:], task.initial_q, right, task.rates)).any():
        yield "table-reset"
    for name, update in mistakes_for(rule):
        if not training.mismatches(final_table(episodes, task.initial_q, update, task.rates)).any():
            yield name


def _from_own_table(training: Training) -> History | None:
    """From zeros, or from the handout's initial value."""
    terminal = training.task.instance.world.mdp.terminal[:, None]
    handouts = training.run.initial_q
    for value in {0.0, handouts if isinstance(handouts, float) else 0.0}:
        table = np.where(terminal, 0.0, np.full(training.q.shape, value))
        if history := training.history(right_forms(training.run.rule), initial_q=table):
            return history
    return None


@dataclass(frozen=True)
class _CleanStep:
    """A step whose cell was written once, from a next row that was still as given. Its update can be read off."""

    step: Step
    position: int
    old: float
    new: float
    next_row: list[float]


def _clean_steps(training: Training) -> list[_CleanStep]:
    trace, initial = training.trace, training.task.initial_q
    writes = np.zeros(initial.shape, dtype=np.int64)
    np.add.at(writes, (trace.states, trace.actions), 1)
    if (training.mismatches(initial) & (writes == 0)).any():
        return []
    clean, written = [], set()
    for episode in training.episodes:
        for position, step in enumerate(episode):
            cell = step.state, step.action
            if writes[cell] == 1 and step.next_state not in written:
                clean.append(
                    _CleanStep(step, position, initial[cell], training.q[cell], initial[step.next_state].tolist())
                )
            written.add(step.state)
    return clean


def _read_from_cells(training: Training) -> Diagnosis:
    """For what no fixed wrong rule replays: settings of the student's own, and an action that was drawn twice."""
    clean = _clean_steps(training)
    if training.right_history or len(clean) < _LEAST_CLEAN_STEPS or not aheads_of(training.run.rule):
        return Diagnosis(False)
    rates = training.task.rates
    for ahead in aheads_of(training.run.rule):
        values = [0.0 if c.step.terminated else ahead(c.next_row, c.step, rates) for c in clean]
        if own := _own_rates(training, clean, values):
            return _with_own_rates(own)
        if _alpha_decays(training, clean, values):
            return Diagnosis(False, "alpha-decays")
    if not _bootstraps_from_some_action(training, clean):
        return Diagnosis(False)
    trace = training.trace
    changes_action = (trace.actions != np.roll(trace.actions, 1))[~trace.first].any()
    return Diagnosis(False, "redrawn-action" if changes_action else "action-not-advanced")


def _own_rates(training: Training, clean: list[_CleanStep], values: list[float]) -> dict[str, float]:
    """The change of a cell is linear in alpha and in alpha times gamma, so both can be solved for."""
    terms = [(c.step.reward - c.old, value) for c, value in zip(clean, values, strict=True)]
    alpha, product = np.linalg.lstsq(np.array(terms), np.array([c.new - c.old for c in clean]))[0].tolist()
    if not 0 < alpha <= 1 or not 0 <= product <= alpha:
        return {}
    given = training.task.rates
    fitted = {"alpha": alpha, "gamma": product / alpha}
    own = {name: value for name, value in fitted.items() if abs(value - getattr(given, name)) > SAME_RATE}
    return own if training.history(right_forms(training.run.rule), replace(given, **own)) else {}


def _alpha_decays(training: Training, clean: list[_CleanStep], values: list[float]) -> bool:
    """Every update went towards the right target, by a share that never rose over the run or over an episode."""
    gamma = training.task.rates.gamma
    errors = [c.step.reward + gamma * value - c.old for c, value in zip(clean, values, strict=True)]
    shares = [(c.position, (c.new - c.old) / e) for c, e in zip(clean, errors, strict=True) if abs(e) > _LEAST_DIVISOR]
    if len(shares) < _LEAST_CLEAN_STEPS or not all(0 < share <= 1 + SAME_RATE for _, share in shares):
        return False
    return _falls(shares)


def _epsilon_decays(training: Training) -> bool:
    """Every update was Expected SARSA's, for an epsilon that never rose over the run or over an episode."""
    rates = training.task.rates
    if training.run.rule != "expected_sarsa" or rates.temperature is not None:
        return False
    clean = _clean_steps(training)
    values = [((c.new - c.old) / rates.alpha + c.old - c.step.reward) / rates.gamma for c in clean]
    if any(abs(value) > training.precision for c, value in zip(clean, values, strict=True) if c.step.terminated):
        return False
    for ahead in aheads_of("expected_sarsa"):
        spans = (max(c.next_row) - ahead(c.next_row, c.step, replace(rates, epsilon=1)) for c in clean)
        epsilons = [
            (c.position, (max(c.next_row) - value) / span)
            for c, value, span in zip(clean, values, spans, strict=True)
            if not c.step.terminated and span > _LEAST_DIVISOR
        ]
        if len(epsilons) >= _LEAST_CLEAN_STEPS and all(-SAME_RATE < e < 1 + SAME_RATE for _, e in epsilons):
            return _falls(epsilons)
    return False


def _falls(rates: list[tuple[int, float]]) -> bool:
    """Over the run, or over an episode. Each rate comes with its step's position in the episode."""
    for ordered in (rates, sorted(rates, key=lambda entry: entry[0])):
        falls = [earlier - later for (_, earlier), (_, later) in pairwise(ordered)]
        if min(falls) > -SAME_RATE / 10 and sum(falls) > SAME_RATE:
            return True
    return False


def _bootstraps_from_some_action(training: Training, clean: list[_CleanStep]) -> bool:
    """Each update used one of the next state's values, at times the best and at times not the one then taken."""
    rates = training.task.rates
    used = []
    for c in clean:
        targets = c.step.reward + rates.gamma * np.array(c.next_row)
        fits = np.abs(c.old + rates.alpha * (targets - c.old) - c.new) <= training.precision
        if not fits.any():
            return False
        if c.step.next_action is not None:
            used.append((int(fits.argmax()), bool(fits[np.argmax(c.next_row)]), bool(fits[c.step.next_action])))
    if not used:
        return False
    actions, best, taken = zip(*used, strict=True)
    return len(set(actions)) > 1 and sum(best) > len(best) / 4 and not all(taken)
