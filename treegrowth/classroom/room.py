"""The class as its instructor sees it."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from treegrowth.classroom.choices import Choices
from treegrowth.data.export import safe_csv
from treegrowth.lesson import outline
from treegrowth.lesson.questions import QUESTIONS, Question

MOST_BARS = 8


def spread(question: Question, everyone: Iterable[Choices], first: bool) -> dict[str, int]:
    """How many gave each answer. Every option is listed; numbers and trees beyond the commonest are lumped."""
    answers = [choices.answers[question.key] for choices in everyone if question.key in choices.answers]
    given = [answer.first if first else answer.given for answer in answers]
    if question.kind == "choice":
        return {option: given.count(option) for option in question.options}
    counts = Counter(given)
    commonest = dict(counts.most_common(MOST_BARS))
    rest = counts.total() - sum(commonest.values())
    return commonest | ({"Other answers": rest} if rest else {})


def reflections(question: Question, everyone: Iterable[Choices]) -> list[str]:
    return [answer.given for choices in everyone if (answer := choices.answers.get(question.key)) and answer.given]


def answers_csv(everyone: dict[int, Choices]) -> str:
    """Notes are the learners' own, and stay out of it."""
    rows = [
        (
            number,
            choices.name,
            outline.step(question.page).number,
            question.page,
            key,
            question.ask,
            answer.first * (question.kind != "reflection"),
            answer.given,
            {True: "yes", False: "no", None: ""}[answer.right],
        )
        for number, choices in everyone.items()
        for key, question in QUESTIONS.items()
        if (answer := choices.answers.get(key))
    ]
    columns = ["learner", "name", "step", "page", "key", "question", "first_answer", "answer", "right"]
    return safe_csv(pd.DataFrame(rows, columns=columns))
