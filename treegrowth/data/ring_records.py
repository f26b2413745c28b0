"""The part of a site's records that one state-space fit sees."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from treegrowth.arrays import Ints
from treegrowth.data.site import Site
from treegrowth.data.species import Equation
from treegrowth.data.trees import Roster
from treegrowth.memo import memo
from treegrowth.refusal import Refusal, Validated
from treegrowth.words import count, first_few

FEWEST_YEARS = 3
NARROW_RINGS = 0.01
"""A zero ring counts as half the width below which this share of the site's other rings lie."""


class Scope(Validated):
    """Which plot, years and trees of a site a fit takes."""

    plot: str | None = None
    """None is all of them."""
    since: int = Field(default=1960, ge=1000)
    cored_only: bool = False
    first: Annotated[int, Field(ge=1)] | None = None
    dropped: tuple[str, ...] = ()

    def in_words(self) -> list[str]:
        """For a fit's label."""
        phrases = {
            f"plot {self.plot}" if self.plot else "all plots": True,
            f"from {self.since}": True,
            "cored trees only": self.cored_only,
            f"first {self.first} ids": self.first,
            f"without {first_few(self.dropped)}": self.dropped,
        }
        return [phrase for phrase, holds in phrases.items() if holds]


@dataclass(frozen=True, eq=False)
class RingRecords(Roster):
    """The data of one state-space fit. The `tree` of `rings` and `readings` is a position in `table`."""

    site: Site
    table: pd.DataFrame
    rings: pd.DataFrame
    readings: pd.DataFrame
    years: Ints
    with_census: bool
    with_factor: bool
    """Whether a tree may grow faster or slower by tape than by its rings."""
    zero_width: float
    """The width in mm that a zero ring counts as. If this is zero too, such rings are left out."""

    @cached_property
    def plots(self) -> list[str]:
        """The plots in which these trees stand."""
        return sorted(self.table["plot"].unique())

    @cached_property
    def reported_years(self) -> Ints:
        """The years for which results are shown: those up to the site's last well-covered year."""
        return self.years[self.years <= self.site.last_year]

    @cached_property
    def visits(self) -> pd.DataFrame:
        """One row for each tree and year with a reading, with the mean diameter read."""
        return self.readings.groupby(["tree", "year"], as_index=False).diameter.mean()

    @cached_property
    def zero_rings(self) -> int:
        """How many rings have no width."""
        return int((self.rings.width == 0).sum())

    @property
    def zero_rings_in_words(self) -> str:
        """A sentence on what the fit does with rings of no width, if there are any."""
        if not self.zero_rings:
            return ""
        fate = f"counts each as {self.zero_width:.2g} mm wide" if self.zero_width else "leaves such rings out"
        return (
            f"The cores have {count(self.zero_rings, 'ring')} of zero width. Zero has no logarithm, so the fit {fate}."
        )

    @cached_property
    def log_widths(self) -> pd.Series:
        """The logarithm of each ring's width as the fit takes it, or NaN for a ring that it leaves out."""
        return np.log(self.rings.width.where(self.rings.width > 0, self.zero_width or np.nan))

    def equation(self, tree: int) -> Equation | None:
        """The biomass equation of the tree at this position, if its species has one."""
        return self.site.equation(self.species[tree])

    @memo
    def names(self, dimension: str) -> tuple[str, ...]:
        """What the elements of a parameter are called, along one of its dimensions."""
        if dimension == "species_year":
            return tuple(f"{species} {year}" for species in self.species_codes for year in self.years)
        if dimension == "visit":
            return tuple(f"{self.ids[tree]} {year}" for tree, year in self.visits[["tree", "year"]].to_numpy())
        return super().names(dimension)


@lru_cache(maxsize=32)
def select(site: Site, scope: Scope, with_rings: bool, with_census: bool, published: bool) -> RingRecords:
    """The records within a scope. Trees are numbered within its plots, so each has one number in all three fits."""
    if scope.plot not in (None, *site.plots):
        raise Refusal(f"{site.source.title} has no plot {scope.plot!r}; choose from {', '.join(site.plots)}.")
    if unknown := [tree_id for tree_id in scope.dropped if tree_id not in site.trees.index]:
        raise Refusal(f"Cannot drop {unknown[0]!r}: {site.source.title} has no such tree.")
    table = site.trees[site.trees["plot"].isin([scope.plot] if scope.plot else site.plots)].iloc[: scope.first]
    table = table.assign(number=np.arange(1, len(table) + 1)).drop(list(scope.dropped), errors="ignore")
    if scope.cored_only:
        table = table[table.last_ring.notna()]
    if with_census and not any(site.censuses[plot] for plot in table["plot"].unique()):
        raise Refusal("There are no censuses of these trees, so only the model of rings alone can be fitted.")
    # A cored tree that was not taped at coring takes its size from its last census.
    untaped = table.index[table.last_ring.notna()].difference(site.readings.tree_id[site.readings.at_coring])
    anchors = site.readings.tree_id.isin(untaped) & ~site.readings.tree_id.duplicated(keep="last")
    wanted = np.where(site.readings.at_coring, with_rings, with_census | (anchors & with_rings))
    readings = site.readings[wanted & (site.readings.year >= scope.since) & site.readings.tree_id.isin(table.index)]
    table = table[table.index.isin(readings.tree_id)]
    rings = site.rings[(site.rings.year >= scope.since) & site.rings.tree_id.isin(table.index) & with_rings]
    shows_growth = len(rings) or readings.tree_id.duplicated().any()
    if not shows_growth or scope.since > site.last_year - FEWEST_YEARS:
        raise Refusal(f"Too little of the record is left from {scope.since} on: start earlier or take more trees.")
    first_year = max(scope.since, min(site.rings.year.min(), site.readings.year.min()))
    last_year = max(readings.year.max(), site.last_year, *rings.year.nlargest(1))
    narrow = site.rings.width[site.rings.width > 0].quantile(NARROW_RINGS)
    return RingRecords(
        ids=tuple(table.index),
        numbers=tuple(table.number.tolist()),
        species=tuple(table.species),
        source=site.source,
        site=site,
        table=table,
        rings=rings.assign(tree=table.index.get_indexer(rings.tree_id)),
        readings=readings.assign(tree=table.index.get_indexer(readings.tree_id)),
        years=np.arange(first_year, last_year + 1),
        with_census=with_census,
        with_factor=with_rings and not published,
        zero_width=0 if published else float(narrow) / 2,
    )
