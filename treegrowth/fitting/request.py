"""From the description of a fit to what the sampler is given, and the keys under which its answer is kept."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from cachetools import LRUCache, cached

from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.reading.traits import Traits
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, Site, load_site
from treegrowth.data.stand import Stand, load_stand
from treegrowth.drivers.of_trees import tree_design
from treegrowth.drivers.of_years import Weather
from treegrowth.engines.engine import RUNNERS
from treegrowth.engines.sampler_input import Engine, SamplerInput, to_json
from treegrowth.fitting.spec import AUTOMATIC, FitSpec
from treegrowth.growth.pooled_growth import GrowthTarget, PooledGrowth
from treegrowth.lab.lab_target import with_program
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES
from treegrowth.models.simulation import SIMULATED, Recipe, from_recipe
from treegrowth.posterior.target import Target
from treegrowth.refusal import Refusal
from treegrowth.rings.planting import planted
from treegrowth.rings.ring_drivers import RingDrivers
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import StateSpace

# Raise it when the estimators or the stored layout change: older fits are then made again.
CACHE_FORMAT = 2
MOST_TREES, MOST_NUMBERS = 3000, 50_000_000


def _digest(*parts: Any) -> str:
    return hashlib.sha256(to_json(parts).encode()).hexdigest()


def _target(spec: FitSpec, trees: Any, traits: Traits | None) -> Target:
    match spec.base:
        case Model() as curve:
            return CurveTarget(curve, trees, NOISES[spec.noise], spec.prior_values)
        case PooledGrowth() as model:
            if weather := next(filter(Weather.named, spec.drivers), None):
                raise Refusal(f"Censuses cannot see single years, so the driver {weather} needs a model with rings.")
            return GrowthTarget(model, trees, spec.prior_values, tree_design(spec.drivers, trees.facts, traits))
        case StateSpace() as model:
            drivers = RingDrivers.of(trees, spec.drivers, spec.trend)
            if spec.planted and drivers.of_years.terms:
                trees = planted(trees, drivers.of_years.terms[0].values, spec.planted)
                drivers = replace(drivers, records=trees)
            return RingTarget(model, trees, spec.prior_values, drivers)


@dataclass(frozen=True, eq=False)
class Request:
    """A spec, with its trees looked up."""

    spec: FitSpec
    target: Target
    is_stand_in: bool = False
    """Whether it runs on the other engine, because the usual one is not ready or cannot run the program."""

    def __post_init__(self) -> None:
        if (trees := len(self.target.trees)) > MOST_TREES:
            raise Refusal(f"One fit takes at most {MOST_TREES:,} trees, not {trees:,}: choose some plots or species.")
        if self.numbers > MOST_NUMBERS:
            raise Refusal(
                f"This fit would keep {self.numbers:,} numbers and the limit is {MOST_NUMBERS:,}: "
                "ask for fewer trees, chains or draws."
            )

    @property
    def numbers(self) -> int:
        """How many numbers the fit's draws will hold."""
        return self.spec.sampler.chains * self.spec.sampler.draws * self.target.width

    @classmethod
    def of(cls, spec: FitSpec, trees: Any, traits: Traits | None = None) -> Self:
        """The request for a spec whose trees are already selected. `traits` are the other columns of their file."""
        target = _target(spec, trees, traits)
        return cls(spec, with_program(target, spec.code) if spec.code else target)

    def outlined(self, outline: tuple[str, ...]) -> "Request":
        """The same request, once the columns of a lab program's output are known."""
        return self if outline == self.target.outline else replace(self, target=self.target.outlined(outline))

    @property
    def engine(self) -> Engine:
        """The engine asked for; or else CmdStan for the workshop's programs and stanli for the lab's."""
        if self.spec.engine != AUTOMATIC:
            return Engine(self.spec.engine)
        usual, other = (Engine.STANLI, Engine.CMDSTAN) if self.spec.code else (Engine.CMDSTAN, Engine.STANLI)
        return other if self.is_stand_in else usual

    @cached_property
    def stand_in(self) -> "Request | None":
        """The same request on the other engine, unless the spec insists on one."""
        return replace(self, is_stand_in=True) if self.spec.engine == AUTOMATIC and not self.is_stand_in else None

    def sampler_input(self) -> SamplerInput:
        """What the sampler is given. It is made afresh each time, since for a large stand it runs to megabytes."""
        return SamplerInput.of(self.target, self.spec.sampler, bool(self.spec.code), self.engine)

    @cached_property
    def draws_key(self) -> str:
        """A hash of all that can change the draws. That of an upload starts with its owner's mark."""
        given, source = self.sampler_input(), self.target.trees.source
        # The engines' version numbers tell them apart. A stand-in's fit is kept apart from one that was asked for on
        # its engine, which must never answer in place of the usual engine.
        engine = RUNNERS[self.engine].version() + (" standing in" if self.is_stand_in else "")
        digest = _digest(CACHE_FORMAT, engine, given.files, given.options, given.from_lab)
        return (source.owner if source else "") + digest[:32]

    @cached_property
    def key(self) -> str:
        """A hash of the draws' key and of all else that shapes the results."""
        return f"{self.draws_key}-{_digest(self.target.results_depend_on())[:12]}"


def load_data(name: str) -> Stand | Site:
    """A data set that the workshop knows by name."""
    return load_site(name) if name in (REAL_RINGS, PRACTICE_RINGS) else load_stand(name)


def request_for(spec: FitSpec, load: Callable[[str], Stand | Site] = load_data) -> Request:
    """Look up a spec's data with `load`, and select its trees."""
    return _resolve(spec, None if spec.data == SIMULATED else load(spec.data))


# Every page asks anew for the same fits, and working out a key takes longer than drawing the fit.
@cached(LRUCache(50_000, lambda request: 50 + len(request.target.trees)), lock=threading.Lock())
def _resolve(spec: FitSpec, data: Stand | Site | None) -> Request:
    match spec.base, spec.selection, data:
        case Model() as curve, Recipe() as recipe, None:
            return Request.of(spec, from_recipe(curve, recipe).trees.without(recipe.dropped))
        case Model() | PooledGrowth(), Rules() as rules, Stand() as stand:
            return Request.of(spec, clean(stand, rules).trees, stand.traits)
        case StateSpace() as model, Scope() as scope, Site() as site:
            return Request.of(spec, model.records(site, scope))
    raise Refusal(f"The model {spec.model} cannot be fitted to the data {spec.data}.")


forget_requests = _resolve.cache_clear
