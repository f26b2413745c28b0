"""The shapes of the curves that a Gompertz model's priors allow."""

import numpy as np

from treegrowth.checks.predictive import prior_shapes
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurveTarget


def shapes(target: CurveTarget, count: int = 30) -> Plot:
    """Gompertz curves from the prior, each scaled to run from its lower plateau to its upper one."""
    years = np.linspace(-50, 50, 200)
    grown, sprints = prior_shapes(target, years, count)
    calendar = years + target.trees.reference_year
    traces = [style.lines(calendar, 100 * grown[~sprints], style.PRIOR, "Gradual", 0.7)]
    if sprints.any():
        traces.append(style.lines(calendar, 100 * grown[sprints], style.TROUBLE, "Cliffs", 1, "dash"))
    return style.figure(traces, style.YEAR, "Share of its growth done (%)", 300, showlegend=True)
