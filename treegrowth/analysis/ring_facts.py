"""What the raw rings and censuses show, and what they give by plain arithmetic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.analysis import biomass
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import SMALLEST_COUNTED_CM, Site
from treegrowth.memo import memo


@memo
def cores(site: Site, tree_id: str) -> pd.DataFrame:
    """Ring widths, years by cores."""
    return site.rings[site.rings.tree_id == tree_id].pivot(index="year", columns="core", values="width")


def disagreement(widths: pd.DataFrame) -> float:
    """The median ratio of the widest core to the narrowest, in years with more than one."""
    several = widths[(widths > 0).sum(axis=1) > 1].where(widths > 0)
    return float((several.max(axis=1) / several.min(axis=1)).median())


@memo
def subtracted(site: Site, tree_id: str) -> pd.DataFrame:
    """Year-end diameters, years by cores: the diameter at coring, less twice every later ring."""
    widths = cores(site, tree_id)
    later = widths.fillna(0).iloc[::-1].cumsum().iloc[::-1] - widths
    return site.trees.cored_diameter[tree_id] - CM_PER_MM_OF_RADIUS * later


@memo
def subtracted_stand(records: RingRecords) -> pd.DataFrame:
    """Mg/ha by year, had every tree given only its thinnest core, its mean, or its thickest.

    Before its earliest ring, a tree is left out: arithmetic has nothing to say there.
    """
    total = pd.DataFrame(0.0, records.reported_years, ["Thinnest cores", "Mean of the cores", "Thickest cores"])
    for tree_id, species, weight in zip(records.ids, records.species, biomass.per_hectare(records), strict=True):
        sizes = subtracted(records.site, tree_id).reindex(total.index)
        thickness = cores(records.site, tree_id).mean()
        mean = sizes.mean(axis=1)
        three = np.column_stack([sizes[thickness.idxmin()].fillna(mean), mean, sizes[thickness.idxmax()].fillna(mean)])
        total += np.where(
            three >= SMALLEST_COUNTED_CM, weight * biomass.kilograms(three, records.site.equation(species)), 0
        )
    return total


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
    year: int
    trees: int
    cored: int


@memo
def fading(records: RingRecords) -> Fading:
    """Of the trees alive at the first census of all the plots, how many were later cored."""
    year = biomass.first_complete_year(records)
    then = records.readings.tree[(records.readings.year == year) & ~records.readings.at_coring]
    return Fading(year, max(len(then), 1), int(records.table.last_ring.iloc[then].notna().sum()))
