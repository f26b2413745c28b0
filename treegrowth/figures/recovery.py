"""Estimates against the truth that generated the data."""

import numpy as np

from treegrowth.checks.recovery import covered
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import Fit
from treegrowth.models.simulation import Simulation
from treegrowth.posterior.parameters import Parameter


def against_truth(fit: Fit, simulation: Simulation, parameter: Parameter) -> Plot:
    """Each estimate of a parameter, with its 90% interval, against the value that was simulated."""
    span = fit.target.spans[parameter.name]
    truth, hit = simulation.true_columns()[span], covered(simulation, fit.estimates)[span]
    low, middle, high = fit.estimates.interval(span)
    ends = np.array([truth.min(), truth.max()]) + 0.1 * np.ptp(truth) * np.array([-1, 1])
    traces = [style.line(ends, ends, style.TRUTH, "Truth", 2, "dash")]
    for rows, colour, name, symbol in (
        (hit, style.MODEL, "90% interval", "circle"),
        (~hit, style.TROUBLE, "Misses", "x"),
    ):
        traces.append(style.intervals(truth[rows], low[rows], middle[rows], high[rows], colour, name, symbol=symbol))
    return style.figure(traces, f"True {parameter.short_title}", f"Estimated {parameter.short_title}", 360)
