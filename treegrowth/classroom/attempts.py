"""The fits that a learner has seen, each as the recipe that makes it again and a line on how it went."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from treegrowth.analysis.lab_problem import LabProblem
from treegrowth.analysis.posterior import Problem
from treegrowth.analysis.ring_problem import RingProblem
from treegrowth.data.catalogue import DataSet
from treegrowth.data.cleaning import Rules
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import Site
from treegrowth.data.trees import Trees
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request, Settings
from treegrowth.fitting.stanc import LONGEST_PROGRAM
from treegrowth.fitting.starters import STARTERS
from treegrowth.models import ALL_MODELS, KNOBS, MODELS, RING_MODELS
from treegrowth.models.noise import NOISES, NORMAL
from treegrowth.models.state_space import StateSpace
from treegrowth.refusal import Checked


def _within_limits(beliefs: dict[str, float]) -> dict[str, float]:
    for name, value in beliefs.items():
        if name not in KNOBS or not KNOBS[name].low <= value <= KNOBS[name].high:
            raise ValueError(f"no prior allows {name[:40]} to be {value:g}")
    return beliefs


def _one_of(known: Mapping[str, Any]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"it must be one of {', '.join(known)}")
        return name

    return AfterValidator(check)


Turned = Annotated[dict[str, float], AfterValidator(_within_limits)]


class Attempt(Checked):
    model: Annotated[str, _one_of({**ALL_MODELS, **STARTERS})]
    code: Annotated[str, Field(max_length=LONGEST_PROGRAM)] = ""
    """Of a lab program, whose `model` is its starter."""
    noise: Annotated[str, _one_of(NOISES)] = NORMAL.name
    beliefs: Turned = {}
    """Only its own knobs that were turned."""
    settings: Settings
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
    def of(cls, request: Request[Any], **more: Any) -> "Attempt":
        problem = request.problem
        knobs = [knob for prior in problem.priors for knob in prior.knobs]
        beliefs = {knob.name: value for knob in knobs if (value := knob.value(problem.beliefs)) != knob.default}
        noise = getattr(problem, "noise", NORMAL).name
        model, code = (
            (problem.model.starter, problem.code) if isinstance(problem, LabProblem) else (problem.model.name, "")
        )
        return cls(model=model, code=code, noise=noise, beliefs=beliefs, settings=request.settings, **more)

    @classmethod
    def finished(cls, fit: Fit[Any], data: DataSet, part: Rules | Scope) -> "Attempt":
        trees, diagnosis = fit.problem.trees, fit.diagnosis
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
        noise = [f"{NOISES[self.noise].title} noise"] * (self.noise != NORMAL.name)
        beliefs = [f"{name.replace('_', ' ')} {value:g}" for name, value in self.beliefs.items()]
        return ", ".join(
            [STARTERS[self.model].own_title if self.code else ALL_MODELS[self.model].title, *noise, *beliefs]
        )

    @property
    def effort(self) -> str:
        settings = self.settings
        careful = f", acceptance {settings.target_acceptance:g}" * (
            settings.target_acceptance != Settings().target_acceptance
        )
        return f"{settings.chains} × {settings.draws:,} draws, seed {settings.seed}{careful}"

    def request(self, trees: Trees) -> Request:
        if self.code:
            return Request(STARTERS[self.model].problem(self.code, trees, self.beliefs), self.settings)
        return Request(Problem(MODELS[self.model], trees, NOISES[self.noise], self.beliefs), self.settings)

    def ring_request(self, site: Site) -> Request[Any]:
        model: Any = STARTERS[self.model].base if self.code else RING_MODELS[self.model]
        records = model.records(site, self.scope)
        return self.request(records) if self.code else Request(RingProblem(model, records, self.beliefs), self.settings)
