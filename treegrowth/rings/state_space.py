"""The state-space model of yearly growth, seen through rings, censuses or both."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from treegrowth.data.ring_records import RingRecords, Scope, select
from treegrowth.data.site import Site
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import Containment, Hyperparameter, LogNormal, Prior, PriorValues
from treegrowth.rings.ring_arrays import arrays_of

FIXED_SIGMA_DIAMETER = 0.02
LOGISTIC_SCALE = 0.7
"""The scale of the logistic tape error, as a multiple of `sigma_diameter`. The Stan programs have it too."""
LOGS = "in logs"


def _bound(parameter: str, label: str, scale: float, positive: bool = True) -> Containment:
    bound = round(scale * (2.57 if positive else 2.32), 6)
    return Containment(
        parameter, Hyperparameter(f"{parameter}_bound", label, LOGS, bound, bound / 50, bound * 10), positive
    )


def _taught(parameter: str, what: str, median: float, width: float) -> LogNormal:
    return LogNormal(
        parameter,
        Hyperparameter(f"{parameter}_median", f"Typical {what} where there are no rings", LOGS, median, 0.05, 1.5),
        Hyperparameter(f"{parameter}_width", f"Width of that prior on the {what}", "", width, 0.02, 1),
    )


BETA_0 = _bound("beta_0", "Furthest plausible typical ring from 1 mm", 1, positive=False)
TREE_SD = _bound("tree_sd", "Largest plausible spread between trees", 1)
YEAR_SD = _bound("year_sd", "Largest plausible spread between years", 0.5)
SIGMA_PROCESS = _bound("sigma_process", "Largest plausible process noise", 1)
SIGMA_RING = _bound("sigma_ring", "Largest plausible scatter between cores", 0.5)
SIGMA_DIAMETER = _bound("sigma_diameter", "Largest plausible error of a diameter", 0.05)
# Centred on no difference, since what one forest shows need not hold in another.
# It is wide enough that a forest like Harvard's, at 1.14, is no surprise.
TAPE_FACTOR = LogNormal(
    "tape_factor",
    Hyperparameter(
        "tape_factor_median", "Typical growth by tape, as a multiple of growth by rings", "times", 1, 0.5, 2
    ),
    Hyperparameter("tape_factor_width", "Width of that prior on the tape factor", "", 0.15, 0.005, 0.5),
)
FACTOR_SD = _bound("factor_sd", "Largest plausible spread between the trees' tape factors", 0.15)
TAUGHT_YEAR_SD = _taught("year_sd", "spread between years", 0.4, 0.15)
TAUGHT_SIGMA_PROCESS = _taught("sigma_process", "process noise", 0.5, 0.3)
_ALL_PRIORS = (
    BETA_0,
    TREE_SD,
    YEAR_SD,
    SIGMA_PROCESS,
    SIGMA_RING,
    SIGMA_DIAMETER,
    TAPE_FACTOR,
    FACTOR_SD,
    TAUGHT_YEAR_SD,
    TAUGHT_SIGMA_PROCESS,
)


@dataclass(frozen=True, eq=False)
class StateSpace:
    """The state-space model, as fitted to rings, to censuses or to both."""

    name: str
    title: str
    with_rings: bool
    with_census: bool
    sampler: dict[str, Any] = field(default_factory=dict)
    program: str = "state_space.stan"
    published: bool = False
    """The source's model: no tape factor, Student-t tape errors, and zero rings left out."""

    @cached_property
    def as_published(self) -> "StateSpace":
        """The published model of the same records."""
        return replace(self, published=True, sampler=PUBLISHED_SAMPLERS.get(self.name, self.sampler))

    @property
    def with_factor(self) -> bool:
        """Whether tapes may grow faster or slower than rings. Without rings there is nothing to compare."""
        return self.with_rings and not self.published

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters that are kept and diagnosed. The last is shown while a fit runs."""
        own_factor = Parameter("log_factor", "kᵢ", "a tree's own tape factor", LOGS)
        shared_factor = (
            Parameter("tape_factor", "tape factor", "growth by tape over growth by rings", "times", per=None),
            Parameter("factor_sd", "factor sd", "spread between the trees' tape factors", LOGS, per=None),
        )
        return (
            Parameter("tree_effect", "βᵢ", "a tree's mean log increment", LOGS),
            Parameter("year_effect", "βₜₖ", "a species' good or bad year", LOGS, per="species_year"),
            *([own_factor] if self.with_factor else []),
            Parameter("visit_diameter", "D", "diameter at a visit", "cm", per="visit"),
            Parameter("sigma_process", "σ process", "a tree's own ups and downs", LOGS, per="species"),
            *([Parameter("sigma_ring", "σ ring", "scatter between cores", LOGS, per=None)] if self.with_rings else []),
            *(
                [Parameter("sigma_diameter", "σ diameter", "error of a diameter", LOGS, per=None)]
                if self.with_census
                else []
            ),
            *(shared_factor if self.with_factor else ()),
            Parameter("year_sd", "year sd", "spread between years", LOGS, per=None),
            Parameter("tree_sd", "tree sd", "spread between trees", LOGS, per=None),
            Parameter("beta_0", "β₀", "mean log increment", "log mm", per=None),
        )

    @property
    def priors(self) -> tuple[Prior, ...]:
        """The priors that apply to this choice of records."""
        from_rings = (YEAR_SD, SIGMA_PROCESS, SIGMA_RING) if self.with_rings else (TAUGHT_YEAR_SD,)
        from_census = (TAUGHT_SIGMA_PROCESS, SIGMA_DIAMETER) if self.with_census else ()
        return (BETA_0, TREE_SD, *from_rings, *from_census, *((TAPE_FACTOR, FACTOR_SD) if self.with_factor else ()))

    def records(self, site: Site, scope: Scope) -> RingRecords:
        """The part of a site's records that this model sees."""
        return select(site, scope, self.with_rings, self.with_census, self.published)

    def common_data(self, records: RingRecords, prior_values: PriorValues) -> dict[str, Any]:
        """What the fast program and the direct one both take."""
        data = {
            "N_trees": len(records),
            "N_species": len(records.species_codes),
            "N_years": len(records.years),
            "species": records.species_index + 1,
            "cored": (arrays_of(records).cored_trees_by_species > 0).astype(int),
            "has_rings": int(self.with_rings),
            "has_census": int(self.with_census),
            "has_factor": int(self.with_factor),
            "published": int(self.published),
            "fixed_sigma_diameter": FIXED_SIGMA_DIAMETER,
        }
        for prior in _ALL_PRIORS:
            # A prior that this model does not use must not change its key.
            data |= prior.stan_data(prior_values if prior in self.priors else {})
        return data

    def stan_data(self, records: RingRecords, prior_values: PriorValues) -> dict[str, Any]:
        """What the data block of `state_space.stan` takes."""
        return self.common_data(records, prior_values) | arrays_of(records).stan_data

    def start_scales(self, records: RingRecords, rng: np.random.Generator) -> dict[str, Any]:
        """Starting values of the shared parameters, for the fast program or the direct one."""

        def near(value: float, count: int | None = None) -> Any:
            return value * rng.uniform(0.7, 1.4, count)

        return {
            "beta_0": rng.normal(-0.3, 0.3),
            "tree_sd": near(0.6),
            "year_sd": near(0.4),
            "sigma_process": near(0.4, len(records.species_codes)),
            "sigma_ring": near(0.35, int(self.with_rings)),
            "sigma_diameter": near(0.015, int(self.with_census)),
            "tape_factor": np.exp(rng.normal(0, 0.05, int(self.with_factor))),
            "factor_sd": near(0.1, int(self.with_factor)),
        }

    def start(self, records: RingRecords, rng: np.random.Generator) -> dict[str, Any]:
        """Starting values for one chain of the fast program."""
        arrays, scales = arrays_of(records), self.start_scales(records, rng)
        process, factor_sd = scales.pop("sigma_process"), scales.pop("factor_sd")
        return scales | {
            "process_free": np.where(arrays.cored_trees_by_species > 0, process, np.log(process)),
            "factor_free": factor_sd,
            "factor_z": rng.normal(0, 0.5, len(arrays.compared)),
            "level_free": arrays.rough_level + rng.normal(0, 0.1, len(arrays.fitted)),
            "year_free": rng.normal(0, 1, len(records.names("species_year"))),
            "start_z": rng.normal(0, 0.5, len(arrays.linked) - len(arrays.gap_ends)),
            "gap_z": rng.normal(0, 0.5, len(arrays.gap_ends)),
        }

    def rough_variances(self, records: RingRecords) -> dict[str, Any]:
        """A first guess at the variances of Stan's unconstrained parameters, by name."""
        arrays, years = arrays_of(records), len(records.years)
        trees, cored = max(len(arrays.fitted), 1), arrays.cored_trees_by_species
        rings, gaps = (arrays.cores > 0).sum(axis=1), len(arrays.gap_ends)
        return {
            "beta_0": 0.5 / trees,
            "tree_sd": 0.6 / trees,
            "year_sd": 1 / (40 + years * np.count_nonzero(cored)),
            "process_free": np.where(cored > 0, 0.3 / (30 + years * cored), 0.08),
            "sigma_ring": [1 / (20 + rings.sum())] if self.with_rings else [],
            "sigma_diameter": [3 / (20 + gaps)] if self.with_census else [],
            "tape_factor": [1 / (100 + 40 * len(arrays.compared))] if self.with_factor else [],
            "factor_free": [1 / (50 + 50 * len(arrays.compared))] if self.with_factor else [],
            "factor_z": np.ones(len(arrays.compared)),
            "level_free": np.where(rings > 0, 0.25 / np.maximum(rings, 1), 0.06)[arrays.fitted],
            "year_free": np.ones(len(records.names("species_year"))),
            "start_z": np.full(len(arrays.linked) - gaps, 0.8),
            "gap_z": np.full(gaps, 0.8),
        }


PUBLISHED_SAMPLERS = {"census": {"warmup": 300, "draws": 1200}, "rings-census": {"warmup": 300, "draws": 800}}
"""Student-t tape errors mix more slowly than logistic ones."""
RINGS = StateSpace("rings", "Rings", True, False, {"warmup": 200, "draws": 400})
CENSUS = StateSpace("census", "Censuses", False, True, {"warmup": 250, "draws": 750})
RINGS_CENSUS = StateSpace("rings-census", "Rings and censuses", True, True, {"warmup": 200, "draws": 500})
RING_MODELS = {model.name: model for model in (RINGS, CENSUS, RINGS_CENSUS)}
