"""Estimates of values that are known, with their 90% intervals."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats


@dataclass(frozen=True)
class Intervals:
    """The 5%, 50% and 95% of each estimate, measured from its known value."""

    low: Floats
    median: Floats
    high: Floats

    @property
    def covered(self) -> int:
        """How many of the 90% intervals hold the known value."""
        return int(((self.low <= 0) & (self.high >= 0)).sum())

    @property
    def width(self) -> float:
        """The mean width of the 90% intervals."""
        return float(np.mean(self.high - self.low))
