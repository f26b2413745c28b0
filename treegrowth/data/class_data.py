"""Data that an instructor has put in place of a real data set, for everyone on this server."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from treegrowth.refusal import Refusal
from treegrowth.words import plain

CLASS = "class"


@dataclass(frozen=True)
class ClassData:
    """A Stand or a Site, with what stands in for the lesson's rules and priors on it."""

    data: Any
    rules: Any = None
    prior_values: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What a fit's spec calls it."""
        return self.data.source.name


of_course: dict[str, ClassData] = {}
shared: dict[str, ClassData] = {}
"""Both are by the name of the real data set that they replace. A shared upload comes before a course's file."""


def for_the_class(data: Any, **source: str) -> Any:
    """A user's Stand or Site under a name that every learner may look up."""
    name = f"{CLASS}-{data.source.name.partition('-')[2]}"
    usual = {"about": "These data come from your instructor.", "credit": "From your instructor."}
    # These two are shown as Markdown.
    words = {field: plain(source.get(field, text)) for field, text in usual.items()}
    return replace(data, source=replace(data.source, name=name, **source | words))


def in_place_of(real: str) -> ClassData | None:
    """What the class uses instead of this real data set, if anything."""
    return shared.get(real) or of_course.get(real)


def named(name: str) -> ClassData | None:
    """The class's data of this name, if they are still on offer."""
    return next((each for each in (*shared.copy().values(), *of_course.values()) if each.name == name), None)


def load(name: str) -> Any:
    """The Stand or Site of this name."""
    if (found := named(name)) is None:
        raise Refusal("Your instructor no longer shares those data, so only this summary of the fit is left.")
    return found.data


def is_class_name(name: str) -> bool:
    """Whether a name has the form that `for_the_class` gives."""
    return bool(re.fullmatch(f"{CLASS}-[0-9a-f]{{12}}", name))
