"""The fits that the steps show. Pages ask here with a learner's choices, and `prepare` with the lesson's own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from treegrowth.data import class_data
from treegrowth.data.cleaning import LESSON_RULES, Rules
from treegrowth.data.climate import RAIN, Climate
from treegrowth.data.own import OWN
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import Site
from treegrowth.data.trees import Trees
from treegrowth.drivers.of_trees import CANOPY, CROWDING, SIZE
from treegrowth.drivers.of_years import Weather
from treegrowth.drivers.terms import FEWEST_IN_A_CLASS
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.fit import Fit, RingFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.growth.pooled_growth import POOLED_GROWTH
from treegrowth.lab.program import LAB
from treegrowth.models import REGRESSION
from treegrowth.models.noise import NORMAL
from treegrowth.models.simulation import SIMULATED, Recipe
from treegrowth.posterior.priors import Hyperparameter, PriorValues
from treegrowth.rings.planting import Planting
from treegrowth.rings.state_space import TAPE_FACTOR

TIMESCALE, HIERARCHICAL = "gompertz-timescale", "hierarchical"
PRIOR_FACTORS, PLANTED_PERCENT = (0.5, 1, 2), 10
CHECKED_MODEL, CAREFUL_CREW = "heterogeneous-linear", Recipe(trees=30, sigma=0.1, seed=2)
"""The simulation check opens on these. Each of its exercises changes one thing."""
FEWER_VISITS, CARELESS_CREW = CAREFUL_CREW.replace(visits=3), CAREFUL_CREW.replace(sigma=1.0)


@dataclass(frozen=True)
class StepFits:
    """Makes the specs of fits that share a stand, its trees, priors and sampler settings."""

    stand: str
    rules: Rules = LESSON_RULES
    prior_values: PriorValues = field(default_factory=dict)
    samplers: Mapping[str, SamplerSettings] = field(default_factory=dict)
    """Those that differ from a model's own, by its name."""

    @classmethod
    def as_taught(cls, stand: str) -> "StepFits":
        """With the rules and priors that every learner starts from."""
        own = class_data.named(stand)
        return cls(stand, own.rules, own.prior_values) if own else cls(stand)

    def spec(self, model: str, **changes: Any) -> FitSpec:
        """A model of the chosen trees, unless `changes` name other data or another selection."""
        sampler = self.samplers.get(LAB if changes.get("code") else model)
        usual = {"data": self.stand, "selection": self.rules, "prior_values": self.prior_values, "sampler": sampler}
        return FitSpec.model_validate({"model": model} | usual | changes)

    def one_tree(self, tree_id: str, code: str = "") -> FitSpec:
        """The first program that a learner reads, or their version of it."""
        return self.spec(REGRESSION.name, selection=self.rules.replace(only=tree_id), code=code)

    def whole_stand(self, model: str = HIERARCHICAL, noise: str = NORMAL.name, **subset: Any) -> FitSpec:
        """Every tree that passes the rules, within any `species` and `plots`."""
        return self.spec(model, noise=noise).selecting(**{"first": None, "species": (), "plots": ()} | subset)

    def pooled(self, *drivers: str, **subset: Any) -> FitSpec:
        """Pooled growth of the whole stand. On an upload, two visits are enough."""
        few: dict[str, Any] = {"min_visits": 2} if self.stand.startswith((OWN, class_data.CLASS)) else {}
        return self.whole_stand(POOLED_GROWTH.name, **few | subset).replace(drivers=drivers)

    def for_forecasts(self, **subset: Any) -> FitSpec:
        """The same of every tree that has two visits, since each living one needs a forecast."""
        return self.pooled(SIZE, min_visits=2, **subset)

    def simulated(self, model: str = CHECKED_MODEL, recipe: Recipe = CAREFUL_CREW) -> FitSpec:
        """A model of trees that it has grown itself."""
        return self.spec(model, data=SIMULATED, selection=recipe)

    def review_stand(self) -> FitSpec:
        """A stand that the learner has not seen, in which the checks find one problem tree."""
        return self.simulated("gompertz", Recipe(trees=8, sigma=0.2, stalled=True, seed=3))

    def remedies(self, failed: Fit) -> dict[str, FitSpec]:
        """Four things to try on a Gompertz fit that failed its checks."""
        spec, trees = failed.spec, failed.target.trees
        acceptance = min(max(0.95, round(1 - (1 - spec.sampler.target_acceptance) / 2, 3)), 0.999)
        dropping = {"drop": spec.without_tree(trees.ids[failed.diagnosis.worst])} if len(trees) > 1 else {}
        return {
            "acceptance": spec.sampling(target_acceptance=acceptance),
            "iterations": spec.sampling(draws=min(3 * spec.sampler.draws, 20_000)),
            **dropping,
            "prior": self.spec(TIMESCALE),
        }


def first_scope(site: Site) -> Scope:
    """The plot and the first year that the ring pages open on."""
    return Scope(plot=site.plots[0], since=site.first_years[-1])


def second_driver(trees: Trees) -> str:
    """What stands for light: the canopy class if it tells these trees apart, or else crowding."""
    return CANOPY if (trees.facts.canopy.value_counts() >= FEWEST_IN_A_CLASS).sum() > 1 else CROWDING


def first_weather(climate: Climate) -> Weather:
    """Summer rain, or the nearest thing that the site's weather has."""
    variable = RAIN if RAIN in climate.values else climate.values.columns[0]
    return Weather(variable, 6, 8) if climate.is_monthly else Weather(variable)


def with_weather(plain: FitSpec, weather: Weather, trend: bool = True) -> FitSpec:
    """A ring fit of all plots, with one weather driver."""
    return plain.selecting(plot=None).replace(drivers=(str(weather),), trend=trend)


def with_planted(real: RingFit, percent: float) -> FitSpec:
    """A fit with weather and a trend, of simulated rings that are as noisy as the real ones."""
    means = real.summary["mean"]
    noise: dict[str, Any] = {name: round(float(means[name]), 2) for name in ("tree_sd", "year_sd", "sigma_ring")}
    process = round(float(means.iloc[real.target.spans["sigma_process"]].median()), 2)
    memory = min(max(round(float(means["year_correlation"]), 2), -0.99), 0.99)
    truth = Planting(effect=math.log1p(percent / 100), year_correlation=memory, sigma_process=process, **noise)
    return real.spec.replace(planted=truth)


def as_published(spec: FitSpec) -> FitSpec:
    """The same ring fit under the published model, which has no ring-to-tape factor."""
    return spec.replace(published=True)


def with_factor(spec: FitSpec, median: float, width: float) -> FitSpec:
    """The same ring fit with another prior for the ring-to-tape factor."""
    values = {
        each.name: min(max(value, each.low), each.high)
        for each, value in zip(TAPE_FACTOR.hyperparameters, (median, width), strict=True)
    }
    return spec.replace(prior_values=spec.prior_values | values)


def forecasting(spec: FitSpec) -> FitSpec:
    """The same fit without each tree's last visit."""
    return spec.selecting(hide_last_visits=True)


def with_prior_scaled(spec: FitSpec, scaled: Hyperparameter) -> dict[float, FitSpec]:
    """By the hyperparameter's value: halved, as it is, and doubled, as far as its limits allow."""
    values = [min(max(factor * scaled.value(spec.prior_values), scaled.low), scaled.high) for factor in PRIOR_FACTORS]
    return {value: spec.replace(prior_values=spec.prior_values | {scaled.name: value}) for value in values}
