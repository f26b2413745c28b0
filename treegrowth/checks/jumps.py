"""Gompertz curves that rise too suddenly for a tree, in a prior or in a posterior."""

import numpy as np

from treegrowth.arrays import Flags, Floats
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models import curves
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.parameters import Values

JUMP_YEARS = 1
"""A curve is a sudden jump if its time scale is less than this."""
SCALES_IN_A_RISE = 5
"""The middle 95% of a Gompertz curve's rise takes about this many time scales."""
EXAMPLE_RISE_CM, EXAMPLE_JUMP_YEARS = 1, 0.15


def time_scales(values: Values, tree: int) -> Floats:
    """For each draw, how long one tree's curve takes from half of its rise to about three quarters."""
    return np.asarray(1 / curves.gompertz_rate(values["delta_d"][:, tree], values["beta"][:, tree]))


def moved_by_a_year(trees: Trees, tree: int, time_scale: float, years: Floats) -> tuple[Floats, Floats]:
    """A small rise just before a tree's first visit, and a year later. The later curve meets that measurement."""
    visit, beta = trees.first_year[tree], curves.gompertz_slope(EXAMPLE_RISE_CM, 1 / time_scale)
    start = trees.diameter[trees.first[tree]] - curves.gompertz(visit, EXAMPLE_RISE_CM, beta, visit + 0.5)
    earlier, later = (curves.offset_gompertz(years, start, EXAMPLE_RISE_CM, beta, visit + by) for by in (-0.5, 0.5))
    return earlier, later


def is_jump(values: Values, tree: int) -> Flags:
    """For each draw, whether one tree's curve is a sudden jump."""
    return time_scales(values, tree) < JUMP_YEARS


def prior_draws(target: CurveTarget, count: int) -> Values:
    """The parameters of one tree, drawn from the priors alone."""
    one = target.trees.only([0])
    return target.model.draw_prior(one, target.prior_values, target.noise, count, np.random.default_rng(0))


@memo
def prior_share_of_jumps(target: CurveTarget) -> float:
    """The share of the curves from a Gompertz model's priors that are sudden jumps."""
    return float(is_jump(prior_draws(target, 20_000), 0).mean())
