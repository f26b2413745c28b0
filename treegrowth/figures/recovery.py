"""Estimates against the truth that generated the data."""

import numpy as np

from treegrowth.checks.recovery import Recovery
from treegrowth.figures import comparison, fits, style
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.models.simulation import Simulation


def simulated_tree(simulation: Simulation, tree: int) -> Plot:
    """One simulated tree's true curve, and the measurements that were made of it."""
    trees = simulation.trees
    true = simulation.true_diameters(trees.ids[tree], trees.year_grid)
    traces = [style.line(trees.year_grid, true, style.TRUTH, "True diameter", 2, "dash"), fits.readings(trees, tree)]
    return style.figure(traces, style.YEAR, style.DIAMETER, 300)


def sigma_against_truth(posterior: CurvePosterior, true: float) -> Plot:
    """The 90% intervals of sigma under its prior and its posterior, beside its true value."""
    target, rng = posterior.target, np.random.default_rng(0)
    prior = target.model.draw_prior(target.trees.only([0]), target.prior_values, target.noise, 4000, rng)
    draws = {"The prior": prior["sigma"][:, 0], "The posterior": posterior.values()["sigma"][:, 0]}
    traces, layout = comparison.intervals(draws, "σ (cm)", (true, " The truth"), style.TRUTH).parts()
    both, rows = traces[0], []
    for row, colour in enumerate((style.PRIOR, style.MODEL)):
        bar = both["error_x"] | {end: both["error_x"][end][[row]] for end in ("array", "arrayminus")}
        place = {"x": both["x"][[row]], "y": both["y"][[row]]}
        rows.append(both | place | {"error_x": bar | {"color": colour}, "marker": both["marker"] | {"color": colour}})
    reach = 1.2 * max(true, *(float(np.quantile(each, 0.95)) for each in draws.values()))
    return Plot(rows, layout | {"xaxis": layout["xaxis"] | {"range": [0, reach]}})


def against_truth(recovery: Recovery, reach: float | None = None) -> Plot:
    """Each tree's 90% interval, measured from its true value. Plots with the same `reach` share a scale."""
    reach = 1.1 * (reach or recovery.reach)
    parameter, trees = recovery.parameter, recovery.trees
    y = style.axis(f"Estimated − true {parameter.short_title}", range=[-reach, reach])
    errors = recovery.low, recovery.median, recovery.high
    return comparison.errors_by_tree(trees, np.arange(len(trees)), errors, y, "the truth")
