"""Everything that a learner has chosen: the one state object, and the fits that it asks for."""

from typing import Annotated

from pydantic import Field

from treegrowth.analysis import baseline
from treegrowth.analysis.posterior import Problem
from treegrowth.classroom.attempts import Attempt, Turned
from treegrowth.data.cleaning import Rules
from treegrowth.data.own import OWN, OwnSite, OwnTable
from treegrowth.data.trees import Trees
from treegrowth.fitting.request import Request, Settings, default_settings
from treegrowth.models import ALL_MODELS, KNOBS
from treegrowth.models.model import Model
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.models.state_space import StateSpace
from treegrowth.refusal import Checked

MOST_ATTEMPTS, LONGEST_TEXT = 200, 20_000
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class Answer(Checked):
    given: Text
    first: Text
    """Before any feedback: what tells an instructor where the room stands."""
    right: bool | None = None
    """As judged when it was given. None for a reflection, or a prediction that is still open."""
    explanation: Text = ""
    """In Markdown, with the figures of the learner's own fit."""


class Draft(Checked):
    code: Text
    fitted: Text = ""
    """As it was when the learner last asked for a fit."""


class OwnStand(Checked):
    """An upload, and what stands in for the lesson's rules and priors on it."""

    table: OwnTable
    rules: Rules
    beliefs: Turned


class Choices(Checked):
    stand: str | None = None
    """`practice` for simulated data, `own` for the learner's where they have any; else real data if it is there."""
    rules: dict[str, Rules] = {}
    """By stand, since rules name trees and plots."""
    beliefs: Turned = {}
    settings: dict[str, Settings] = {}
    """By model."""
    focus: str | None = None
    show_truth: bool = False
    attempts: tuple[Attempt, ...] = ()
    remedies: tuple[str, ...] = ()
    """Those that the learner has tried."""
    picks: dict[str, str | int | float | bool | list[str]] = {}
    """The controls that decide which fit a page shows, so that a reload comes back to the same fit."""
    cancelled: tuple[str, ...] = ()
    """The keys of fits that must not start again by themselves."""
    name: Annotated[str, Field(max_length=80)] = ""
    answers: dict[str, Answer] = {}
    notes: dict[str, Text] = {}
    """By page."""
    visited: tuple[str, ...] = ()
    """Steps, the latest last."""
    presenting: bool = False
    own_stand: OwnStand | None = None
    own_site: OwnSite | None = None
    drafts: dict[str, Draft] = {}
    """By the lab's starter."""

    @property
    def digests(self) -> set[str]:
        """Of the files that these choices need."""
        files = [self.own_stand.table.file] if self.own_stand else []
        return {file.digest for file in files + (self.own_site.files if self.own_site else [])}

    @property
    def _proposed(self) -> dict[str, float]:
        return self.own_stand.beliefs if self.own_stand and self.stand == OWN else {}

    @property
    def held(self) -> dict[str, float]:
        """Every belief that differs from the lesson's: those proposed for an upload, then the learner's own."""
        return self._proposed | self.beliefs

    @property
    def has_work(self) -> bool:
        return self.but(visited=(), presenting=False) != Choices()

    def first_rules(self, stand: str) -> Rules:
        return self.own_stand.rules if self.own_stand and stand.startswith(OWN) else Rules()

    def rules_for(self, stand: str) -> Rules:
        return self.rules.get(stand) or self.first_rules(stand)

    def settings_for(self, model: Model | StateSpace) -> Settings:
        return self.settings.get(model.name, default_settings(model))

    def request(self, model: Model, trees: Trees, noise: Noise = NORMAL) -> Request:
        return Request(Problem(model, trees, noise, self.held), self.settings_for(model))

    def believing(self, values: dict[str, float]) -> "Choices":
        """With these knobs turned. Only departures from the lesson are kept."""
        beliefs = {name: KNOBS[name].value(self.beliefs | values) for name in self.beliefs | values}
        return self.but(
            beliefs={name: value for name, value in beliefs.items() if value != KNOBS[name].value(self._proposed)}
        )

    def having_tried(self, attempt: Attempt) -> "Choices":
        return self.but(attempts=(*self.attempts, attempt)[-MOST_ATTEMPTS:])

    def having_answered(self, key: str, given: str, right: bool | None, explanation: str) -> "Choices":
        first = self.answers[key].first if key in self.answers else given
        answer = Answer(given="", first=first).but(given=given, right=right, explanation=explanation)
        return self.but(answers=self.answers | {key: answer})

    def having_visited(self, slug: str) -> "Choices":
        return self.but(visited=(*(other for other in self.visited if other != slug), slug))

    def departures(self, stand: str) -> list[str]:
        """How these choices differ from the lesson's, in words."""
        found = ["your own choice of trees"] * (self.rules_for(stand) != self.first_rules(stand))
        found += baseline.in_words(self.beliefs)
        if tuned := [name for name, model in ALL_MODELS.items() if self.settings_for(model) != default_settings(model)]:
            found.append(f"your own sampler settings ({', '.join(tuned)})")
        return found

    def reset(self, stand: str) -> "Choices":
        return self.but(rules=self.rules | {stand: self.first_rules(stand)}, beliefs={}, settings={})
