"""How far a learner has come on each step."""

from enum import Enum

from treegrowth.classroom.answering import answer_to
from treegrowth.classroom.choices import Choices
from treegrowth.lesson.questions import on_page


class Progress(Enum):
    """The states that the navigation marks."""

    UNSEEN = "not yet opened"
    SEEN = "opened"
    BEGUN = "some questions answered"
    DONE = "every question answered"


def progress(choices: Choices, slug: str) -> Progress:
    """Only answers to today's questions count, and on the 90-minute route only its own, if the page has any."""
    asked = [question for question in on_page(slug) if not (choices.short_route and question.optional)]
    answered = [bool(answer_to(choices, question)) for question in asked or on_page(slug)]
    if any(answered):
        return Progress.DONE if all(answered) else Progress.BEGUN
    return Progress.SEEN if slug in choices.visited else Progress.UNSEEN
