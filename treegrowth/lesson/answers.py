"""A learner's answer, as it is stored: with the words of its question, and the mark that the page showed."""

import tomllib
from functools import cache
from typing import Annotated, Any

from pydantic import Field

from treegrowth import places
from treegrowth.lesson.questions import Kind, Question
from treegrowth.refusal import Validated

LONGEST_TEXT = 20_000
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class Wording(Validated):
    """A question as the learner met it."""

    ask: Text
    page: Text = ""
    kind: Kind = "choice"
    unit: Text = ""


class Answer(Validated):
    """The page, the report and the instructor's table all show the mark that is stored here."""

    wording: Wording
    given: Text
    first: Text = ""
    """Before any feedback: what tells an instructor where the room stands. A reflection has none."""
    right: bool | None = None
    """None for a reflection, or a prediction that is still open."""
    first_right: bool | None = None
    explanation: Text = ""
    """In Markdown, with the figures of the learner's own fit."""
    labels: dict[str, Text] = {}
    """The trees that were picked, as the learner saw them, by id."""
    by_instructor: bool = False

    def is_for(self, question: Question) -> bool:
        """Whether this answers the question as it is worded today."""
        asked = self.wording
        same = (asked.ask, asked.kind, asked.unit) == (question.ask, question.kind, question.unit)
        return same and (question.kind != "choice" or self.given in question.options)

    def shown(self, first: bool = False) -> str:
        """The latest answer or the first, as the learner saw it."""
        text = self.first if first else self.given
        return self.labels.get(text, text)


@cache
def _released_wordings() -> dict[str, dict[str, str]]:
    return tomllib.loads((places.WORKSHOP_DATA / "questions_0_2.toml").read_text("utf-8"))


def with_released_wording(stored: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Answers of release 0.2 or 0.1, which named their question only by its key. Emptied ones are left out."""
    return {
        key: {
            **answer,
            "wording": _released_wordings().get(key, {"ask": key}),
            "first_right": answer.get("right") if answer["first"] == answer["given"] else None,
        }
        for key, answer in stored.items()
        if answer["given"].strip()
    }
