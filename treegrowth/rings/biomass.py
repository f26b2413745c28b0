"""From latent diameters to the biomass of trees, species and the stand."""

from statistics import NormalDist
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags, Floats, Numbers
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import SMALLEST_COUNTED_CM
from treegrowth.data.species import Equation
from treegrowth.memo import memo

CARBON_SHARE = 0.5
EQUATION_SD = 0.15
"""How far published equations for one species differ, as a standard deviation of log biomass."""
N = TypeVar("N")


class Total(NamedTuple, Generic[N]):
    """A quantity of the stand, such as a year's biomass or a gain, with the sources of its uncertainty."""

    mean: N
    q05: N
    """With q95, the 90% interval for these plots. It covers the fit and the equations."""
    q95: N
    fit_q05: N
    """With fit_q95, the interval if the equations were exact. Compare this one with biomass from the tapes."""
    fit_q95: N
    sd_fit: N
    sd_equations: N
    sd_plots: N
    """The standard error of the mean of the plots, as an estimate of the forest around them. NaN for one plot."""


def total(draws: Floats, fit_only: Floats, plots: Floats) -> Total[Floats]:
    """Summarise draws with and without the equations' error, and each plot's mean, along their first axis."""
    draws, fit_only = draws.astype(float), fit_only.astype(float)
    mean = draws.mean(axis=0)
    sd_plots = plots.std(axis=0, ddof=1) / np.sqrt(len(plots)) if len(plots) > 1 else np.nan * mean
    (low, high), (fit_low, fit_high) = (np.quantile(each, (0.05, 0.95), axis=0) for each in (draws, fit_only))
    # The factors have mean 1 whatever the fit says, so the two variances add up to that of the draws.
    return Total(mean, low, high, fit_low, fit_high, fit_only.std(axis=0), (draws - fit_only).std(axis=0), sd_plots)


def equation_factors(records: RingRecords, draws: int, rng: np.random.Generator) -> Floats:
    """By species and draw, the true biomass over the equation's. Species with the same equation share a factor."""
    # Evenly spaced quantiles in a random order add less noise than random draws would.
    factors = np.exp([NormalDist(0, EQUATION_SD).inv_cdf((n + 0.5) / draws) for n in range(draws)])
    equations = list(map(records.site.equation, records.species_codes))
    drawn = {equation: rng.permutation(factors / factors.mean()) for equation in dict.fromkeys(equations)}
    return np.array([drawn[equation] for equation in equations], np.float32)


def kilograms(diameter: Numbers, equation: Equation | None) -> Floats:
    """A tree's biomass above ground. Like all that follows from it, it is NaN for a species with no equation."""
    b0, b1 = equation or (np.nan, 1)
    return np.exp(b0) * np.maximum(diameter, 0) ** b1


@memo
def _first_census(records: RingRecords) -> pd.DataFrame:
    """By tree id, the year and the diameter with which it entered the censuses."""
    readings = records.site.readings
    return readings[~readings.at_coring].groupby("tree_id").first()


def trees_per_hectare(records: RingRecords, tree: int, diameter: Numbers) -> Floats:
    """How many trees in a hectare this one stands for, in the mean of the plots. NaN if its plot has no area."""
    table, site, design = records.table, records.site, records.site.design
    plot, size = table["plot"].iloc[tree], np.inf
    counts: Flags | bool = True
    if not records.with_census:
        size = table.cored_diameter.iloc[tree]
    elif not table.in_census.iloc[tree]:
        counts = False
    elif design.nested_census:
        entry = _first_census(records).loc[records.ids[tree]]
        size = np.maximum(diameter, entry.diameter)
        # A late arrival in a larger class stands outside the smaller nests, whose trees stood for it until then.
        if any(last < entry.year for _, last in site.censuses[plot]):
            counts = np.greater_equal(diameter, design.class_floor(entry.diameter))
    return counts / design.searched(plot, size) / len(records.plots)


def per_hectare(records: RingRecords, tree: int, diameter: Floats) -> Floats:
    """What one tree of this diameter adds to the mean of the plots, in Mg/ha."""
    return trees_per_hectare(records, tree, diameter) * kilograms(diameter, records.equation(tree)) / 1000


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
