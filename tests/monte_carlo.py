"""Tolerances from Monte Carlo error, so that none is fitted to what the code happened to give."""

import numpy as np
from scipy import stats

ERRORS = 4
"""Standard errors allowed for a sampler's noise. It differs between machines, so a false alarm must be very rare."""
LUCK = 0.01
"""How unlucky simulated data may be. They follow from NumPy's seeds, and are the same on every machine."""


def mcse(estimate):
    """Of a posterior mean, from a row or a table of a fit's summary."""
    return estimate["sd"] / np.sqrt(estimate["ess_bulk"])


def room_about(estimate, rounding, reference_ess=None):
    """How far a mean may lie from a rounded reference value, whose run was as long as ours unless its ESS is given."""
    theirs = estimate["sd"] / np.sqrt(reference_ess or estimate["ess_bulk"])
    return ERRORS * np.hypot(mcse(estimate), theirs) + rounding


def lucky_errors(count=1):
    """The standard errors within which all of `count` estimates from simulated data should lie."""
    return stats.norm.isf(LUCK / 2 / count)


def room_for_share(share, count):
    """How far the share among `count` simulated values may lie from its expectation."""
    return lucky_errors() * np.sqrt(share * (1 - share) / count)


def fewest_hits(count, level=0.9):
    """How many of `count` intervals must hold the truth."""
    return stats.binom.ppf(LUCK, count, level)


def rms_limits(count, chance=LUCK):
    """The range of the root mean square of `count` standard normal values."""
    return np.sqrt(np.array(stats.chi2.interval(1 - chance, count)) / count)
