"""Single draws of one tree's curve."""

import numpy as np

from treegrowth.arrays import Floats, Ints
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


def diameter_range(posterior: CurvePosterior, tree: int, which: Ints) -> tuple[float, float]:
    """An axis that holds all of these draws' curves, for plots that are to be compared."""
    curves = _curves(posterior, tree, which, YEARS_BEYOND)[1]
    return float(curves.min() - 0.5), float(curves.max() + 0.5)


@memo
def drawn_curves(
    posterior: CurvePosterior,
    tree: int,
    which: Ints,
    truth: Truth,
    beyond: int = 0,
    height: int = 440,
    diameters: tuple[float, float] | None = None,
) -> Plot:
    """The curves of the chosen draws, `beyond` years past either end of the record. `diameters` fixes the axis."""
    trees = posterior.target.trees
    years, curves = _curves(posterior, tree, which, beyond)
    traces = [
        style.lines(years, curves, style.MODEL, "Draws"),
        *true_curve(truth, trees.ids[tree], years),
        readings(trees, tree, 8),
    ]
    return style.figure(traces, style.YEAR, style.axis(style.DIAMETER, range=diameters), height)
