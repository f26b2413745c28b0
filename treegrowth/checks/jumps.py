"""Gompertz curves that rise too suddenly for a tree, in a prior or in a posterior."""

import numpy as np

from treegrowth.arrays import Flags, Floats
from treegrowth.memo import memo
from treegrowth.models import curves
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.parameters import Values

JUMP_YEARS = 5
"""A curve is a sudden jump if the middle half of its rise takes less than this."""
TIME_SCALES_TO_RISE = float(np.log(np.log(0.25) / np.log(0.75)))
"""How many time scales a curve takes from a quarter of its rise to three quarters."""


def years_to_rise(values: Values, tree: int) -> Floats:
    """For each draw, how long one tree's curve takes from a quarter of its rise to three quarters."""
    return np.asarray(TIME_SCALES_TO_RISE / curves.gompertz_rate(values["delta_d"][:, tree], values["beta"][:, tree]))


def is_jump(values: Values, tree: int) -> Flags:
    """For each draw, whether one tree's curve is a sudden jump."""
    return years_to_rise(values, tree) < JUMP_YEARS


def prior_draws(target: CurveTarget, count: int) -> Values:
    """The parameters of one tree, drawn from the priors alone."""
    one = target.trees.only([0])
    return target.model.draw_prior(one, target.prior_values, target.noise, count, np.random.default_rng(0))


@memo
def prior_share_of_jumps(target: CurveTarget) -> float:
    """The share of the curves from a Gompertz model's priors that are sudden jumps."""
    return float(is_jump(prior_draws(target, 20_000), 0).mean())
