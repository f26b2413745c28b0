"""What a prior claims, alone and beside its posterior."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.checks.predictive import prior_shapes
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior, CurveTarget
from treegrowth.posterior.priors import Containment, PriorValues

MOST_READINGS = 300
FOREST_TREES = 60


def density(prior: Containment, prior_values: PriorValues, title: str) -> Plot:
    """A prior's density, with its bound marked."""
    bound = prior.bound.value(prior_values)
    reach = 1.5 * max(bound, prior.bound.default)
    x = np.linspace(0 if prior.positive else -reach, reach, 300)
    trace = style.area(x, prior.density(prior_values, x), style.PRIOR, dash="dash")
    bounds = [style.rule("x", bound, " bound"), *([] if prior.positive else [style.rule("x", -bound)])]
    margin = {"l": 10, "r": 10, "t": 5, "b": 10}
    return style.figure([trace], title, style.density_axis([trace]), 180, shapes=bounds, margin=margin)


def forest(target: CurveTarget, curves: Floats) -> Plot:
    """Curves drawn from the prior, behind the real readings."""
    trees = target.trees
    # Of a large stand, readings spread evenly from the largest to the smallest.
    shown = np.argsort(-trees.diameter)[:: len(trees.year) // MOST_READINGS + 1]
    traces = [
        style.lines(trees.year_grid, curves, style.PRIOR, "Trees grown from the prior", 0.7),
        style.points(trees.year[shown], trees.diameter[shown], name="Your trees", size=5),
    ]
    return style.figure(traces, style.YEAR, style.axis(style.DIAMETER, rangemode="tozero"), 380)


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
