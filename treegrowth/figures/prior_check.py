"""A prior's density, and the trees that the priors would grow."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.priors import Containment, PriorValues

MOST_MEASUREMENTS = 300
FOREST_TREES = 60


def density(prior: Containment, prior_values: PriorValues, title: str) -> Plot:
    """A prior's density, with its largest plausible value marked."""
    bound = prior.bound.value(prior_values)
    reach = 1.5 * max(bound, prior.bound.default)
    x = np.linspace(0 if prior.positive else -reach, reach, 300)
    trace = style.area(x, prior.density(prior_values, x), style.PRIOR, dash="dash")
    bounds = [style.rule("x", bound), *([] if prior.positive else [style.rule("x", -bound)])]
    margin = {"l": 10, "r": 10, "t": 5, "b": 10}
    return style.figure([trace], title, style.density_axis([trace]), 180, shapes=bounds, margin=margin)


def forest(target: CurveTarget, curves: Floats) -> Plot:
    """Curves drawn from the prior, behind the real measurements."""
    trees = target.trees
    # Of a large stand, measurements spread evenly from the largest to the smallest.
    shown = np.argsort(-trees.diameter)[:: len(trees.year) // MOST_MEASUREMENTS + 1]
    traces = [
        style.lines(trees.year_grid, curves, style.PRIOR, "Trees simulated from the priors", 0.7),
        style.points(trees.year[shown], trees.diameter[shown], name="Measurements", size=5),
    ]
    return style.figure(traces, style.YEAR, style.axis(style.DIAMETER, rangemode="tozero"), 380)
