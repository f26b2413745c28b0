"""From latent diameters to the biomass of trees, species and the stand."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats, Numbers
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import INNER_RADIUS_M, LARGE_TREE_CM, PLOT_RADIUS_M, SMALLEST_COUNTED_CM
from treegrowth.data.species import Equation
from treegrowth.memo import memo

CARBON_SHARE = 0.5


def kilograms(diameter: Numbers, equation: Equation | None) -> Floats:
    """A tree's biomass above ground. Like all that follows from it, it is NaN for a species with no equation."""
    b0, b1 = equation or (np.nan, 1)
    return np.exp(b0) * np.maximum(diameter, 0) ** b1


@memo
def _weights(records: RingRecords) -> Floats:
    """What a kilogram of each tree adds to the mean of the plots, in Mg/ha. NaN if their area is not known."""
    table, site = records.table, records.site
    if records.with_census:
        stands_for = table.in_census.to_numpy(float)
    else:
        stands_for = (
            np.where(site.nested & (table.cored_diameter < LARGE_TREE_CM), PLOT_RADIUS_M / INNER_RADIUS_M, 1) ** 2
        )
    return stands_for / 1000 / (site.plot_hectares or np.nan) / len(records.plots)


def per_hectare(records: RingRecords, tree: int, diameter: Floats) -> Floats:
    """What one tree of this diameter adds to the mean of the plots, in Mg/ha."""
    return _weights(records)[tree] * kilograms(diameter, records.equation(tree))


def stand_biomass(records: RingRecords, diameters: pd.DataFrame, smallest: float = SMALLEST_COUNTED_CM) -> pd.Series:
    """Mg/ha by year, from diameters by tree id and year. A tree counts where it has at least the smallest diameter."""
    sizes = diameters.reindex(list(records.ids)).to_numpy(float)
    masses = [per_hectare(records, tree, size) for tree, size in enumerate(sizes)]
    return pd.Series(np.where(sizes >= smallest, masses, 0).sum(axis=0), diameters.columns)


@memo
def measured(records: RingRecords) -> pd.Series:
    """Mg/ha straight from the tapes, in the years when every plot had a census within the one year."""
    readings = records.readings[~records.readings.at_coring]
    whole = [{first for first, last in records.site.censuses[plot] if first == last} for plot in records.plots]
    readings = readings[readings.year.isin(set.intersection(*whole))]
    # Every stem that a crew measured counts, however small.
    return stand_biomass(records, readings.groupby(["tree_id", "year"]).diameter.mean().unstack(), smallest=0)


def first_complete_year(records: RingRecords) -> int:
    """The year by which every plot has had a census. Trees that died before it are missing from all models."""
    censuses = records.site.censuses
    firsts = [next((first for first, _ in censuses[plot] if first >= records.years[0]), 0) for plot in records.plots]
    return max(firsts)
