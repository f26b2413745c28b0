"""How far a learner has come on each step."""

from enum import Enum

from treegrowth.classroom.choices import Choices
from treegrowth.lesson.questions import on_page


class Progress(Enum):
    UNSEEN = "not yet opened"
    SEEN = "opened"
    BEGUN = "some questions answered"
    DONE = "every question answered"


def progress(choices: Choices, slug: str) -> Progress:
    answered = [question.key in choices.answers for question in on_page(slug)]
    if any(answered):
        return Progress.DONE if all(answered) else Progress.BEGUN
    return Progress.SEEN if slug in choices.visited else Progress.UNSEEN
