"""Single draws of one tree's curve."""

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.checks.jumps import is_jump
from treegrowth.figures import style
from treegrowth.figures.fits import readings
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior, fitted_diameters

YEARS_BEYOND = 25
"""Far enough past the record for rival curves to part."""


def _curves(posterior: CurvePosterior, tree: int, which: Ints, beyond: int) -> tuple[Floats, Floats]:
    start, end = posterior.target.trees.year_grid[[0, -1]]
    years = np.linspace(start - beyond, end + beyond, 150)
    return years, fitted_diameters(posterior, np.full(len(years), tree), years, which)


def some_of(which: Ints, most: int) -> Ints:
    """At most so many of these draws, evenly spaced."""
    return which[np.linspace(0, len(which) - 1, min(most, len(which))).astype(int)]


@memo
def diameter_range(posterior: CurvePosterior, tree: int) -> tuple[float, float]:
    """An axis that holds nearly all of a tree's curves, for plots that are to be compared."""
    low, high = np.quantile(_curves(posterior, tree, posterior.spaced(400), YEARS_BEYOND)[1], [0.002, 0.998])
    return float(low - 1), float(high + 1)


@memo
def drawn_curves(
    posterior: CurvePosterior,
    tree: int,
    which: Ints,
    truth: Truth,
    beyond: int = 0,
    height: int = 440,
    diameters: tuple[float, float] | None = None,
    marks_jumps: bool = False,
) -> Plot:
    """The curves of the chosen draws, `beyond` years past either end of the record. `diameters` fixes the axis."""
    trees = posterior.target.trees
    years, curves = _curves(posterior, tree, which, beyond)
    jumps = is_jump(posterior.values(which), tree) if marks_jumps else np.zeros(len(which), bool)
    traces = []
    if not jumps.all():
        traces.append(style.lines(years, curves[~jumps], style.MODEL, "Other draws" if jumps.any() else "Draws"))
    if jumps.any():
        traces.append(style.lines(years, curves[jumps], style.TROUBLE, "Sudden jumps", 0.8))
    traces += [*true_curve(truth, trees.ids[tree], years), readings(trees, tree, 8)]
    return style.figure(traces, style.YEAR, style.axis(style.DIAMETER, range=diameters), height)
