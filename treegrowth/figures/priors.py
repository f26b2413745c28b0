"""What a prior claims, alone and beside its posterior."""

import numpy as np

from treegrowth.checks.predictive import prior_shapes
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior, CurveTarget


def shapes(target: CurveTarget, count: int = 30) -> Plot:
    """Gompertz curves from the prior, each scaled to run from its lower plateau to its upper one."""
    years = np.linspace(-50, 50, 200)
    grown, sprints = prior_shapes(target, years, count)
    calendar = years + target.trees.reference_year
    traces = [style.lines(calendar, 100 * grown[~sprints], style.PRIOR, "Gradual", 0.7)]
    if sprints.any():
        traces.append(style.lines(calendar, 100 * grown[sprints], style.TROUBLE, "Cliffs", 1, "dash"))
    return style.figure(traces, style.YEAR, "Share of its growth done (%)", 300, showlegend=True)


@memo
def sigma_against_prior(posterior: CurvePosterior, height: int = 330) -> Plot:
    """The posterior of the readings' scatter, over its prior."""
    target, sigma = posterior.target, posterior.values()["sigma"].ravel()
    prior = target.noise.prior
    bound = prior.bound.value(target.prior_values)
    x = np.linspace(0, 1.15 * max(float(sigma.max()), bound), 400)
    traces = [
        style.area(x, prior.density(target.prior_values, x), style.PRIOR, "Prior", "dash"),
        style.histogram(sigma, style.MODEL, "Posterior", bins=30),
    ]
    title = f"σ, scatter of readings ({prior.bound.unit})"
    return style.figure(traces, title, style.density_axis(traces), height, shapes=[style.rule("x", bound, " bound")])
