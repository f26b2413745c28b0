"""The coordinates in which `state_space.stan` samples year effects. They change its speed, and not its answer.

A census pins the total growth of a period and says nothing of its single years. So each species' year effects are
rotated into patterns that are either pinned or free: their mean, contrasts between periods, and contrasts within one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from treegrowth.arrays import Floats, Ints

GAP_WORTH = 1.2
"""How much one gap tells of its mean year effect, as a multiple of what the prior or one ring tells of one year's."""
ROUGH_YEAR_SD = 0.4


def _contrasts(first: int, stop: int, visits: Ints) -> Iterator[Floats]:
    """Unit vectors that set the earlier years of a run against its later ones, split at its largest census if any."""
    if stop - first < 2:
        return
    inner = visits[first : stop - 1]
    split = first + 1 + int(inner.argmax()) if inner.any() else (first + stop) // 2
    contrast = np.zeros(len(visits))
    contrast[first:split], contrast[split:stop] = 1 / (split - first), -1 / (stop - split)
    yield contrast / np.linalg.norm(contrast)
    yield from _contrasts(first, split, visits)
    yield from _contrasts(split, stop, visits)


@dataclass(frozen=True, eq=False)
class YearPatterns:
    """The patterns of one species."""

    ringed: Ints
    """How many of its trees have a ring in each year."""
    gaps: Floats
    """Gaps without rings, by years: the share of each gap that each year is."""

    @cached_property
    def _visits(self) -> Ints:
        """How many gaps begin or end with the close of each year."""
        return np.diff(self.gaps > 0, axis=1, append=False).sum(axis=0)

    @cached_property
    def basis(self) -> Floats:
        """Years by patterns, orthonormal. The first is the mean of the years that the records span."""
        years = len(self.ringed)
        recorded = np.flatnonzero(self.ringed + self.gaps.sum(axis=0))
        first, stop = (recorded[0], recorded[-1] + 1) if len(recorded) else (0, years)
        single = np.eye(years)
        mean = single[first:stop].sum(axis=0) / np.sqrt(stop - first)
        return np.column_stack([mean, *_contrasts(first, stop, self._visits), *single[:first], *single[stop:]])

    @cached_property
    def rings(self) -> Floats:
        """How many rings pin each pattern. None pins the mean, since tree effects can make up for it."""
        return np.append(0, self.ringed @ self.basis[:, 1:] ** 2)

    @cached_property
    def by_gaps(self) -> Floats:
        """The precision that censuses add to each pattern."""
        return np.append(0, np.sum((self.gaps @ self.basis[:, 1:]) ** 2, axis=0)) * GAP_WORTH / ROUGH_YEAR_SD**2

    @cached_property
    def census_share(self) -> Floats:
        """For each year, the share of what is known of its period that comes from censuses."""
        known = GAP_WORTH * self.gaps.sum(axis=0)
        totals = [np.bincount(self.period, each) for each in (known, 1 + self.ringed + known)]
        return (totals[0] / totals[1])[self.period]

    @cached_property
    def period(self) -> Ints:
        """For each year, how many censuses came before it."""
        return np.append(0, np.cumsum(self._visits > 0)[:-1])


def steps(patterns: list[YearPatterns]) -> "scipy.sparse.csr_array":
    """The matrix whose product with all species' patterns, summed cumulatively, gives all their year effects."""
    sparse = scipy.sparse
    basis = sparse.csr_array(sparse.block_diag([sparse.csr_array(each.basis) for each in patterns]))
    return sparse.csr_array(basis - sparse.eye_array(basis.shape[0], k=-1) @ basis)
