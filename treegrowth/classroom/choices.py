"""Everything that a learner has chosen: the one state object, and the fits that it asks for."""

from treegrowth.analysis.posterior import Problem
from treegrowth.data.cleaning import Rules
from treegrowth.data.trees import Trees
from treegrowth.fitting.request import Request, Settings, default_settings
from treegrowth.models import MODELS
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL, Noise
from treegrowth.refusal import Checked

KNOBS = {knob.name: knob for model in MODELS.values() for noise in NOISES.values() for knob in model.knobs(noise)}


class Choices(Checked):
    stand: str | None = None
    """None is the real stand whenever it is there."""
    rules: dict[str, Rules] = {}
    """By stand, since rules name trees and plots."""
    beliefs: dict[str, float] = {}
    settings: dict[str, Settings] = {}
    """By model."""
    focus: str | None = None
    show_truth: bool = False
    guesses: dict[str, str] = {}

    def rules_for(self, stand: str) -> Rules:
        return self.rules.get(stand, Rules())

    def settings_for(self, model: Model) -> Settings:
        return self.settings.get(model.name, default_settings(model))

    def request(self, model: Model, trees: Trees, noise: Noise = NORMAL) -> Request:
        return Request(Problem(model, trees, noise, self.beliefs), self.settings_for(model))

    def believing(self, values: dict[str, float]) -> "Choices":
        """With these knobs turned. Only departures from the lesson are kept."""
        beliefs = {name: KNOBS[name].value(self.beliefs | values) for name in self.beliefs | values}
        return self.but(beliefs={name: value for name, value in beliefs.items() if value != KNOBS[name].default})

    def departures(self, stand: str) -> list[str]:
        """How these choices differ from the lesson's, in words."""
        found = ["your own choice of trees"] * (self.rules_for(stand) != Rules())
        for name, value in self.beliefs.items():
            knob = KNOBS[name]
            found.append(f"{knob.label[0].lower()}{knob.label[1:]} at {value:g} {knob.unit}".strip())
        for name, model in MODELS.items():
            if self.settings_for(model) != default_settings(model):
                found.append(f"your own sampler settings for {name}")
        return found

    def reset(self, stand: str) -> "Choices":
        return self.but(rules=self.rules | {stand: Rules()}, beliefs={}, settings={})
