"""What the raw rings and censuses show, and what they give by plain arithmetic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import Site
from treegrowth.memo import memo
from treegrowth.rings import biomass


@memo
def cores(site: Site, tree_id: str) -> pd.DataFrame:
    """Ring widths, years by cores."""
    return site.rings[site.rings.tree_id == tree_id].pivot(index="year", columns="core", values="width")


def disagreement(widths: pd.DataFrame) -> float:
    """The median ratio of the widest core to the narrowest, in years with more than one."""
    several = widths[(widths > 0).sum(axis=1) > 1].where(widths > 0)
    return float((several.max(axis=1) / several.min(axis=1)).median())


def _subtract(site: Site, rings: pd.DataFrame) -> pd.Series:
    """The diameter at the end of each ring's year: that at coring, less twice every later ring of its core."""
    by_core = rings.groupby(["tree_id", "core"]).width
    later = by_core.transform("sum") - by_core.cumsum()
    return rings.tree_id.map(site.trees.cored_diameter) - CM_PER_MM_OF_RADIUS * later


@memo
def subtracted(site: Site, tree_id: str) -> pd.DataFrame:
    """Year-end diameters, years by cores."""
    rings = site.rings[site.rings.tree_id == tree_id]
    return rings.assign(size=_subtract(site, rings)).pivot(index="year", columns="core", values="size")


@memo
def subtracted_stand(records: RingRecords) -> pd.DataFrame:
    """Mg/ha by year, had every tree given only its thinnest core, its mean, or its thickest.

    Before its earliest ring, a tree is left out: arithmetic has nothing to say there.
    """
    site, years = records.site, records.reported_years
    rings = site.rings[site.rings.tree_id.isin(records.ids)]
    by_core = rings.groupby(["tree_id", "core"]).width
    sizes = rings.assign(size=_subtract(site, rings)).pivot(index=["tree_id", "core"], columns="year", values="size")
    sizes, thickness = sizes.reindex(columns=years), by_core.mean().groupby("tree_id")
    mean = sizes.groupby("tree_id").mean()
    thinnest, thickest = (
        sizes.loc[cores].droplevel("core").fillna(mean) for cores in (thickness.idxmin(), thickness.idxmax())
    )
    kinds = {"Narrowest rings": thinnest, "Average of the cores": mean, "Widest rings": thickest}
    return pd.DataFrame({name: biomass.stand_biomass(records, each) for name, each in kinds.items()})


@memo
def fates(records: RingRecords) -> pd.DataFrame:
    """A row for each tree: its distance, its first and last census year, its last diameter, and what became of it."""
    taped = records.readings[~records.readings.at_coring].groupby("tree_id")
    table = records.table.assign(first=taped.year.min(), last=taped.year.max())
    table["diameter"] = table.cored_diameter.fillna(taped.diameter.last())
    final = (
        table["plot"].map({plot: spans[-1][0] for plot, spans in records.site.censuses.items() if spans}).astype(float)
    )
    fate = np.select([table.last_ring.notna(), table["last"] < final], ["Cored", "Died uncored"], "Alive, not cored")
    return table.assign(fate=fate)


def middle_sizes(fates: pd.DataFrame) -> dict[bool, float]:
    """The median last diameter, of the cored trees and of the rest."""
    return fates.groupby(fates.fate == "Cored").diameter.median().to_dict()


@dataclass(frozen=True)
class Fading:
    """How many trees stood in one year, and how many of those were later cored."""

    year: int
    trees: int
    cored: int


@memo
def fading(records: RingRecords) -> Fading:
    """Of the trees alive at the first census of all the plots, how many were later cored."""
    year = biomass.first_complete_year(records)
    then = records.readings.tree[(records.readings.year == year) & ~records.readings.at_coring]
    return Fading(year, max(len(then), 1), int(records.table.last_ring.iloc[then].notna().sum()))


@memo
def matching_trees(site: Site, tree_id: str, years: int = 40) -> tuple[pd.DataFrame, int] | None:
    """Recent mean widths of three trees of this one's species (years by trees), and the year when all were narrowest.

    A ring is judged against its neighbours in time, so that a slow tree counts as much as a fast one.
    """
    kin = site.trees.index[site.trees.species == site.trees.species[tree_id]]
    rings = site.rings[site.rings.tree_id.isin(kin) & site.rings.year.between(site.last_year - years, site.last_year)]
    widths = rings.pivot_table(index="year", columns="tree_id", values="width").dropna(axis=1)
    if widths.shape[1] < 3 or len(widths) < 10:
        return None
    widths = widths[widths.mean().nlargest(3).index]
    return widths, int((widths / widths.rolling(7, center=True).median()).max(axis=1).idxmin())
