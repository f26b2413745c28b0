"""The fits that a learner has seen, each as the recipe that makes it again and a line on how it went."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from treegrowth.data.catalogue import DataSet
from treegrowth.data.cleaning import Rules
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import Site
from treegrowth.data.trees import Trees
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request, SamplerSettings
from treegrowth.lab.lab_target import LabTarget
from treegrowth.lab.stanc import LONGEST_PROGRAM
from treegrowth.lab.starters import STARTERS
from treegrowth.models import ALL_MODELS, HYPERPARAMETERS, MODELS
from treegrowth.models.noise import NOISES, NORMAL
from treegrowth.posterior.target import CurveTarget
from treegrowth.refusal import Validated
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import RING_MODELS, StateSpace


def _within_limits(prior_values: dict[str, float]) -> dict[str, float]:
    for name, value in prior_values.items():
        if name not in HYPERPARAMETERS or not HYPERPARAMETERS[name].low <= value <= HYPERPARAMETERS[name].high:
            raise ValueError(f"no prior allows {name[:40]} to be {value:g}")
    return prior_values


def _one_of(known: Mapping[str, Any]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"it must be one of {', '.join(known)}")
        return name

    return AfterValidator(check)


KnownPriorValues = Annotated[dict[str, float], AfterValidator(_within_limits)]


class PastFit(Validated):
    model: Annotated[str, _one_of({**ALL_MODELS, **STARTERS})]
    code: Annotated[str, Field(max_length=LONGEST_PROGRAM)] = ""
    """Of a lab program, whose `model` is its starter."""
    noise: Annotated[str, _one_of(NOISES)] = NORMAL.name
    prior_values: KnownPriorValues = {}
    """Only its own knobs that were turned."""
    settings: SamplerSettings
    data: str | None = None
    """The stand or site. Format 1 did not keep it, nor anything below."""
    source: str = ""
    """Its title."""
    rules: Rules | None = None
    scope: Scope | None = None
    trees: int | None = None
    verdict: str = ""
    divergences: int | None = None
    problem_trees: tuple[str, ...] = ()

    @classmethod
    def of(cls, request: Request[Any], **more: Any) -> "PastFit":
        target = request.target
        hyperparameters = [hyperparameter for prior in target.priors for hyperparameter in prior.hyperparameters]
        prior_values = {
            hyperparameter.name: value
            for hyperparameter in hyperparameters
            if (value := hyperparameter.value(target.prior_values)) != hyperparameter.default
        }
        noise = getattr(target, "noise", NORMAL).name
        model, code = (target.model.starter, target.code) if isinstance(target, LabTarget) else (target.model.name, "")
        return cls(model=model, code=code, noise=noise, prior_values=prior_values, settings=request.settings, **more)

    @classmethod
    def finished(cls, fit: Fit[Any], data: DataSet, part: Rules | Scope) -> "PastFit":
        trees, diagnosis = fit.target.trees, fit.diagnosis
        return cls.of(
            fit.request,
            data=data.name,
            source=data.title,
            trees=len(trees),
            verdict=str(diagnosis.verdict),
            divergences=diagnosis.divergences,
            problem_trees=tuple(trees.ids[suspect.tree] for suspect in diagnosis.suspects[:5]),
            **{"rules" if isinstance(part, Rules) else "scope": part},
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        base = STARTERS[self.model].base if self.code and self.model in STARTERS else ALL_MODELS.get(self.model)
        if (
            base is None
            or (self.code and self.model not in STARTERS)
            or isinstance(base, StateSpace) != bool(self.scope)
        ):
            raise ValueError("its model does not go with its data")
        return self

    @property
    def title(self) -> str:
        """On the same trees, only equal posteriors share it, or drafts of one lab program."""
        noise = [f"{NOISES[self.noise].title} noise"] if self.noise != NORMAL.name else []
        prior_values = [f"{name.replace('_', ' ')} {value:g}" for name, value in self.prior_values.items()]
        return ", ".join(
            [STARTERS[self.model].own_title if self.code else ALL_MODELS[self.model].title, *noise, *prior_values]
        )

    @property
    def effort(self) -> str:
        settings = self.settings
        careful = (
            f", acceptance {settings.target_acceptance:g}"
            if settings.target_acceptance != SamplerSettings().target_acceptance
            else ""
        )
        return f"{settings.chains} × {settings.draws:,} draws, seed {settings.seed}{careful}"

    def request(self, trees: Trees) -> Request:
        if self.code:
            return Request(STARTERS[self.model].target(self.code, trees, self.prior_values), self.settings)
        return Request(CurveTarget(MODELS[self.model], trees, NOISES[self.noise], self.prior_values), self.settings)

    def ring_request(self, site: Site) -> Request[Any]:
        model: Any = STARTERS[self.model].base if self.code else RING_MODELS[self.model]
        records = model.records(site, self.scope)
        return (
            self.request(records)
            if self.code
            else Request(RingTarget(model, records, self.prior_values), self.settings)
        )
