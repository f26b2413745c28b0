"""Each tree's own line or parabola: the source of starting values, and the answer with no pooling."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees

SMALLEST_SCATTER_CM = 0.1


@dataclass(frozen=True)
class Lines:
    """Each tree's least-squares line."""

    level: Floats
    """Diameter in the tree's mean year."""
    slope: Floats
    spread: Floats
    """Sum of squared years about the mean year: a slope's standard error is sigma / √spread."""
    scatter: float
    """Standard deviation of the readings about the lines."""


def _project(trees: Trees, values: Floats, onto: Floats) -> tuple[Floats, Floats]:
    """Each tree's coefficient of `onto`, and its sum of squares. Where `onto` vanishes, the coefficient is zero."""
    spread = trees.mean(onto**2) * trees.visits
    return np.where(spread > 1e-9, trees.mean(onto * values) * trees.visits / np.maximum(spread, 1e-9), 0), spread


def _about_lines(trees: Trees, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Slopes, their spreads, and what the lines leave of `values`."""
    years = trees.year - trees.mean_year[trees.tree]
    slope, spread = _project(trees, values, years)
    return slope, spread, values - trees.mean(values)[trees.tree] - slope[trees.tree] * years


def _scatter(trees: Trees, residuals: Floats, per_tree: int) -> float:
    freedom = max(np.maximum(trees.visits - per_tree, 0).sum(), 1)
    return max(float(np.sqrt(np.sum(residuals**2) / freedom)), SMALLEST_SCATTER_CM)


def fit_lines(trees: Trees) -> Lines:
    """Fit a line to each tree's readings alone."""
    slope, spread, residuals = _about_lines(trees, trees.diameter)
    return Lines(trees.mean(trees.diameter), slope, spread, _scatter(trees, residuals, 2))


@dataclass(frozen=True)
class Parabolas:
    """What a least-squares parabola adds to each tree's line."""

    curvature: Floats
    """Change in growth rate a decade."""
    spread: Floats
    """A curvature's standard error is sigma / √spread. Zero for a tree with two visits."""
    scatter: float


def bow(trees: Trees, tree: Ints, year: Floats) -> Floats:
    """What a unit of curvature adds to the diameter. It averages zero over the tree's visits."""
    mean_square = trees.mean((trees.year - trees.mean_year[trees.tree]) ** 2)
    return ((year - trees.mean_year[tree]) ** 2 - mean_square[tree]) / 20


def fit_parabolas(trees: Trees) -> Parabolas:
    """Fit a parabola to each tree's readings alone."""
    *_, residuals = _about_lines(trees, trees.diameter)
    *_, unexplained_bow = _about_lines(trees, bow(trees, trees.tree, trees.year))
    curvature, spread = _project(trees, residuals, unexplained_bow)
    return Parabolas(curvature, spread, _scatter(trees, residuals - curvature[trees.tree] * unexplained_bow, 3))
