"""Everything that a learner has chosen: the one state object, and the fits that it asks for."""

from typing import Annotated, Literal

from pydantic import Field

from treegrowth.classroom.past_fits import PastFit
from treegrowth.data import class_data
from treegrowth.data.cleaning import LESSON_RULES, Rules
from treegrowth.data.own import OWN, OwnSite, OwnTable
from treegrowth.data.stand import PRACTICE, REAL
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.spec import FitSpec, KnownPriorValues
from treegrowth.lesson.answers import Answer, Text
from treegrowth.lesson.step_fits import StepFits
from treegrowth.refusal import Validated
from treegrowth.registry import ALL_MODELS, HYPERPARAMETERS, prior_values_in_words
from treegrowth.words import listed

MOST_PAST_FITS = 200
OF_THE_MOMENT = {"presenting", "cancelled", "signals", "offer", "way_back", "invited"}
"""The choices that are no part of a learner's work, and stay on this server."""


class Draft(Validated):
    """A learner's Stan program, as it stands in the lab's editor."""

    code: Text
    fitted: Text = ""
    """As it was when the learner last asked for a fit."""


class OwnStand(Validated):
    """An upload, and what stands in for the lesson's rules and priors on it."""

    table: OwnTable
    rules: Rules
    prior_values: KnownPriorValues


class Offer(Validated):
    """What a learner lets the instructor show on the projector: a fit, a lab program, or a program with its fit."""

    spec: FitSpec | None = None
    code: Text = ""


class WayBack(Validated):
    """Where a learner was before they followed the instructor."""

    page: str
    led_to: str
    settings: str
    """As JSON."""


class Choices(Validated):
    """All that one learner has chosen and written. With their files, it is all that is stored of them."""

    stand: str | None = None
    """`practice` for simulated data, `own` for the learner's where they have any; else real data if it is there."""
    rules: dict[str, Rules] = {}
    """By stand, since rules name trees and plots."""
    prior_values: KnownPriorValues = {}
    settings: dict[str, SamplerSettings] = {}
    """By model."""
    focus: str | None = None
    show_truth: bool = False
    past_fits: tuple[PastFit, ...] = ()
    investigated: tuple[FitSpec, FitSpec] | None = None
    """A fit whose problem tree is being looked into, and what the lesson's Gompertz fit was at the time."""
    remedies: tuple[str, ...] = ()
    """Those that the learner has tried."""
    picks: dict[str, str | int | float | bool | list[str]] = {}
    """The controls that decide which fit a page shows, so that a reload comes back to the same fit."""
    cancelled: tuple[str, ...] = ()
    """The keys of fits that must not start again by themselves."""
    name: Annotated[str, Field(max_length=80)] = ""
    answers: dict[str, Answer] = {}
    skipped: tuple[str, ...] = ()
    """The questions that the learner went past, to see what the page held back."""
    notes: dict[str, Text] = {}
    """By page."""
    visited: tuple[str, ...] = ()
    """Steps, the latest last."""
    presenting: bool = False
    short_route: bool = False
    """Whether the learner follows the 90-minute route."""
    own_stand: OwnStand | None = None
    own_site: OwnSite | None = None
    unchecked_uploads: bool = False
    """Whether they were saved by a release that read some files differently, and their owner has not yet looked."""
    drafts: dict[str, Draft] = {}
    """By the lab's starter."""
    signals: dict[str, Literal["stuck", "done"]] = {}
    """By page. The instructor sees only their counts."""
    offer: Offer | None = None
    way_back: WayBack | None = None
    invited: float = 0
    """When the instructor made the last invitation that the learner has followed or declined."""

    @property
    def digests(self) -> set[str]:
        """The digests of the uploaded files that these choices need."""
        files = self.own_stand.table.files if self.own_stand else []
        return {file.digest for file in files + (self.own_site.files if self.own_site else [])}

    @property
    def _proposed(self) -> dict[str, float]:
        if self.own_stand and self.stand == OWN:
            return self.own_stand.prior_values
        taught = class_data.in_place_of(REAL)
        return taught.prior_values if taught and self.stand != PRACTICE else {}

    @property
    def all_prior_values(self) -> dict[str, float]:
        """Every prior value that differs from the lesson's: those proposed for an upload, then the learner's own."""
        return self._proposed | self.prior_values

    def first_rules(self, stand: str) -> Rules:
        """The rules that choose a stand's trees until the learner changes them."""
        if taught := class_data.named(stand):
            return taught.rules
        return self.own_stand.rules if self.own_stand and stand.startswith(OWN) else LESSON_RULES

    def rules_for(self, stand: str) -> Rules:
        """The rules that now choose a stand's trees."""
        return self.rules.get(stand) or self.first_rules(stand)

    def step_fits(self, stand: str) -> StepFits:
        """The lesson's fits, as these choices make them."""
        return StepFits(stand, self.rules_for(stand), self.all_prior_values, self.settings)

    def investigating(self, spec: FitSpec | None, stand: str) -> "Choices":
        """With this fit, or else the lesson's own, on the page about the problem tree."""
        lessons_own = self.step_fits(stand).spec("gompertz")
        return self.replace(investigated=(spec, lessons_own) if spec and spec != lessons_own else None)

    def investigated_fit(self, stand: str) -> FitSpec | None:
        """The fit that sent the learner to the problem tree, unless their data or their choices have changed since."""
        if self.investigated is None:
            return None
        (spec, then), fits = self.investigated, self.step_fits(stand)
        again = fits.spec(spec.model, **spec.model_dump(include={"data", "selection", "noise", "code"}))
        return spec if (spec, then) == (again, fits.spec("gompertz")) else None

    def with_prior_values(self, values: dict[str, float]) -> "Choices":
        """With these hyperparameters set. Only departures from the lesson are kept."""
        prior_values = {
            name: HYPERPARAMETERS[name].value(self.prior_values | values) for name in self.prior_values | values
        }
        return self.replace(
            prior_values={
                name: value
                for name, value in prior_values.items()
                if value != HYPERPARAMETERS[name].value(self._proposed)
            }
        )

    def having_seen(self, *fits: PastFit) -> "Choices":
        """With these among the past fits, each spec once."""
        by_spec = {each.spec: each for each in (*self.past_fits, *fits)}
        return self.replace(past_fits=tuple(by_spec.values())[-MOST_PAST_FITS:])

    def having_visited(self, slug: str) -> "Choices":
        """With this step as the latest that was opened."""
        return self.replace(visited=(*(other for other in self.visited if other != slug), slug))

    def departures(self, stand: str) -> list[str]:
        """How these choices differ from the lesson's, in words."""
        found = ["your own choice of trees"] if self.rules_for(stand) != self.first_rules(stand) else []
        found += [f"the {words}" for words in prior_values_in_words(self.prior_values)]
        lessons = {name: SamplerSettings(**model.sampler) for name, model in ALL_MODELS.items()}
        if tuned := [ALL_MODELS[name].title for name, own in self.settings.items() if own != lessons.get(name, own)]:
            found.append(f"your own sampler settings for {listed(tuned)}")
        return found

    def reset(self, stand: str) -> "Choices":
        """With the lesson's own rules for this stand, and its own priors and sampler settings."""
        return self.replace(rules=self.rules | {stand: self.first_rules(stand)}, prior_values={}, settings={})
