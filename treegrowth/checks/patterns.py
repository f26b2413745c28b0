"""Patterns in a fit's residuals, which show growth that its curves do not follow."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from treegrowth.arrays import Flags, Floats
from treegrowth.checks.predictive import retrodict
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.models.least_squares import fit_lines, fit_parabolas
from treegrowth.models.shared_priors import TAPE_ERROR

CLEAR = 3
"""In standard errors. Two would often be crossed by chance in one of so many trees."""


@dataclass(frozen=True, eq=False)
class Pattern:
    """How strongly each tree's residuals show one shape."""

    strength: Floats
    """In standard errors. It is positive where the residuals rise, or bend upward."""

    @property
    def trees(self) -> list[int]:
        """The trees that clearly show it, strongest first."""
        return [int(tree) for tree in np.argsort(-np.abs(self.strength)) if abs(self.strength[tree]) > CLEAR]

    @property
    def example(self) -> int:
        """The tree that shows it most strongly, even if that is not clearly."""
        return int(np.abs(self.strength).argmax())

    @property
    def direction(self) -> int:
        """Of the example: 1 for upward, -1 for downward, and 0 if it is not clear."""
        return int(np.sign(self.strength[self.example])) if self.trees else 0


def slopes_and_bends(trees: Trees, residual: Floats) -> tuple[Pattern, Pattern]:
    """Whether each tree's residuals rise or fall over the years, and whether they bend."""
    left_over = replace(trees, diameter=residual)
    lines, parabolas = fit_lines(left_over), fit_parabolas(left_over)
    # A few visits can lie on a parabola by chance, which must not make every small pattern look certain.
    noise = max(parabolas.scatter, TAPE_ERROR.default)
    return (
        Pattern(lines.slope * np.sqrt(lines.spread) / noise),
        Pattern(parabolas.curvature * np.sqrt(parabolas.spread) / noise),
    )


@memo
def patterns(posterior: CurvePosterior) -> tuple[Pattern, Pattern]:
    """The slopes and the bends in a fit's residuals."""
    return slopes_and_bends(posterior.target.trees, retrodict(posterior).residual)


def trees_with_a_pattern(posterior: CurvePosterior) -> list[int]:
    """The trees whose residuals clearly slope or bend."""
    slopes, bends = patterns(posterior)
    return sorted({*slopes.trees, *bends.trees})


def share_in_band(inside: Flags) -> Literal["too few", "about right", "more"]:
    """How the share of measurements in their 90% band compares with 90%, allowing two standard errors for chance."""
    gap, chance = inside.mean() - 0.9, 2 * np.sqrt(0.9 * 0.1 / len(inside))
    return "too few" if gap < -chance else "more" if gap > chance else "about right"
