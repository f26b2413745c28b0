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
    diameter = history.diameter[tree][:, living]
    mass = biomass.kilograms(diameter, records.equation(tree))
    return Life(records.years[living], history.increment[tree][:, living], diameter, mass) if living.any() else None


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


def stand_table(records: RingRecords, history: History) -> pd.DataFrame:
    """The stand's biomass, carbon and their flows, with a row for each year."""
    columns = _intervals("biomass_Mg_ha", history.biomass)
    columns |= _intervals("carbon_Mg_ha", biomass.CARBON_SHARE * history.biomass)
    for flow in FLOWS:
        columns |= _intervals(f"{flow}_Mg_ha_year", getattr(history, flow))
    return pd.DataFrame({"year": records.reported_years, **columns})


def species_table(records: RingRecords, history: History) -> pd.DataFrame:
    """Biomass and carbon, with a row for each species and year."""
    return pd.concat(
        pd.DataFrame(
            {"species": species, "year": records.reported_years}
            | _intervals("biomass_Mg_ha", levels)
            | _intervals("carbon_Mg_ha", biomass.CARBON_SHARE * levels)
        )
        for species, levels in zip(records.species_codes, history.species_biomass, strict=True)
    )


def tree_table(records: RingRecords, history: History) -> pd.DataFrame:
    """Increment, diameter and biomass, with a row for each tree and year."""
    tables = []
    for tree_id, species in zip(records.ids, records.species, strict=True):
        if one := life(records, history, tree_id):
            # The biomass equations do not hold for smaller stems.
            mass = np.where(one.diameter[2] >= SMALLEST_COUNTED_CM, one.kilograms, np.nan)
            columns = {"tree_id": tree_id, "species": species, "year": one.years}
            for name, levels in (("increment_mm", one.increment), ("diameter_cm", one.diameter), ("biomass_kg", mass)):
                columns |= _intervals(name, levels[[2, 0, 4]], "median")
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables)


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
    return np.exp(effects.reshape(3, len(records.species_codes), -1)[:, :, : len(records.reported_years)])


def fast_over_slow(tree_sd: float) -> float:
    """How many times faster a tree at the 95th percentile grows than one at the 5th."""
    return float(np.exp(2 * distribution("norm").ppf(0.95) * tree_sd))
