"""An invented tree whose growth bends, measured carefully and then fitted with a straight line."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.models.curves import offset_gompertz


@dataclass(frozen=True)
class WrongCurve:
    """The true diameter and the closest line in every year, and the measurements at some of those years."""

    years: Floats
    truth: Floats
    line: Floats
    visits: slice
    measured: Floats

    def distance(self, curve: Floats) -> float:
        """The typical distance from the measurements to a curve."""
        return float(np.sqrt(np.mean((self.measured - curve[self.visits]) ** 2)))


def wrong_curve(sigma: float = 0.1) -> WrongCurve:
    """Nine visits, five years apart, with normal errors of size `sigma`."""
    years, visits = np.arange(1980.0, 2021), slice(None, None, 5)
    truth = offset_gompertz(years - 2000, 30, 8, 0.7, 0)
    measured = np.random.default_rng(0).normal(truth[visits], sigma)
    return WrongCurve(years, truth, np.polyval(np.polyfit(years[visits], measured, 1), years), visits, measured)
