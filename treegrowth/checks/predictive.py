"""Can the model reproduce the readings that it was fitted to?"""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior, CurveTarget, fitted_diameters
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.posterior.estimators import RIBBON_QUANTILES, quantiles

DRAWS = 800
MISS_CM = 2 * TAPE_ERROR.default
"""A tree whose readings lie this far from its curve, on average, is beyond what any tape explains."""


def simulate_readings(posterior: CurvePosterior, tree: Ints, year: Floats, draws: int = DRAWS) -> tuple[Floats, Floats]:
    """Draws of the true diameters, and of what a tape would read."""
    which, noise = posterior.spaced(draws), posterior.target.noise
    diameters = fitted_diameters(posterior, tree, year, which)
    # One error a draw, the same in every year, leaves each year's distribution right and the ribbons smooth.
    errors = noise.draw_standard(np.random.default_rng(0), (len(which) // 2 + 1, 1))
    errors = np.column_stack([errors, -errors]).reshape(-1, 1)[: len(which)]
    return diameters, noise.read(diameters, posterior.values(which)["sigma"], errors)


@memo
def ribbons(posterior: CurvePosterior, trees: list[int], years: Floats, of_readings: bool = True) -> Floats:
    """RIBBON_QUANTILES by trees by years, of new readings or of the true diameters."""
    simulated = simulate_readings(posterior, np.repeat(trees, len(years)), np.tile(years, len(trees)))
    return quantiles(simulated[of_readings]).reshape(len(RIBBON_QUANTILES), len(trees), len(years))


@dataclass(frozen=True, eq=False)
class Retrodiction:
    """How well a fit reproduces the readings that it was given."""

    residual: Floats
    """Each reading less the posterior mean of its diameter, in cm."""
    inside: Flags
    """Whether each reading is within its central 90% predictive interval."""
    misfit: Floats
    """Each tree's root mean squared residual, in cm."""

    @property
    def missed_trees(self) -> list[int]:
        """The trees whose curves miss their readings, worst first."""
        return [int(tree) for tree in np.argsort(-self.misfit) if self.misfit[tree] > MISS_CM]


@memo
def retrodict(posterior: CurvePosterior) -> Retrodiction:
    """Set each reading against the fit's posterior predictive distribution."""
    trees = posterior.target.trees
    diameters, readings = simulate_readings(posterior, trees.tree, trees.year)
    low, high = quantiles(readings, (0.05, 0.95))
    residual = trees.diameter - diameters.mean(axis=0)
    inside = (low <= trees.diameter) & (trees.diameter <= high)
    return Retrodiction(residual, inside, np.sqrt(trees.mean(residual**2)))


def prior_curves(target: CurveTarget, years: Floats, count: int, seed: int = 0) -> Floats:
    """Trees that the priors alone would grow, as an array of trees by years."""
    one, model = target.trees.only([0]), target.model
    values = model.draw_prior(one, target.prior_values, target.noise, count, np.random.default_rng(seed))
    return model.diameters(values, one, np.zeros(len(years), int), years)
