"""Single draws of one tree's curve."""

import numpy as np

from treegrowth.arrays import Ints
from treegrowth.figures import style
from treegrowth.figures.fits import readings
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior, fitted_diameters


@memo
def drawn_curves(
    posterior: CurvePosterior, tree: int, which: Ints, truth: Truth, beyond: int = 0, height: int = 440
) -> Plot:
    """The curves of the chosen draws, `beyond` years past either end of the record."""
    trees = posterior.target.trees
    start, end = trees.year_grid[[0, -1]]
    years = np.linspace(start - beyond, end + beyond, 100)
    curves = fitted_diameters(posterior, np.full(len(years), tree), years, which)
    divergent = posterior.divergent[which]
    traces = [style.lines(years, curves[~divergent], style.MODEL, "Draws")]
    if divergent.any():
        traces.append(style.lines(years, curves[divergent], style.TROUBLE, "Divergent draws", 0.8, "dash"))
    traces += [*true_curve(truth, trees.ids[tree], years), readings(trees, tree)]
    return style.figure(traces, style.YEAR, style.DIAMETER, height)
