"""The state-space model, put as a question to a site's records."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.checks.predictive import RIBBON_QUANTILES
from treegrowth.data.ring_records import RingRecords
from treegrowth.posterior.priors import Prior, PriorValues
from treegrowth.posterior.target import Target
from treegrowth.rings.biomass import FLOWS
from treegrowth.rings.ring_arrays import arrays_of
from treegrowth.rings.state_space import StateSpace


@dataclass(frozen=True, eq=False)
class RingTarget(Target):
    model: StateSpace
    trees: RingRecords
    prior_values: PriorValues = field(default_factory=dict)

    @property
    def priors(self) -> tuple[Prior, ...]:
        return self.model.priors

    def stan_data(self) -> dict[str, Any]:
        return self.model.stan_data(self.trees, self.prior_values)

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return self.model.start(self.trees, rng)

    def observed(self) -> dict[str, dict[str, Any]]:
        tables = {"reading": (self.trees.readings, "diameter"), "ring": (self.trees.rings, "width")}
        return {
            kind: {"tree_id": table.tree_id.to_numpy(str), "year": table.year.to_numpy(), name: table[name].to_numpy()}
            for kind, (table, name) in tables.items()
            if len(table)
        }

    def summaries(self, estimates: dict[str, Floats]) -> Any:
        import xarray

        records, latent, total = self.trees, ("tree", "quantile", "year"), ("statistic", "reported_year")
        return xarray.Dataset(
            {
                "increment_mm": (latent, estimates["increment"]),
                "diameter_cm": (latent, estimates["diameter"]),
                "probability_alive": (("tree", "year"), estimates["alive"]),
                "species_biomass_Mg_ha": (("species", *total), estimates["species_biomass"]),
                **{f"{name}_Mg_ha": (total, estimates[name]) for name in ("biomass", *FLOWS)},
            },
            coords={
                "tree": list(records.ids),
                "species": list(records.species_codes),
                "year": records.years,
                "reported_year": records.reported_years,
                "quantile": list(RIBBON_QUANTILES),
                "statistic": ["mean", "q05", "q95"],
            },
        )

    def context(self) -> Any:
        """Biomass depends on who the trees are, and when they were looked for."""
        records, site = self.trees, self.trees.site
        weighing = [site.plot_hectares, list(map(site.equation, records.species_codes))]
        return [records.table.to_csv(), site.censuses, records.reported_years, weighing]

    @cached_property
    def tree_columns(self) -> Ints:
        """A tree's effect and its diameters. A tree with few visits repeats its last."""
        visits = np.bincount(arrays_of(self.trees).visit_tree)
        nth = np.minimum(np.arange(visits.max())[:, None], visits - 1)
        diameters = self.spans["visit_diameter"].start + np.cumsum(visits) - visits + nth
        return np.vstack([self.spans["tree_effect"].start + np.arange(len(visits)), diameters])

    @property
    def heavy_by_design(self) -> slice:
        return self.spans.get("visit_diameter", slice(0))

    @property
    def other_columns(self) -> dict[str, tuple[tuple[str, ...], Ints]]:
        records, positions = self.trees, np.arange(len(self.columns))
        effects = positions[self.spans["year_effect"]].reshape(len(records.species_codes), -1)
        return {
            "species": (records.species_codes, np.vstack([positions[self.spans["sigma_process"]], effects.T])),
            "year": (tuple(map(str, records.years)), effects),
        }
