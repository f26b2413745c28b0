"""What a prior claims, alone and beside its posterior."""

import numpy as np

from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior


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
    title = f"σ, the size of the noise ({prior.bound.unit})"
    return style.figure(
        traces, title, style.density_axis(traces), height, shapes=[style.rule("x", bound, " largest plausible σ")]
    )
