"""The fits that a learner has seen, each as the recipe that makes it again and a line on how it went."""

from typing import Annotated, Any

from pydantic import AfterValidator

from treegrowth.analysis.posterior import Problem
from treegrowth.analysis.ring_problem import RingProblem
from treegrowth.data.catalogue import DataSet
from treegrowth.data.cleaning import Rules
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import Site
from treegrowth.data.trees import Trees
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request, Settings
from treegrowth.models import ALL_MODELS, KNOBS, MODELS, RING_MODELS
from treegrowth.models.noise import NOISES, NORMAL
from treegrowth.refusal import Checked


def _within_limits(beliefs: dict[str, float]) -> dict[str, float]:
    for name, value in beliefs.items():
        if name not in KNOBS or not KNOBS[name].low <= value <= KNOBS[name].high:
            raise ValueError(f"no prior allows {name[:40]} to be {value:g}")
    return beliefs


def _one_of(known: dict[str, Any]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"it must be one of {', '.join(known)}")
        return name

    return AfterValidator(check)


Turned = Annotated[dict[str, float], AfterValidator(_within_limits)]


class Attempt(Checked):
    model: Annotated[str, _one_of(ALL_MODELS)]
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
    def of(cls, request: Request[Any]) -> "Attempt":
        problem = request.problem
        knobs = [knob for prior in problem.priors for knob in prior.knobs]
        beliefs = {knob.name: value for knob in knobs if (value := knob.value(problem.beliefs)) != knob.default}
        noise = getattr(problem, "noise", NORMAL).name
        return cls(model=problem.model.name, noise=noise, beliefs=beliefs, settings=request.settings)

    @classmethod
    def finished(cls, fit: Fit[Any], data: DataSet, part: Rules | Scope) -> "Attempt":
        trees, diagnosis = fit.problem.trees, fit.diagnosis
        return cls.of(fit.request).but(
            data=data.name,
            source=data.title,
            trees=len(trees),
            verdict=str(diagnosis.verdict),
            divergences=diagnosis.divergences,
            problem_trees=tuple(trees.ids[suspect.tree] for suspect in diagnosis.suspects[:5]),
            **{"rules" if isinstance(part, Rules) else "scope": part},
        )

    @property
    def has_curves(self) -> bool:
        return self.model in MODELS

    @property
    def title(self) -> str:
        """The same for two attempts on the same trees only if they have the same posterior."""
        noise = [f"{NOISES[self.noise].title} noise"] * (self.noise != NORMAL.name)
        beliefs = [f"{name.replace('_', ' ')} {value:g}" for name, value in self.beliefs.items()]
        return ", ".join([ALL_MODELS[self.model].title, *noise, *beliefs])

    @property
    def effort(self) -> str:
        settings = self.settings
        careful = f", acceptance {settings.target_acceptance:g}" * (
            settings.target_acceptance != Settings().target_acceptance
        )
        return f"{settings.chains} × {settings.draws:,} draws, seed {settings.seed}{careful}"

    def request(self, trees: Trees) -> Request:
        return Request(Problem(MODELS[self.model], trees, NOISES[self.noise], self.beliefs), self.settings)

    def ring_request(self, site: Site) -> Request[RingProblem]:
        model = RING_MODELS[self.model]
        return Request(RingProblem(model, model.records(site, self.scope or Scope()), self.beliefs), self.settings)
