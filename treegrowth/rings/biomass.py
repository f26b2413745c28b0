"""From latent diameters to the biomass of trees, species and the stand."""

from typing import Any

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags, Floats, Ints, Numbers
from treegrowth.checks.predictive import quantiles
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import INNER_RADIUS_M, LARGE_TREE_CM, PLOT_RADIUS_M, SMALLEST_COUNTED_CM
from treegrowth.data.species import Equation
from treegrowth.memo import memo
from treegrowth.models.model import Values
from treegrowth.posterior import estimators
from treegrowth.rings.latents import draw_tree

CARBON_SHARE = 0.5
FLOWS = ("growth", "recruitment", "mortality")


def kilograms(diameter: Numbers, equation: Equation | None) -> Floats:
    """Above ground. Like all that follows from it, NaN for a species with no equation."""
    b0, b1 = equation or (np.nan, 1)
    return np.exp(b0) * np.maximum(diameter, 0) ** b1


def per_hectare(records: RingRecords) -> Floats:
    """What a kilogram of each tree adds to the mean of the plots, in Mg/ha. NaN if their area is not known."""
    table, site = records.table, records.site
    if records.with_census:
        stands_for = table.in_census.to_numpy(float)
    else:
        stands_for = (
            np.where(site.nested & (table.cored_diameter < LARGE_TREE_CM), PLOT_RADIUS_M / INNER_RADIUS_M, 1) ** 2
        )
    return stands_for / 1000 / (site.plot_hectares or np.nan) / len(records.plots)


def last_year_alive(records: RingRecords, tree: int, draws: int, rng: np.random.Generator) -> Ints:
    """A tree that disappears dies in any year up to the end of its plot's next census, all equally likely."""
    row, seen = records.table.iloc[tree], int(records.readings.year[records.readings.tree == tree].max())
    if len(records.rings) and row.last_ring > seen:
        seen = int(row.last_ring)
    if not (records.with_census and row.in_census):
        return np.full(draws, seen)
    missed = [last for first, last in records.site.censuses[row["plot"]] if first > seen]
    return rng.integers(seen, missed[0], draws) if missed else np.full(draws, records.years[-1])


def last_overlooked(records: RingRecords, tree: int) -> int:
    """The end of the last census that came before a recruit's first; zero for any other tree."""
    site = records.site
    seen = site.readings.year[(site.readings.tree_id == records.ids[tree]) & ~site.readings.at_coring]
    if not records.with_census or seen.empty:
        return 0
    return max((last for _, last in site.censuses[records.table["plot"].iloc[tree]] if last < seen.min()), default=0)


def follow_trees(records: RingRecords, values: Values, trees: Ints, seed: int) -> dict[str, Floats]:
    """Summaries of these trees, and draws by years of what they add to the stand. This is a worker's job."""
    draws, years, weights = len(values["beta_0"]), records.years, per_hectare(records)
    totals = {name: np.zeros((draws, len(years)), np.float32) for name in FLOWS}
    totals["stock"] = np.zeros((len(records.species_codes), draws, len(years)), np.float32)
    summaries: dict[str, list[Any]] = {"increment": [], "diameter": [], "alive": []}
    for tree in trees.tolist():
        rng = np.random.default_rng([seed, tree])
        increment, diameter = draw_tree(records, values, tree, rng)
        # With the year before the first, so that the first has a growth too.
        diameter = np.hstack([diameter[:, :1] - CM_PER_MM_OF_RADIUS * increment[:, :1], diameter])
        calendar = np.append(years[0] - 1, years)
        alive: Flags = (calendar <= last_year_alive(records, tree, draws, rng)[:, None]) & (diameter > 0)
        counted = alive & (diameter >= SMALLEST_COUNTED_CM) & (calendar > last_overlooked(records, tree))
        mass = (weights[tree] * kilograms(diameter, records.equation(tree))).astype(np.float32)
        was, now = counted[:, :-1], counted[:, 1:]
        totals["stock"][records.species_index[tree]] += mass[:, 1:] * now
        totals["growth"] += np.diff(mass) * (was & now)
        totals["recruitment"] += mass[:, 1:] * (now & ~was)
        totals["mortality"] += mass[:, :-1] * (was & ~now)
        summaries["increment"].append(quantiles(increment))
        summaries["diameter"].append(np.maximum(quantiles(diameter[:, 1:]), 0))
        summaries["alive"].append(alive[:, 1:].mean(axis=0))
    return totals | {name: np.array(parts, np.float32) for name, parts in summaries.items()}


def summarise_stand(totals: dict[str, Floats], chains: int, reported: int) -> dict[str, Floats]:
    """The mean, 5% and 95% of each total in each reported year, and how well the stand's biomass is sampled."""

    def summary(draws: Floats) -> Floats:
        return np.vstack([draws.mean(axis=0, dtype=float), quantiles(draws, (0.05, 0.95))])[:, :reported]

    stand = totals["stock"].sum(axis=0)
    sampled = estimators.describe_pooled(stand[:, :reported].reshape(chains, -1, reported), np.zeros(len(stand), bool))
    return {name: summary(totals[name]) for name in FLOWS} | {
        "biomass": summary(stand),
        "species_biomass": np.array([summary(draws) for draws in totals["stock"]]),
        "biomass_ess": sampled["ess_bulk"],
        "biomass_r_hat": sampled["r_hat"],
    }


@memo
def measured(records: RingRecords) -> pd.Series:
    """Mg/ha straight from the tapes, in the years when every plot had a census within the one year."""
    readings = records.readings[~records.readings.at_coring]
    whole = [{first for first, last in records.site.censuses[plot] if first == last} for plot in records.plots]
    readings = readings[readings.year.isin(set.intersection(*whole))]
    weights = per_hectare(records)
    mass = [weights[row.tree] * kilograms(row.diameter, records.equation(row.tree)) for row in readings.itertuples()]
    return pd.Series(mass, readings.year, float).groupby(level=0).sum()


def first_complete_year(records: RingRecords) -> int:
    """Before every plot has had a census, trees that died are missing even from the census models."""
    censuses = records.site.censuses
    firsts = [next((first for first, _ in censuses[plot] if first >= records.years[0]), 0) for plot in records.plots]
    return max(firsts)
