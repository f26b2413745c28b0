"""Everything that a learner has chosen: the one state object, and the fits that it asks for."""

from treegrowth.analysis.posterior import Problem
from treegrowth.data.cleaning import Rules
from treegrowth.data.trees import Trees
from treegrowth.fitting.request import Request, Settings, default_settings
from treegrowth.models import ALL_MODELS, MODELS
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL, Noise
from treegrowth.models.state_space import RING_MODELS, StateSpace
from treegrowth.refusal import Checked

KNOBS = {knob.name: knob for model in MODELS.values() for noise in NOISES.values() for knob in model.knobs(noise)}
KNOBS |= {knob.name: knob for model in RING_MODELS.values() for prior in model.priors for knob in prior.knobs}
MOST_ATTEMPTS = 40


class Attempt(Checked):
    """A fit that a learner has seen, less its trees. `beliefs` has only its own knobs that were turned."""

    model: str
    noise: str = NORMAL.name
    beliefs: dict[str, float] = {}
    settings: Settings

    @classmethod
    def of(cls, request: Request) -> "Attempt":
        problem = request.problem
        knobs = [knob for knob in problem.model.knobs(problem.noise) if knob.value(problem.beliefs) != knob.default]
        beliefs = {knob.name: knob.value(problem.beliefs) for knob in knobs}
        return cls(model=problem.model.name, noise=problem.noise.name, beliefs=beliefs, settings=request.settings)

    @property
    def title(self) -> str:
        """The same for two attempts only if they have the same posterior."""
        noise = [f"{NOISES[self.noise].title} noise"] * (self.noise != NORMAL.name)
        beliefs = [f"{name.replace('_', ' ')} {value:g}" for name, value in self.beliefs.items()]
        return ", ".join([MODELS[self.model].title, *noise, *beliefs])

    def request(self, trees: Trees) -> Request:
        return Request(Problem(MODELS[self.model], trees, NOISES[self.noise], self.beliefs), self.settings)


class Choices(Checked):
    stand: str | None = None
    """`practice` asks for simulated data throughout; anything else, for real data whenever it is there."""
    rules: dict[str, Rules] = {}
    """By stand, since rules name trees and plots."""
    beliefs: dict[str, float] = {}
    settings: dict[str, Settings] = {}
    """By model."""
    focus: str | None = None
    show_truth: bool = False
    guesses: dict[str, str] = {}
    attempts: tuple[Attempt, ...] = ()
    remedies: tuple[str, ...] = ()
    """Those that the learner has tried."""
    picks: dict[str, str | int | float | bool | list[str]] = {}
    """The controls that decide which fit a page shows, so that a reload comes back to the same fit."""

    def rules_for(self, stand: str) -> Rules:
        return self.rules.get(stand, Rules())

    def settings_for(self, model: Model | StateSpace) -> Settings:
        return self.settings.get(model.name, default_settings(model))

    def request(self, model: Model, trees: Trees, noise: Noise = NORMAL) -> Request:
        return Request(Problem(model, trees, noise, self.beliefs), self.settings_for(model))

    def believing(self, values: dict[str, float]) -> "Choices":
        """With these knobs turned. Only departures from the lesson are kept."""
        beliefs = {name: KNOBS[name].value(self.beliefs | values) for name in self.beliefs | values}
        return self.but(beliefs={name: value for name, value in beliefs.items() if value != KNOBS[name].default})

    def having_tried(self, attempt: Attempt) -> "Choices":
        return self.but(attempts=(*self.attempts, attempt)[-MOST_ATTEMPTS:])

    def departures(self, stand: str) -> list[str]:
        """How these choices differ from the lesson's, in words."""
        found = ["your own choice of trees"] * (self.rules_for(stand) != Rules())
        for name, value in self.beliefs.items():
            knob = KNOBS[name]
            found.append(f"{knob.label[0].lower()}{knob.label[1:]} at {value:g} {knob.unit}".strip())
        if tuned := [name for name, model in ALL_MODELS.items() if self.settings_for(model) != default_settings(model)]:
            found.append(f"your own sampler settings ({', '.join(tuned)})")
        return found

    def reset(self, stand: str) -> "Choices":
        return self.but(rules=self.rules | {stand: Rules()}, beliefs={}, settings={})
