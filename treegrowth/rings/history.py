"""Every tree's growth in every year, and the stand's biomass: what follows from the draws of a state-space fit."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import SMALLEST_COUNTED_CM
from treegrowth.posterior import estimators
from treegrowth.posterior.estimators import joined, quantiles
from treegrowth.posterior.parameters import Values
from treegrowth.posterior.target import OnWorkers, Posterior
from treegrowth.rings import biomass
from treegrowth.rings.latents import cm_per_mm, draw_tree

TREES_PER_TASK, LATENT_DRAWS = 90, 1600
FLOWS = ("growth", "recruitment", "mortality")
HISTORY_FORMAT = 2
"""Raise it when a History changes. Cached ones are then worked out again, from the same draws."""


class History(NamedTuple):
    """Each tree's growth and the stand's totals, by year.

    Totals are in Mg/ha, as rows of the mean, 5% and 95%. Masses include the equations' error, unless `fit_only`.
    """

    increment: Floats
    """Trees by RIBBON_QUANTILES by years, in mm."""
    diameter: Floats
    """The same, in cm."""
    kilograms: Floats
    """The same, of biomass."""
    alive: Floats
    """The probability, as trees by years."""
    tree_weight: Floats
    """The mean number of trees in a hectare that each stands for, as trees by years. Zero where it is not counted."""
    tree_biomass: Floats
    """The mean that each tree adds to the stand, as trees by years."""
    biomass: Floats
    biomass_fit_only: Floats
    """For checks against the tapes or a simulated truth, which are weighed by the same equations."""
    sd_fit: Floats
    sd_equations: Floats
    sd_plots: Floats
    """By year, as in `biomass.Total`."""
    biomass_draws: Floats
    """Draws by years."""
    fit_only_draws: Floats
    plot_biomass: Floats
    """Means, as plots by years."""
    species_biomass: Floats
    growth: Floats
    recruitment: Floats
    mortality: Floats
    biomass_ess: Floats
    biomass_r_hat: Floats
    """Both of the fit-only draws, since the equations' factors would hide chains that disagree."""

    @property
    def is_weighed(self) -> bool:
        """Whether these trees had the areas and the equations that biomass needs. If not, the totals are NaN."""
        return bool(np.isfinite(self.biomass).all())


def draw_history(records: RingRecords, posterior: Posterior, on_workers: OnWorkers) -> History:
    """Work out the history from evenly spaced draws of each chain."""
    chains, draws, _ = posterior.draws.shape
    within_chain = np.arange(0, draws, -(-posterior.size // LATENT_DRAWS))
    values = posterior.values((draws * np.arange(chains)[:, None] + within_chain).ravel())
    groups = np.array_split(np.arange(len(records)), min(2 + len(records) // TREES_PER_TASK, len(records)))
    parts = on_workers(follow_trees, [(records, values, trees, 0) for trees in groups])
    totals = {name: sum(part.pop(name) for part in parts) for name in ("stock", "fit_only", "plots", *FLOWS)}
    (stand,) = on_workers(summarise_stand, [(totals, chains, len(records.reported_years))])
    return History(**joined(np.concatenate, parts), **stand)


def last_year_alive(records: RingRecords, tree: int, draws: int, rng: np.random.Generator) -> Ints:
    """Draws of a tree's last year. One that disappears dies in any year up to its plot's next census."""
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
    draws, years = len(values["beta_0"]), records.years
    totals: dict[str, Floats] = {name: np.zeros((draws, len(years)), np.float32) for name in ("fit_only", *FLOWS)}
    totals["stock"] = np.zeros((len(records.species_codes), draws, len(years)), np.float32)
    totals["plots"] = np.zeros((len(records.plots), len(years)))
    # Every worker draws the same factors, since all the trees of an equation share its error.
    factors = biomass.equation_factors(records, draws, np.random.default_rng([seed, len(records)]))
    summaries: dict[str, list[Floats]] = defaultdict(list)
    for tree in trees.tolist():
        rng = np.random.default_rng([seed, tree])
        increment, diameter = draw_tree(records, values, tree, rng)
        # With the year before the first, so that the first has a growth too.
        diameter = np.hstack([diameter[:, :1] - cm_per_mm(values, tree) * increment[:, :1], diameter])
        calendar = np.append(years[0] - 1, years)
        alive: Flags = (calendar <= last_year_alive(records, tree, draws, rng)[:, None]) & (diameter > 0)
        counted = alive & (diameter >= SMALLEST_COUNTED_CM) & (calendar > last_overlooked(records, tree))
        species, plot = records.species_index[tree], records.plots.index(records.table["plot"].iloc[tree])
        weight = (counted * biomass.trees_per_hectare(records, tree, diameter)).astype(np.float32)
        by_equation = biomass.kilograms(diameter, records.equation(tree)).astype(np.float32) / 1000
        tonnes = by_equation * factors[species][:, None]
        stock, was, now = weight * tonnes, weight[:, :-1], weight[:, 1:]
        totals["fit_only"] += now * by_equation[:, 1:]
        totals["stock"][species] += stock[:, 1:]
        totals["growth"] += np.diff(tonnes) * was * (now > 0)
        # In a nested census, a tree that outgrows its nest hands part of its weight to the recruits outside it.
        totals["recruitment"] += tonnes[:, 1:] * (now - was) * (now > 0)
        totals["mortality"] += stock[:, :-1] * (now == 0)
        adds = stock[:, 1:].mean(axis=0, dtype=float)
        totals["plots"][plot] += len(records.plots) * adds
        summaries["tree_biomass"].append(adds)
        summaries["tree_weight"].append(now.mean(axis=0, dtype=float))
        summaries["kilograms"].append(1000 * quantiles(tonnes[:, 1:]))
        summaries["increment"].append(quantiles(increment))
        summaries["diameter"].append(np.maximum(quantiles(diameter[:, 1:]), 0))
        summaries["alive"].append(alive[:, 1:].mean(axis=0))
    return totals | {name: np.array(parts, np.float32) for name, parts in summaries.items()}


def summarise_stand(totals: dict[str, Floats], chains: int, reported: int) -> dict[str, Floats]:
    """The mean, 5% and 95% of each total in each reported year, and how well the stand's biomass is sampled."""

    def summary(draws: Floats) -> Floats:
        return np.vstack([draws.mean(axis=0, dtype=float), quantiles(draws, (0.05, 0.95))])[:, :reported]

    stand, fit_only, plots = (
        each[:, :reported] for each in (totals["stock"].sum(axis=0), totals["fit_only"], totals["plots"])
    )
    total = biomass.total(stand, fit_only, plots)
    sampled = estimators.describe_pooled(fit_only.reshape(chains, -1, reported), np.zeros(len(stand), bool))
    return {name: summary(totals[name]) for name in FLOWS} | {
        "biomass": np.array([total.mean, total.q05, total.q95]),
        "biomass_fit_only": summary(fit_only),
        "sd_fit": total.sd_fit,
        "sd_equations": total.sd_equations,
        "sd_plots": total.sd_plots,
        "biomass_draws": stand,
        "fit_only_draws": fit_only,
        "plot_biomass": plots,
        "species_biomass": np.array([summary(draws) for draws in totals["stock"]]),
        "biomass_ess": sampled["ess_bulk"],
        "biomass_r_hat": sampled["r_hat"],
    }
