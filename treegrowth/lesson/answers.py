"""A learner's answer, as it is stored."""

from typing import Annotated

from pydantic import Field

from treegrowth.refusal import Validated

LONGEST_TEXT = 20_000
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class Answer(Validated):
    given: Text
    first: Text
    """Before any feedback: what tells an instructor where the room stands."""
    right: bool | None = None
    """As judged when it was given. None for a reflection, or a prediction that is still open."""
    explanation: Text = ""
    """In Markdown, with the figures of the learner's own fit."""
