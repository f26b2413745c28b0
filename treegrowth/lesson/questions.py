"""The lesson's questions, from `workshop_data/questions.toml`. Pages supply the right answers."""

import tomllib
from dataclasses import dataclass, field
from typing import Literal

from treegrowth import places


@dataclass(frozen=True)
class Question:
    key: str
    page: str
    ask: str
    hint: str
    because: str
    """Names in braces are filled in by the page, from the learner's own data and fit."""
    kind: Literal["choice", "number", "tree", "reflection"] = "choice"
    prediction: bool = False
    """Asked before the evidence, so any answer reveals the explanation."""
    options: dict[str, str] = field(default_factory=dict)
    """Each with what to say to someone who picks it wrongly. One that is always right has nothing."""
    wrong: str = ""
    """The same, for a number or a tree."""
    unit: str = ""
    within: float = 0.1
    """How near a number must be, as a share of the right one."""

    @property
    def fixed_answer(self) -> str | None:
        return next((option for option, feedback in self.options.items() if not feedback), None)

    def is_near(self, given: float, right: float) -> bool:
        # A hundredth is as fine as the pages print.
        return abs(given - right) <= max(self.within * abs(right), 0.01)


QUESTIONS = {
    key: Question(key, page, **entry)
    for page, entries in tomllib.loads((places.WORKSHOP_DATA / "questions.toml").read_text("utf-8")).items()
    for key, entry in entries.items()
}


def on_page(slug: str) -> list[Question]:
    return [question for question in QUESTIONS.values() if question.page == slug]
