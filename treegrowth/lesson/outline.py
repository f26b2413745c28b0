"""The lesson's steps in order, and the pages beside it. A new page is a file in `pages/` and a line here."""

from dataclasses import dataclass, field
from functools import cached_property

from typing_extensions import override

from treegrowth import places
from treegrowth.data.site import REAL_RINGS
from treegrowth.data.stand import REAL


@dataclass(frozen=True)
class Page:
    """A page of the app, as the navigation lists it."""

    slug: str
    part: str
    name: str
    question: str
    """The title."""
    icon: str = field(default="", kw_only=True)

    @property
    def label(self) -> str:
        """Its name in the navigation."""
        return self.name

    @property
    def path(self) -> str:
        """Its part of the address. That of the first step is empty."""
        return "" if self is STEPS[0] else self.slug

    @cached_property
    def file(self) -> str:
        """The script in `pages/` that draws it."""
        return str(places.ROOT / "pages" / f"{self.slug.replace('-', '_')}.py")


@dataclass(frozen=True)
class Step(Page):
    """A page of the lesson, with the time that it takes."""

    minutes: int
    short_route_minutes: int = 0
    """Zero for a page that the 90-minute route skips."""
    uses_rings: bool = False

    @property
    def data(self) -> str:
        """The real data set that the page is about."""
        return REAL_RINGS if self.part == _RINGS or self.uses_rings else REAL

    @cached_property
    def number(self) -> int:
        """Its place in the lesson, from 1."""
        return STEPS.index(self) + 1

    @property
    @override
    def label(self) -> str:
        return f"{self.number}. {self.name}"


_DATA, _IDEAS, _FITS, _FURTHER = "The data", "The ideas", "Models and their checks", "Going further"
_RINGS, _DRIVERS = "Rings and biomass", "What drives growth"
STEPS = (
    Step("start", _DATA, "Start", "What can a tape measure tell us about a forest?", 5, 4),
    Step("forest", _DATA, "The forest", "Where do these numbers come from?", 7, 5),
    Step("which-trees", _DATA, "Which trees", "Which trees can we learn from?", 8),
    Step("curves", _IDEAS, "Growth curves", "What shape does growth take?", 15, 7),
    Step("tape", _IDEAS, "The tape", "How wrong can a tape be?", 9, 6),
    Step("bayes", _IDEAS, "Bayes and priors", "How do measurements change what we believe?", 15, 11),
    Step("stan", _IDEAS, "Stan", "How do we find a posterior with many parameters?", 13, 7),
    Step("sampler", _IDEAS, "The sampler", "How can we tell whether the sampler has failed?", 12, 8),
    Step("one-rate", _FITS, "One rate for all", "Do all trees grow at the same rate?", 11, 10),
    Step("own-rates", _FITS, "A rate for each tree", "Does each tree grow at a steady rate?", 8, 5),
    Step("gompertz", _FITS, "Gompertz", "Can an S-shaped curve follow every tree?", 12, 9),
    Step("problem-tree", _FITS, "The problem tree", "Why does one tree trouble the sampler?", 13, 10),
    Step("remedies", _FITS, "Remedies", "Can we keep the problem tree?", 17, 8),
    Step("noise", _FURTHER, "The noise", "Is the noise only measurement error?", 12),
    Step("compare", _FURTHER, "Compare", "Which model should we believe?", 16),
    Step("recovery", _FURTHER, "Find the truth", "Can the model find the truth?", 11),
    Step("whole-stand", _FURTHER, "The whole stand", "What do hundreds of trees tell us?", 16),
    Step("two-records", _RINGS, "Two records", "What can rings show that censuses cannot?", 10, 10),
    Step("by-hand", _RINGS, "Without a model", "Can we just subtract the rings?", 6, 6),
    Step("state-space", _RINGS, "The state-space model", "How can one model use both records?", 12, 12),
    Step("ring-fit", _RINGS, "The fit", "How did each tree grow, and can we trust the answer?", 14, 14),
    Step("what-each-adds", _RINGS, "What each record adds", "What does each record add?", 9, 9),
    Step("biomass", _RINGS, "Biomass", "How much carbon has this forest taken up?", 13, 13),
    Step("size-or-light", _DRIVERS, "Size or light", "Do big trees grow faster because they are big?", 11),
    Step("forecast", _DRIVERS, "A forecast", "How large will these trees become?", 9),
    Step("rain", _DRIVERS, "Rain", "Does rain make wide rings?", 13, uses_rings=True),
)
SHORT_ROUTE, RING_ROUTE = (
    tuple(step for step in STEPS if step.short_route_minutes and step.data == data) for data in (REAL, REAL_RINGS)
)
"""Each fits in 90 minutes, and needs no step outside itself."""
_OWN, _TOOLS = "On your own", "Tools"
OTHER_PAGES = (
    Page("your-data", _OWN, "Your data", "What do your own trees say?", icon=":material/upload_file:"),
    Page("lab", _OWN, "Stan lab", "Can you write the model yourself?", icon=":material/code:"),
    Page("my-work", _TOOLS, "My work", "What have you done so far?", icon=":material/backpack:"),
    Page("glossary", _TOOLS, "Glossary", "What does that word mean?", icon=":material/menu_book:"),
    Page("instructor", _TOOLS, "Instructor", "How is the room doing?", icon=":material/co_present:"),
)
PAGES = {page.slug: page for page in (*STEPS, *OTHER_PAGES)}


def step(slug: str) -> Step:
    """A step of the lesson, by its slug."""
    return next(step for step in STEPS if step.slug == slug)


def route_of(step: Step) -> tuple[Step, ...]:
    """The 90-minute route through the data that this step is about."""
    return RING_ROUTE if step.data == REAL_RINGS else SHORT_ROUTE


def position(step: Step, on_short_route: bool) -> str:
    """How far through the lesson, or through the short route, a page is."""
    if on_short_route and step in SHORT_ROUTE:
        return f"Page {step.number} ({SHORT_ROUTE.index(step) + 1} of {len(SHORT_ROUTE)} on your route)"
    return f"Page {step.number} of {len(STEPS)}"
