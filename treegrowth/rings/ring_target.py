"""The state-space model, fitted to a site's records."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Ints
from treegrowth.data.ring_records import RingRecords
from treegrowth.drivers.terms import EFFECT, EFFECT_PRIOR, Design
from treegrowth.posterior.estimators import RIBBON_QUANTILES
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import Prior, PriorValues
from treegrowth.posterior.target import ModelTarget, OnWorkers, Posterior
from treegrowth.rings.history import FLOWS, HISTORY_FORMAT, History, draw_history
from treegrowth.rings.ring_arrays import arrays_of
from treegrowth.rings.ring_drivers import RingDrivers
from treegrowth.rings.state_space import StateSpace

YEAR_CORRELATION = Parameter("year_correlation", "ρ", "how much a year resembles the one before", "", per=None)


@dataclass(eq=False)
class RingTarget(ModelTarget):
    """Rings, censuses or both, of the trees of some plots."""

    model: StateSpace
    trees: RingRecords
    prior_values: PriorValues = field(default_factory=dict)
    chosen_drivers: RingDrivers | None = None
    results_type = History

    @cached_property
    def drivers(self) -> RingDrivers:
        """Those of the fit, which may be none."""
        return self.chosen_drivers or RingDrivers(self.trees)

    @property
    def design(self) -> Design:
        """The terms of those drivers."""
        return self.drivers.design

    @override
    def names(self, dimension: str) -> tuple[str, ...]:
        return self.design.names if dimension == "term" else super().names(dimension)

    @property
    @override
    def parameters(self) -> tuple[Parameter, ...]:
        *first, last = self.model.parameters
        added = [*([EFFECT] if self.design.terms else []), *([YEAR_CORRELATION] if self.drivers.has_memory else [])]
        return (*first, *added, last)

    @property
    @override
    def priors(self) -> tuple[Prior, ...]:
        return (*self.model.priors, *([EFFECT_PRIOR] if self.design.terms else []))

    @override
    def stan_data(self) -> dict[str, Any]:
        prior = EFFECT_PRIOR.stan_data(self.prior_values if self.design.terms else {})
        return self.model.stan_data(self.trees, self.prior_values) | self.drivers.stan_data() | prior

    @override
    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return self.model.start(self.trees, rng) | self.drivers.start(rng)

    @override
    def rough_variances(self) -> dict[str, Any]:
        own = self.model.rough_variances(self.trees)
        return own and own | self.drivers.rough_variances

    @override
    def results(self, posterior: Posterior, on_workers: OnWorkers) -> History:
        return draw_history(self.trees, posterior, on_workers)

    @override
    def observed(self) -> dict[str, dict[str, Any]]:
        tables = {"reading": (self.trees.readings, "diameter"), "ring": (self.trees.rings, "width")}
        return {
            kind: {"tree_id": table.tree_id.to_numpy(str), "year": table.year.to_numpy(), name: table[name].to_numpy()}
            for kind, (table, name) in tables.items()
            if len(table)
        }

    @override
    def results_dataset(self, results: History) -> Any:
        import xarray

        records, latent, total = self.trees, ("tree", "quantile", "year"), ("statistic", "reported_year")
        return xarray.Dataset(
            {
                "increment_mm": (latent, results.increment),
                "diameter_cm": (latent, results.diameter),
                "probability_alive": (("tree", "year"), results.alive),
                "species_biomass_Mg_ha": (("species", *total), results.species_biomass),
                **{
                    f"{name}_Mg_ha": (total, getattr(results, name)) for name in ("biomass", "biomass_fit_only", *FLOWS)
                },
                **{
                    f"{name}_Mg_ha": ("reported_year", getattr(results, name))
                    for name in ("sd_fit", "sd_equations", "sd_plots")
                },
                "biomass_draws_Mg_ha": (("biomass_draw", "reported_year"), results.biomass_draws),
                "fit_only_draws_Mg_ha": (("biomass_draw", "reported_year"), results.fit_only_draws),
                "plot_biomass_Mg_ha": (("plot", "reported_year"), results.plot_biomass),
                "tree_biomass_Mg_ha": (("tree", "year"), results.tree_biomass),
            },
            coords={
                "tree": list(records.ids),
                "species": list(records.species_codes),
                "plot": records.plots,
                "year": records.years,
                "reported_year": records.reported_years,
                "quantile": list(RIBBON_QUANTILES),
                "statistic": ["mean", "q05", "q95"],
            },
        )

    def results_depend_on(self) -> Any:
        """Biomass depends on who the trees are, and when they were looked for."""
        records, site = self.trees, self.trees.site
        weighing = [site.design.model_dump_json(), list(map(site.equation, records.species_codes))]
        # Stan never sees the year of a tree's only visit, nor any visit from before the fit's first year.
        seen = site.readings[site.readings.tree_id.isin(records.ids)].to_csv(index=False)
        return [records.table.to_csv(), seen, HISTORY_FORMAT, site.censuses, records.reported_years, weighing]

    @cached_property
    def tree_columns(self) -> Ints:
        """A tree's effect, its factor and its diameters. A tree with few visits repeats its last."""
        visits = np.bincount(arrays_of(self.trees).visit_tree)
        nth = np.minimum(np.arange(visits.max())[:, None], visits - 1)
        diameters = self.spans["visit_diameter"].start + np.cumsum(visits) - visits + nth
        own = [self.spans[each.name].start + np.arange(len(visits)) for each in self.parameters if each.per == "tree"]
        return np.vstack([*own, diameters])

    @property
    @override
    def heavy_by_design(self) -> slice:
        spans = [self.spans[name] for name in ("log_factor", "visit_diameter") if name in self.spans]
        return slice(spans[0].start, spans[-1].stop) if spans else slice(0)

    @property
    @override
    def other_columns(self) -> dict[str, tuple[tuple[str, ...], Ints]]:
        records, positions = self.trees, np.arange(len(self.columns))
        effects = positions[self.spans["year_effect"]].reshape(len(records.species_codes), -1)
        return {
            "species": (records.species_codes, np.vstack([positions[self.spans["sigma_process"]], effects.T])),
            "year": (tuple(map(str, records.years)), effects),
        }
