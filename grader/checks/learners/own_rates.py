"""Settings that a learner has typed in, for the rules in which they cannot be read off a single update."""

from dataclasses import replace
from itertools import product

import numpy as np

from grader.checks.learners.choices import choices_in
from grader.checks.learners.exploration_diagnosis import fits
from grader.checks.learners.training import Training
from reference.choices import right_behaviours
from reference.mdp import Floats
from reference.replay import Rates, final_table, right_forms

SAME_RATE = 2e-4

_FORMS_TRIED = 3  # the later ones differ only at a step cap, which a probe does not have
_MOST_STEPS = 15


def fitted_rates(training: Training) -> dict[str, float]:
    """Those that, in place of the given ones, make the required rule give exactly the returned table."""
    rule, given = training.run.rule, training.task.rates
    epsilon = ("epsilon",) * (rule == "expected_sarsa" and given.temperature is None)
    exact = [place for place, form in enumerate(right_forms(rule)) if form.high is None][:_FORMS_TRIED]
    for averages, place in product(dict.fromkeys((given.averages, False)), exact):
        names = ("gamma",) if averages else ("alpha", "gamma", *epsilon)
        fitted = _best_fit(training, place, replace(given, averages=averages), names) | {"averages": averages}
        own = {name: value for name, value in fitted.items() if abs(value - getattr(given, name)) > SAME_RATE}
        if own and training.history(right_forms(rule), replace(given, **own)):  # type: ignore[arg-type]
            return own
    return {}


def acts_on(training: Training, epsilon: float) -> bool:
    """Whether its actions follow this epsilon, with which its table replays, and not the one that it was given."""
    history = training.history(right_forms(training.run.rule), replace(training.task.rates, epsilon=epsilon))
    assert history is not None
    choices, right = choices_in(training, history), right_behaviours(is_softmax=False)
    return fits(right, [replace(choices, epsilon=epsilon)]) and not fits(right, [choices])


def _best_fit(training: Training, place: int, start: Rates, names: tuple[str, ...]) -> dict[str, float]:
    from scipy.optimize import least_squares  # slow to import, and only wrong code gets here

    task = training.task

    def errors(values: Floats) -> Floats:
        rates = replace(start, **dict(zip(names, values.tolist(), strict=True)))
        form = list(right_forms(training.run.rule))[place]  # anew, since a form may keep counts
        table = final_table(training.episodes, task.initial_q, form.low, rates)
        return np.asarray(np.clip(table - training.q, -1e9, 1e9)[~task.instance.world.mdp.terminal].ravel())

    guess = [getattr(start, name) for name in names]
    return dict(zip(names, least_squares(errors, guess, bounds=(0, 1), max_nfev=_MOST_STEPS).x.tolist(), strict=True))
