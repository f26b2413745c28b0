"""The one description of a fit. Pages, commands, `prepare`, links, past fits and the report all use it."""

import hashlib
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from treegrowth.data.cleaning import Rules
from treegrowth.data.ring_records import Scope
from treegrowth.engines.sampler_input import Engine, SamplerSettings
from treegrowth.lab.program import LAB
from treegrowth.lab.stanc import LONGEST_PROGRAM
from treegrowth.lab.starters import STARTERS
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL, Noise
from treegrowth.models.simulation import SIMULATED, Recipe
from treegrowth.posterior.priors import Hyperparameter
from treegrowth.refusal import Refusal, Validated
from treegrowth.registry import ALL_MODELS, HYPERPARAMETERS, AnyModel, hyperparameters_of
from treegrowth.rings.planting import Planting
from treegrowth.rings.state_space import StateSpace
from treegrowth.words import listed

AUTOMATIC, MOST_DRIVERS = "auto", 12
ENGINES = dict.fromkeys([AUTOMATIC, *map(str, Engine)])
LAB_SAMPLER = {"warmup": 500, "draws": 500}
QUICK_LOOK = {"warmup": 250, "draws": 250}


def _within_limits(prior_values: dict[str, float]) -> dict[str, float]:
    for name, value in prior_values.items():
        if name not in HYPERPARAMETERS or not HYPERPARAMETERS[name].low <= value <= HYPERPARAMETERS[name].high:
            raise ValueError(f"no prior allows {name[:40]} to be {value:g}")
    return prior_values


KnownPriorValues = Annotated[dict[str, float], AfterValidator(_within_limits)]


def one_of(kind: str, name: str, known: Mapping[str, Any]) -> Any:
    """Look a name up, or refuse it and say what there is."""
    if name not in known:
        raise Refusal(f"There is no {kind} {name[:40]!r}; choose from {', '.join(known)}.")
    return known[name]


def _base_model(model: str, code: str, published: bool) -> AnyModel:
    base = one_of("starter", model, STARTERS).base if code else one_of("model", model, ALL_MODELS)
    if published and not isinstance(base, StateSpace):
        raise Refusal(f"Only the ring and census models have a separate published form, and {model} is not one.")
    return base.as_published if published else base


def _settable(base: AnyModel, noise: Noise, is_program: bool) -> dict[str, Hyperparameter]:
    # A learner's program chooses its own noise.
    noises = NOISES.values() if is_program else [noise]
    return {name: each for noise in noises for name, each in hyperparameters_of(base, noise).items()}


class FitSpec(Validated):
    """All that someone chooses about a fit. Equal choices give equal specs, whatever else they have set."""

    model: str
    """A model's name, or with `code`, that of the lab's starter."""
    data: str
    """The name of a stand or a site, or SIMULATED."""
    selection: Rules | Scope | Recipe = Rules()
    """Of the kind that goes with the model and the data."""
    noise: str = NORMAL.name
    published: bool = False
    """Of a ring or census model: as its source published it, and not as the workshop repairs it."""
    drivers: Annotated[tuple[Annotated[str, Field(max_length=200)], ...], Field(max_length=MOST_DRIVERS)] = ()
    """Of pooled growth or a ring model: what may explain growth."""
    trend: bool = True
    """Whether weather comes with a trend and correlated years."""
    planted: Planting | None = None
    """Simulated rings take the place of the real ones."""
    prior_values: KnownPriorValues = {}
    """Only those that this model uses, and that differ from the lesson's."""
    sampler: SamplerSettings = None  # type: ignore[assignment]
    """If it is not given, the model's own."""
    code: Annotated[str, Field(max_length=LONGEST_PROGRAM)] = ""
    """A learner's own program."""
    engine: str = AUTOMATIC
    """Or the name of an engine, to insist on it."""

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        given = dict(given)
        base = _base_model(str(given.get("model")), str(given.get("code", "")), bool(given.get("published")))
        noise = one_of("noise", str(given.get("noise", NORMAL.name)), NOISES)
        one_of("engine", str(given.get("engine", AUTOMATIC)), ENGINES)
        if given.get("drivers") and isinstance(base, Model):
            raise Refusal(f"Drivers are for pooled-growth and the ring and census models, not {given['model']}.")
        kind = Scope if isinstance(base, StateSpace) else Recipe if given.get("data") == SIMULATED else Rules
        defaults = {name: each.default for name, each in _settable(base, noise, bool(given.get("code"))).items()}
        usual = base.sampler or (LAB_SAMPLER if given.get("code") else {})
        values = sorted(dict(given.get("prior_values", {})).items())
        return given | {
            "selection": kind.model_validate(given.get("selection", {})),
            "drivers": tuple(dict.fromkeys(given.get("drivers", ()))),
            "sampler": usual if given.get("sampler") is None else given["sampler"],
            "prior_values": {
                name: value
                for name, value in values
                if name not in HYPERPARAMETERS or value != defaults.get(name, value)
            },
        }

    def __hash__(self) -> int:
        return hash((self.model, self.data, self.selection, self.sampler, self.code, self.drivers))

    @property
    def base(self) -> AnyModel:
        """The workshop's model, or the one that a learner's program starts from."""
        return _base_model(self.model, self.code, self.published)

    @property
    def hyperparameters(self) -> dict[str, Hyperparameter]:
        """Those that `prior_values` may set."""
        return _settable(self.base, NOISES[self.noise], bool(self.code))

    @property
    def model_name(self) -> str:
        """The model's name, or “lab” for any learner's program."""
        return LAB if self.code else self.model

    def selecting(self, **changes: Any) -> Self:
        """The same fit of other trees or visits."""
        return self.replace(selection=self.selection.replace(**changes))

    def sampling(self, **changes: Any) -> Self:
        """The same fit with other sampler settings."""
        return self.replace(sampler=self.sampler.replace(**changes))

    def without_tree(self, tree_id: str) -> Self:
        """The same fit with one more tree left out."""
        return self.selecting(dropped=(*self.selection.dropped, tree_id))

    @property
    def model_title(self) -> str:
        """Such as “Gompertz” or “My regression”."""
        return STARTERS[self.model].own_title if self.code else self.base.title

    @property
    def title(self) -> str:
        """The model, its form, its noise and its priors: what tells fits of the same trees apart."""
        noise = [] if self.noise == NORMAL.name else [f"{NOISES[self.noise].title} noise"]
        priors = [f"{name.replace('_', ' ')} {value:g}" for name, value in self.prior_values.items()]
        engine = [] if self.engine == AUTOMATIC else [f"on {Engine(self.engine).label}"]
        form = {
            "as published": self.published,
            f"with {listed(self.drivers)}": self.drivers,
            "without a trend": not self.trend,
            f"simulated with an effect of {self.planted.effect if self.planted else 0:.2g}": self.planted,
        }
        return ", ".join([self.model_title, *(words for words in form if form[words]), *noise, *priors, *engine])

    @property
    def label(self) -> str:
        """The title, and which trees and years the fit is of."""
        return f"{self.title} ({', '.join(self.selection.in_words()) or 'all trees'})"

    @property
    def digest(self) -> str:
        """A short name that no other spec has."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:8]

    @property
    def file_name(self) -> str:
        """A name for the fit's files, without an ending and safe on any system."""
        words = " ".join([f"my {self.model}" if self.code else self.model, self.data, *self.selection.in_words()])
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', words)[:80].strip('-')}-{self.digest}"
