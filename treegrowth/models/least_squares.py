"""Each tree's own straight line: the source of starting values, and the answer with no pooling."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.data.trees import Trees

SMALLEST_SCATTER_CM = 0.1


@dataclass(frozen=True)
class Lines:
    level: Floats
    """Diameter in the tree's mean year."""
    slope: Floats
    spread: Floats
    """Sum of squared years about the mean year: a slope's standard error is sigma / √spread."""
    scatter: float
    """Standard deviation of the readings about the lines."""


def fit_lines(trees: Trees) -> Lines:
    years = trees.year - trees.mean_year[trees.tree]
    level = trees.mean(trees.diameter)
    spread = trees.mean(years**2) * trees.visits
    slope = trees.mean(years * trees.diameter) * trees.visits / np.maximum(spread, 1e-9)
    residuals = trees.diameter - level[trees.tree] - slope[trees.tree] * years
    scatter = np.sqrt(np.sum(residuals**2) / max(len(residuals) - 2 * len(trees), 1))
    return Lines(level, slope, spread, max(float(scatter), SMALLEST_SCATTER_CM))
