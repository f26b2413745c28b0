"""One tree's straight line with σ taken as known: a posterior simple enough to have a formula."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models import REGRESSION
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.posterior.priors import PriorValues

KNOWN_SIGMA = TAPE_ERROR.default


@dataclass(frozen=True, eq=False)
class LinePosterior:
    """A normal distribution over (d0, beta)."""

    mean: Floats
    covariance: Floats

    @property
    def sd(self) -> Floats:
        """The standard deviations of d0 and beta."""
        return np.sqrt(np.diag(self.covariance))

    def rate_density(self, beta: Floats) -> Floats:
        """The probability density of beta."""
        return np.exp(-(((beta - self.mean[1]) / self.sd[1]) ** 2) / 2) / (self.sd[1] * np.sqrt(2 * np.pi))

    def rate_interval(self) -> tuple[float, float]:
        """The central 90% of beta."""
        return float(self.mean[1] - 1.645 * self.sd[1]), float(self.mean[1] + 1.645 * self.sd[1])

    def at(self, standard: Floats) -> Floats:
        """Turn pairs of standard normal values into (d0, beta). The second of a pair alone decides beta."""
        return self.mean + standard @ np.linalg.cholesky(self.covariance[::-1, ::-1]).T[::-1, ::-1]

    def lines(self, years_since_first: Floats, count: int) -> Floats:
        """The diameters along some lines that are drawn at random."""
        d0, beta = self.at(np.random.default_rng(0).standard_normal((count, 2))).T
        return np.abs(d0)[:, None] + beta[:, None] * years_since_first

    def contour(self, radius: float) -> Floats:
        """Points `radius` standard deviations from the mean, as rows of (d0, beta)."""
        angle = np.linspace(0, 2 * np.pi, 50)
        return self.at(radius * np.column_stack([np.cos(angle), np.sin(angle)]))


def line_posterior(years_since_first: Floats, diameters: Floats, prior_values: PriorValues) -> LinePosterior:
    """With no measurements this is the prior. One puts d0 far from zero, so its limit there is ignored."""
    scales = REGRESSION.priors[0].stan_data(prior_values) | REGRESSION.priors[1].stan_data(prior_values)
    design = np.column_stack([np.ones(len(diameters)), years_since_first])
    prior_precision = np.diag([scales["d0_scale"] ** -2, scales["beta_scale"] ** -2])
    covariance = np.linalg.inv(prior_precision + design.T @ design / KNOWN_SIGMA**2)
    return LinePosterior(covariance @ design.T @ diameters / KNOWN_SIGMA**2, covariance)


@memo
def after_two_visits(trees: Trees, tree: int, prior_values: PriorValues) -> tuple[LinePosterior, Floats, Floats]:
    """The posterior, with the years and diameters. Always the same object, so that its figures can be remembered."""
    years, first_of_date = np.unique(trees.year[trees.readings(tree)], return_index=True)
    years, diameters = years[:2], trees.diameter[trees.readings(tree)][first_of_date[:2]]
    return line_posterior(years - years[0], diameters, prior_values), years, diameters
