"""Reading a state-space fit: ribbons, shares of variance, and tables."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats, Ints
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import SMALLEST_COUNTED_CM
from treegrowth.memo import memo
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.priors import distribution
from treegrowth.posterior.target import Posterior
from treegrowth.rings import biomass
from treegrowth.rings.history import FLOWS, History
from treegrowth.rings.ring_target import RingTarget


@dataclass(frozen=True)
class Life:
    """One tree, in the reported years when it was more likely alive than not. Arrays are quantiles by years."""

    years: Ints
    increment: Floats
    diameter: Floats
    kilograms: Floats

    def width(self, quantity: str, years: Ints) -> float:
        """The mean width of the 90% interval over these years."""
        levels = getattr(self, quantity)[:, np.isin(self.years, years)]
        return float(np.mean(levels[-1] - levels[0]))

    def weighed(self, share: float) -> "Life":
        """The same life with its biomass scaled, such as to carbon."""
        return replace(self, kilograms=share * self.kilograms)

    def holds(self, readings: pd.DataFrame) -> int:
        """How many of these diameters lie within the 90% ribbon."""
        inside = readings[readings.year.isin(self.years)]
        low, high = self.diameter[[0, -1]][:, np.searchsorted(self.years, inside.year)]
        return int(inside.diameter.between(low, high).sum())


def life(records: RingRecords, history: History, tree_id: str) -> Life | None:
    """One tree's part of a history, or None if it is not in the fit or was never likely to be alive."""
    if tree_id not in records.ids:
        return None
    tree = records.ids.index(tree_id)
    living = (history.alive[tree] >= 0.5) & (records.years <= records.site.last_year)
    levels = (each[tree][:, living] for each in (history.increment, history.diameter, history.kilograms))
    return Life(records.years[living], *levels) if living.any() else None


@memo
def variance_shares(posterior: Posterior[RingTarget]) -> dict[str, Floats]:
    """Draws of the percentage of a log ring's variance due to each source, for the stand's mix of species."""
    values, records = posterior.values(), posterior.target.trees
    mix = np.bincount(records.species_index) / len(records)
    parts = {
        "Which tree": values["tree_sd"][:, 0] ** 2,
        "Which year": values["year_sd"][:, 0] ** 2,
        "The tree's own ups and downs": values["sigma_process"] ** 2 @ mix,
    }
    if "sigma_ring" in values:
        parts["Which side was cored"] = values["sigma_ring"][:, 0] ** 2
    total = np.sum(list(parts.values()), axis=0)
    return {name: 100 * part / total for name, part in parts.items()}


def _intervals(name: str, levels: Floats, centre: str = "mean") -> dict[str, Floats]:
    return {f"{name}_{part}": values for part, values in zip((centre, "q05", "q95"), levels, strict=True)}


def _with_carbon(columns: dict[str, Floats]) -> dict[str, Floats]:
    """Columns of biomass, and then the same columns as carbon."""
    return columns | {name.replace("biomass", "carbon"): biomass.CARBON_SHARE * each for name, each in columns.items()}


def stand_table(records: RingRecords, history: History) -> pd.DataFrame:
    """The stand's biomass, carbon and their flows, with a row for each year."""
    columns = _intervals("biomass_Mg_ha", history.biomass)
    columns |= {f"biomass_Mg_ha_{name}": getattr(history, name) for name in ("sd_fit", "sd_equations", "sd_plots")}
    columns |= _intervals("biomass_Mg_ha_fit_only", history.biomass_fit_only)
    for flow in FLOWS:
        columns |= _intervals(f"biomass_{flow}_Mg_ha_year", getattr(history, flow))
    return pd.DataFrame({"year": records.reported_years} | _with_carbon(columns))


def species_table(records: RingRecords, history: History) -> pd.DataFrame:
    """Biomass and carbon, with a row for each species and year."""
    return pd.concat(
        pd.DataFrame(
            {"species": species, "year": records.reported_years} | _with_carbon(_intervals("biomass_Mg_ha", levels))
        )
        for species, levels in zip(records.species_codes, history.species_biomass, strict=True)
    )


def tree_table(records: RingRecords, history: History) -> pd.DataFrame:
    """A row for each tree and year in which it may have been alive, with its size and what it adds to the stand."""
    tree, year = np.nonzero(history.alive[:, : len(records.reported_years)])
    weight, adds = history.tree_weight[tree, year], history.tree_biomass[tree, year]

    def levels(quantiles: Floats) -> Floats:
        return quantiles[tree, :, year].T[[2, 0, 4]]

    # The biomass equations do not hold for smaller stems.
    weighable = (weight > 0) | (levels(history.diameter)[0] >= SMALLEST_COUNTED_CM)
    masses = _intervals("biomass_kg", np.where(weighable, levels(history.kilograms), np.nan), "median")
    masses |= {"biomass_kg_mean": 1000 * adds / np.where(weight > 0, weight, np.nan), "biomass_Mg_ha_mean": adds}
    return pd.DataFrame(
        {
            "tree_id": np.array(records.ids)[tree],
            "plot": records.table["plot"].to_numpy()[tree],
            "species": np.array(records.species)[tree],
            "year": records.years[year],
            "probability_alive": history.alive[tree, year],
            "counted": weight > 0,
            "weight_trees_ha": weight,
            **_intervals("increment_mm", levels(history.increment), "median"),
            **_intervals("diameter_cm", levels(history.diameter), "median"),
            **_with_carbon(masses),
        }
    )


def draws_table(records: RingRecords, history: History) -> pd.DataFrame:
    """The stand's biomass and carbon, with a row for each draw and a column for each year."""
    kinds = {"biomass_Mg_ha": history.biomass_draws, "biomass_Mg_ha_fit_only": history.fit_only_draws}
    masses = {
        f"{name}_{year}": column
        for name, draws in kinds.items()
        for year, column in zip(records.reported_years, draws.T, strict=True)
    }
    return pd.DataFrame({"draw": np.arange(len(history.biomass_draws)) + 1} | _with_carbon(masses))


def true_biomass(records: RingRecords, truth: pd.DataFrame) -> pd.Series:
    """The true biomass of a simulated site's census trees, in Mg/ha by year."""
    return biomass.stand_biomass(records, truth.reindex(columns=records.reported_years))


def biomass_in(records: RingRecords, history: History, year: int) -> float:
    """The stand's mean biomass in one year, in Mg/ha."""
    return float(history.biomass[0, year - records.years[0]])


def heaviest_species(records: RingRecords, history: History) -> list[str]:
    """The species' codes, in order of the most that each ever weighed."""
    return [records.species_codes[n] for n in np.argsort(-history.species_biomass[:, 0].max(axis=1))]


def chronologies(target: RingTarget, estimates: Estimates) -> Floats:
    """Growth as a multiple of an average year's: the 5%, 50% and 95%, by species, by reported years."""
    records, effects = target.trees, estimates.interval(target.spans["year_effect"])
    effects = effects.reshape(3, len(records.species_codes), -1)[:, :, : len(records.reported_years)]
    # With a trend or memory, a species' year effects need not average zero.
    return np.exp(effects - effects[1].mean(axis=1, keepdims=True))


def fast_over_slow(tree_sd: float) -> float:
    """How many times faster a tree at the 95th percentile grows than one at the 5th."""
    return float(np.exp(2 * distribution("norm").ppf(0.95) * tree_sd))


def well_cored_species(records: RingRecords) -> list[str]:
    """Those with at least five cored trees, or else the best there is; the most cored first."""
    trees = records.table.species[records.rings.tree_id.unique()].value_counts()
    return list(trees.index[trees >= min(5, trees.max())])


def chronology(target: RingTarget, estimates: Estimates, species: str) -> pd.Series:
    """By reported year in which it has a ring: a species' growth as a multiple of its usual growth."""
    records = target.trees
    own = pd.Series(chronologies(target, estimates)[1, records.species_codes.index(species)], records.reported_years)
    ringed = records.rings.year[records.rings.tree_id.map(records.table.species) == species]
    return own[own.index.isin(ringed)]
