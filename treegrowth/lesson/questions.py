"""The lesson's questions, from `workshop_data/questions/<page>.toml`. Pages supply the right answers."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from treegrowth import places
from treegrowth.refusal import Refusal
from treegrowth.words import plain

Kind = Literal["choice", "number", "tree", "reflection"]


@dataclass(frozen=True)
class Question:
    """One table of a page's file of questions. Its key is the table's name, and no two pages may share one."""

    key: str
    page: str
    ask: str
    """Changing these words makes it a new question. Answers to the old words are kept, apart from it."""
    hint: str
    because: str
    """Names in braces are filled in by the page, from the learner's own data and fit."""
    kind: Kind = "choice"
    prediction: bool = False
    """Asked before the evidence, so any answer reveals the explanation."""
    holds_back: bool = False
    """The page shows more once this is answered or skipped, by `if ask(...):`."""
    optional: bool = False
    """It is in a part that the 90-minute route leaves out."""
    options: dict[str, str] = field(default_factory=dict)
    """Each with what to say to someone who picks it wrongly. One that is always right has nothing."""
    wrong: str = ""
    """The same, for a number or a tree."""
    unit: str = ""
    decimals: int = 2
    """To how many places the page prints the figure. Whatever prints like the right figure is right."""
    within: float = 0
    """Further room, as a share of the right figure, for one that is judged by eye or worked out roughly."""

    of_course: bool = False
    """An instructor wrote it. Its `ask`, `options` and `unit` are then plain text, and not Markdown."""

    def markdown(self, text: str) -> str:
        """Its wording, or one of its options, ready to be shown."""
        return plain(text) if self.of_course else text

    @property
    def fixed_answer(self) -> str | None:
        """The option that is right whatever the data, if there is one."""
        return next((option for option, feedback in self.options.items() if not feedback), None)


def read_questions(folder: Path) -> dict[str, Question]:
    """Every page's questions, by key."""
    found: dict[str, Question] = {}
    for file in sorted(folder.glob("*.toml")):
        for key, entry in tomllib.loads(file.read_text("utf-8")).items():
            if key in found:
                raise Refusal(f"The question {key!r} is in both {found[key].page}.toml and {file.name}: rename one.")
            found[key] = Question(key, file.stem, **entry)
    return found


QUESTIONS = read_questions(places.WORKSHOP_DATA / "questions")


def on_page(slug: str) -> list[Question]:
    """A page's questions, in the order of its file."""
    return [question for question in QUESTIONS.values() if question.page == slug]
