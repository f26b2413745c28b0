"""The figure that a paper would most often report."""

import numpy as np

from treegrowth.checks.comparison import growth_rates
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior


@memo
def mean_growth(posterior: CurvePosterior) -> tuple[float, float, float]:
    """The 5%, 50% and 95% points of the trees' mean growth rate during their records, in cm a year."""
    low, middle, high = np.quantile(growth_rates(posterior).mean(axis=1), [0.05, 0.5, 0.95])
    return float(low), float(middle), float(high)
