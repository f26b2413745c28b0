"""Where rings and tapes agree, where they differ, and what a fit gains from having both."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.ring_records import RingRecords, Scope
from treegrowth.data.site import Site
from treegrowth.memo import memo
from treegrowth.refusal import Refusal
from treegrowth.rings import biomass, ring_facts
from treegrowth.rings.history import History
from treegrowth.rings.state_space import CENSUS, RINGS

FEWEST_TO_JUDGE, LEAST_HELD, MOST_ON_ONE_SIDE = 20, 0.85, 0.1
SHORTEST_SPAN = 5
"""Over fewer years than this, a tree's gain by tape is mostly tape error."""


@dataclass(frozen=True)
class Tally:
    """How many held-out measurements lie below, inside and above their 90% intervals."""

    below: int
    inside: int
    above: int

    @property
    def total(self) -> int:
        """How many measurements there are."""
        return self.below + self.inside + self.above

    @property
    def can_judge(self) -> bool:
        """Whether there are enough measurements for a verdict."""
        return self.total >= FEWEST_TO_JUDGE

    @property
    def is_lopsided(self) -> bool:
        """Whether one side has over twice its share of the measurements, and most of those that are outside."""
        fewer, more = sorted((self.below, self.above))
        return more > MOST_ON_ONE_SIDE * self.total and more > 2 * fewer

    @property
    def passes(self) -> bool:
        """Whether enough measurements are inside, and the others are not heaped on one side."""
        return self.inside >= LEAST_HELD * self.total and not self.is_lopsided


def tally(measurements: pd.DataFrame) -> Tally:
    """Count some rows of `HeldOut.measurements`."""
    below, above = (measurements.measured < measurements.q05).sum(), (measurements.measured > measurements.q95).sum()
    return Tally(int(below), int(len(measurements) - below - above), int(above))


def clearest_case(measurements: pd.DataFrame) -> str:
    """A tree with many measurements outside on the commoner side: the second worst, as the worst is often odd."""
    counts = tally(measurements)
    side = -1 if counts.below >= counts.above else 1
    outside = ~measurements.held & (side * (measurements.measured - measurements["median"]) > 0)
    ranked = outside.groupby(measurements.tree_id).agg(["sum", "size"]).sort_values(["sum", "size"])
    return str(ranked.index[-2:][0])


@memo
def gains(records: RingRecords) -> pd.DataFrame:
    """By tree id, the cm gained by `tape` and by `rings` between its first and last measurement that rings span."""
    widths = records.rings.groupby(["tree_id", "year"]).width.mean()
    taped, rows = records.site.readings.groupby(["tree_id", "year"]).diameter.mean(), {}
    for tree_id in widths.index.unique("tree_id"):
        rings = widths[tree_id]
        tapes = taped[tree_id].loc[rings.index[0] - 1 : rings.index[-1]]
        if len(tapes) and tapes.index[-1] - tapes.index[0] >= SHORTEST_SPAN:
            between = rings.reindex(range(tapes.index[0] + 1, tapes.index[-1] + 1))
            rows[tree_id] = (tapes.iloc[-1] - tapes.iloc[0], CM_PER_MM_OF_RADIUS * between.sum(skipna=False))
    table = pd.DataFrame(list(rows.values()), list(rows), ["tape", "rings"], dtype=float)
    return table[table.rings > 0]


def typical_ratio(gained: pd.DataFrame) -> float:
    """The median over trees of the gain by tape over the gain by rings."""
    return float((gained.tape / gained.rings).median())


@memo
def factor_elsewhere(site: Site, scope: Scope) -> tuple[int, float, float] | None:
    """The ring-to-tape factor in the site's other plots: their number of trees, its value, and its width as a prior."""
    if scope.plot is None or len(site.plots) < 2:
        return None
    everywhere = RINGS.records(site, scope.replace(plot=None))
    gained = gains(everywhere)
    gained = gained[(everywhere.table["plot"].reindex(gained.index) != scope.plot) & (gained.tape > 0)]
    if len(gained) < FEWEST_TO_JUDGE:
        return None
    # This plot's mean differs from the others' by chance in both.
    spread, here = np.log(gained.tape / gained.rings).std(), (everywhere.table["plot"] == scope.plot).sum()
    width = float(spread * np.sqrt(1 / len(gained) + 1 / here))
    return len(gained), round(typical_ratio(gained), 2), max(round(width, 2), 0.02)


@memo
def uncored_trees(records: RingRecords) -> list[str]:
    """Trees with no rings but repeated visits. Those with cored relatives, many visits and much growth come first."""
    taped = records.readings.groupby("tree_id").diameter
    cored = records.table[records.table.index.isin(records.rings.tree_id)]
    table = records.table.drop(cored.index).assign(visits=taped.size(), gain=taped.last() - taped.first())
    table = table.assign(has_relatives=table.species.isin(cored.species), score=table.visits * table.gain)
    return list(table[table.visits > 1].sort_values(["has_relatives", "score"], ascending=False).index)


@memo
def _fates(records: RingRecords) -> np.ndarray:
    return ring_facts.fates(records).fate.to_numpy()


def biomass_by_fate(records: RingRecords, history: History) -> pd.DataFrame:
    """Mg/ha as years by fates: of the trees that were later cored, that were alive but not cored, and that died."""
    years = records.reported_years
    return pd.DataFrame(history.tree_biomass[:, : len(years)], columns=years).groupby(_fates(records)).sum().T


def size_difference(cored: RingRecords, alone: History, everyone: RingRecords, joined: History, year: int) -> float:
    """How many Mg/ha heavier the same cored trees are in one year by rings alone than by rings and censuses."""

    def weighed(records: RingRecords, history: History) -> float:
        medians = pd.DataFrame({year: history.diameter[:, 2, year - records.years[0]]}, list(records.ids))
        return float(biomass.stand_biomass(cored, medians)[year])

    return weighed(cored, alone) - weighed(everyone, joined)


def period(records: RingRecords) -> tuple[int, int]:
    """The years over which to report a gain: from the first census of every plot, if there is one, to the end."""
    first, last = int(records.reported_years[0]), int(records.reported_years[-1])
    census = biomass.first_complete_year(records) if records.with_census else first
    return (census if first <= census < last else first), last


@memo
def taped_plots(site: Site, scope: Scope) -> pd.Series:
    """Each plot's Mg/ha from its tapes, in the last year in which all had a census. That year is the name."""
    masses = {}
    for plot in site.plots:
        # A plot without enough censuses has nothing to add.
        with suppress(Refusal):
            masses[plot] = biomass.measured(CENSUS.records(site, scope.replace(plot=plot)))
    table = pd.DataFrame(masses).dropna()
    return table.iloc[-1] if len(table) else pd.Series(dtype=float)
