"""The rival ways in which the draws of a Gompertz curve explain one tree's record."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from treegrowth.arrays import Flags, Ints
from treegrowth.checks.jumps import time_scales
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior

TINY_RISE_CM = 2
COMMON_PERCENT = 5
FEWEST_DIVERGENCES, GATHERING = 10, 1.5


class Kind(StrEnum):
    """Every draw is of exactly one of these kinds."""

    LATER = "The rise comes later"
    OVER = "The rise is already over"
    TINY = "There is almost no rise"
    DURING = "The rise is under way"


RIVALS = (Kind.LATER, Kind.OVER, Kind.TINY)


@dataclass(frozen=True, eq=False)
class Explanations:
    """One tree's draws, sorted by the kind of curve that they make."""

    draws: dict[Kind, Ints]
    divergent: Flags
    tiny_rise_years: float
    """The typical time scale of a tiny rise. Zero if no draw has one."""

    @property
    def percent(self) -> dict[Kind, int]:
        """Each kind's share of the draws, rounded so that they add up to 100."""
        running = np.cumsum([0, *map(len, self.draws.values())]) / len(self.divergent)
        return dict(zip(self.draws, np.diff(np.round(100 * running)).astype(int).tolist(), strict=True))

    @property
    def common(self) -> list[Kind]:
        """The kinds that hold more than a few draws."""
        return [kind for kind, percent in self.percent.items() if percent >= COMMON_PERCENT]

    @property
    def are_rivals(self) -> bool:
        """Whether the record leaves open if the rise comes later, is over, or is tiny."""
        return set(RIVALS) <= set(self.common)

    @property
    def failed_share(self) -> dict[Kind, float]:
        """For each of the three rival kinds, the share of its moves that diverged."""
        return {kind: float(self.divergent[self.draws[kind]].mean()) for kind in RIVALS if len(self.draws[kind])}

    @property
    def tiny_and_divergent(self) -> Ints:
        """The divergent draws that have almost no rise."""
        return self.draws[Kind.TINY][self.divergent[self.draws[Kind.TINY]]]

    @property
    def divergences_gather(self) -> bool:
        """Whether the draws with almost no rise hold clearly more than their share of the divergences."""
        fair_share = self.divergent.mean() * len(self.draws[Kind.TINY])
        return bool(
            self.divergent.sum() >= FEWEST_DIVERGENCES and len(self.tiny_and_divergent) > GATHERING * fair_share
        )


@memo
def explanations(posterior: CurvePosterior, tree: int) -> Explanations:
    """Sort the draws by the size of the rise, and by whether it is half done before, during or after the record."""
    values, trees = posterior.values(), posterior.target.trees
    years = trees.year[trees.readings(tree)]
    half_way = values["delta_t_half"][:, tree] + trees.reference_year
    tiny = values["delta_d"][:, tree] < TINY_RISE_CM
    kinds = np.select(
        [tiny, half_way > years[-1], half_way < years[0]], [Kind.TINY, Kind.LATER, Kind.OVER], Kind.DURING
    )
    duration = float(np.median(time_scales(values, tree)[tiny])) if tiny.any() else 0
    return Explanations({kind: np.flatnonzero(kinds == kind) for kind in Kind}, posterior.divergent, duration)


def is_flat(trees: Trees, tree: int) -> bool:
    """Whether all of a tree's measurements lie within a tiny rise of each other."""
    return bool(np.ptp(trees.diameter[trees.readings(tree)]) < TINY_RISE_CM)
