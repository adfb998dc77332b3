"""Tests whose error is bounded exactly, at any sample size and however the sample came to an end.

A learner's own actions decide how many steps it takes, so a test for a fixed sample size would not hold.
These use likelihood ratios, which are martingales under the hypothesis: by Ville's inequality, one reaches
1 / p with a probability of at most p.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from reference.mdp import Flags, Floats

_TILTS = np.array([0.15, 0.3, 0.6, 1.2, 2.4, 4.8])  # alternatives, as shifts of the log odds


def log_evidence(happened: Flags, least: Floats, most: Floats) -> float:
    """The log of the evidence against "each event's chance, given the past, lay from `least` to `most`"."""
    count = int(happened.sum())
    ratios = []
    for chances, tilts in ((most, _TILTS), (least, -_TILTS)):
        values, repeats = np.unique(chances, return_counts=True)
        ratios.append(tilts * count - np.log1p(np.outer(np.expm1(tilts), values)) @ repeats)
    return log_mean(np.concatenate(ratios).tolist())


def log_mean(logs: Sequence[float]) -> float:
    """The mean of several pieces of evidence is evidence too, however they depend on each other."""
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))


def rejects(evidence: float, error: float) -> bool:
    return evidence >= -math.log(error)


def usually_succeeds(trials: Iterable[bool], error: float) -> bool:
    """Wald's sequential test. With a chance of success of a half or more, False comes at most `error` of the time.

    With a chance of a tenth or less, True comes at most once in twenty.
    """
    evidence = 0.0
    for succeeded in trials:
        evidence += math.log(0.1 / 0.5 if succeeded else 0.9 / 0.5)
        if rejects(evidence, error):
            return False
        if evidence <= -math.log(20):
            break
    return True


def upper_bound(count: int, trials: int, confidence: float = 0.95) -> float:
    """The exact one-sided bound on a rate, after Clopper and Pearson."""
    from scipy.special import betaincinv

    return 1.0 if count >= trials else float(betaincinv(count + 1, trials - count, confidence))
