"""Bayes' rule by hand: five candidate growth rates, judged by a tree's gain between two visits."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.demos.one_tree import KNOWN_SIGMA

PRIOR = np.array([0.30, 0.25, 0.20, 0.15, 0.10])
"""Invented for the exercise, and uneven, so that multiplying by it can be seen to matter."""
TAPE_MARK = 0.1
MOST_DRAWS = 20_000
_GAIN_ERROR = NormalDist(0, KNOWN_SIGMA * np.sqrt(2))
"""A gain has the errors of two measurements."""


@dataclass(frozen=True)
class FiveRates:
    """Each array has one entry for each candidate."""

    rates: Floats
    decimals: int
    likelihood: Floats
    """The probability of the measured gain, to the nearest mark on the tape. Rounded, so that sums by hand agree."""

    @property
    def labels(self) -> list[str]:
        """The rates as the page prints them."""
        return [f"{rate:z.{self.decimals}f}" for rate in self.rates]

    @property
    def product(self) -> Floats:
        """Prior times likelihood."""
        return PRIOR * self.likelihood

    @property
    def posterior(self) -> Floats:
        """The products, scaled to add up to one."""
        return self.product / self.product.sum()

    def draws(self, count: int) -> Ints:
        """Positions of candidates, picked at random from the posterior. More draws continue fewer."""
        return np.random.default_rng(3).choice(len(self.rates), count, p=self.posterior)


def chance_of_error(errors: Floats) -> Floats:
    """The probability that a measured gain is wrong by each amount, to the nearest mark on the tape."""
    return np.array([_GAIN_ERROR.cdf(off + TAPE_MARK / 2) - _GAIN_ERROR.cdf(off - TAPE_MARK / 2) for off in errors])


def five_rates(gain: float, years: float) -> FiveRates:
    """Round rates near the measured one, about one error apart, so that every candidate keeps a visible share."""
    widest = 1.1 * _GAIN_ERROR.stdev / years
    power = int(np.floor(np.log10(widest)))
    spacing = max(each * 10.0**power for each in (1, 2, 5) if each == 1 or each * 10.0**power <= widest)
    rates = spacing * (round(gain / years / spacing) + np.arange(-2, 3))
    return FiveRates(rates, max(2, -power), np.round(chance_of_error(gain - rates * years), 3))
