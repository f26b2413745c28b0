"""The drivers of a state-space fit: terms of trees, and terms of years for each cored species."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from treegrowth.data.censuses import crowding
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.reading import cells, names
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.species import species_name
from treegrowth.drivers.of_trees import tree_design
from treegrowth.drivers.of_years import TREND, Weather, year_design
from treegrowth.drivers.terms import Design
from treegrowth.refusal import Refusal
from treegrowth.rings.ring_arrays import arrays_of

SMALLEST_START_CM = 1


def first_facts(records: RingRecords) -> pd.DataFrame:
    """By tree id: size and crowding in the fit's first year, since a later size contains the growth to be explained."""
    first = records.visits.drop_duplicates("tree").set_index("tree")
    widths = records.rings.groupby(["tree", "year"], as_index=False).width.mean()
    since = widths[widths.year <= widths.tree.map(first.year)].groupby("tree").width.sum()
    size = first.diameter.sub(CM_PER_MM_OF_RADIUS * since, fill_value=0).clip(SMALLEST_START_CM).set_axis(records.ids)
    traits = records.site.traits
    column = names.find("canopy", traits.columns)
    canopy = cells.canopy_classes(traits[column].reindex(records.ids).fillna(""), column) if column else None
    facts = {"size": size, "crowding": crowding(size, [records.table["plot"]]), "canopy": canopy}
    return pd.DataFrame(facts).replace({"canopy": {"unknown": None}})


@dataclass(frozen=True, eq=False)
class RingDrivers:
    """With no terms, this is the plain state-space model."""

    records: RingRecords
    of_trees: Design = field(default_factory=Design)
    of_years: Design = field(default_factory=Design)
    has_memory: bool = False
    """Whether each year's effect is correlated with the one before."""

    @classmethod
    def of(cls, records: RingRecords, drivers: Sequence[str], with_trend: bool) -> "RingDrivers":
        """The trend and the correlation between years come in only beside weather."""
        weather = [driver for driver in drivers if Weather.named(driver)]
        of_trees = of_years = Design()
        if others := [driver for driver in drivers if driver not in weather]:
            of_trees = tree_design(others, first_facts(records), records.site.traits)
        if weather and records.rings.empty:
            raise Refusal("Censuses cannot see single years, so a weather driver needs a model with rings.")
        if weather:
            of_years = year_design(weather, records.site.climate, records.years, with_trend)
        return cls(records, of_trees, of_years, bool(weather) and with_trend)

    @cached_property
    def by_species(self) -> Design:
        """The terms of years, once for each cored species, over all the year effects."""
        records, terms = self.records, []
        for term in self.of_years.terms:
            for position in np.flatnonzero(arrays_of(records).cored_trees_by_species):
                code, own = records.species_codes[position], np.eye(len(records.species_codes))[position]
                values = np.kron(own, term.values - term.values.mean())
                change = f"for {species_name(code)}, {term.change}"
                terms.append(replace(term, name=f"{term.name},{code}", values=values, change=change))
        return Design(tuple(terms), self.of_years.notes)

    @cached_property
    def design(self) -> Design:
        """Every term, in the order of Stan's `effect`."""
        return Design.joined([self.of_trees, self.by_species])

    def stan_data(self) -> dict[str, Any]:
        """The part of the program's data that describes the drivers."""
        years, bases = self.by_species.matrix, np.array([each.basis for each in arrays_of(self.records).patterns])
        patterns = np.einsum("tsy,syp->tsp", years.reshape(len(years), *bases.shape[:2]), bases)
        return {
            "N_tree_terms": len(self.of_trees.terms),
            "tree_drivers": self.of_trees.matrix,
            "N_year_terms": len(years),
            "year_drivers": years,
            "pattern_drivers": patterns.reshape(years.shape),
            "has_memory": int(self.has_memory),
        }

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        """Starting values for one chain."""
        effects = rng.normal(0, 0.05, len(self.design.terms))
        return {"effect": effects, "year_correlation": rng.uniform(0.5, 0.9, int(self.has_memory))}

    @property
    def _year_variances(self) -> np.ndarray:
        """Memory makes a trend much less certain, and weather more."""
        is_trend = np.array([name.startswith(f"{TREND},") for name in self.by_species.names], bool)
        return self.by_species.rough_variances * (np.where(is_trend, 1, 0.04) if self.has_memory else 0.1)

    @property
    def rough_variances(self) -> dict[str, Any]:
        """A first guess at the variances of the same parameters."""
        effects = np.append(0.4 * self.of_trees.rough_variances, self._year_variances)
        return {"effect": effects, "year_correlation": [0.1] * self.has_memory}
