"""The class as its instructor sees it. The instructor's own answers are no part of it."""

from collections import Counter
from collections.abc import Collection, Iterable

import pandas as pd

from treegrowth.classroom import classes
from treegrowth.classroom.answering import answer_to, entries
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.data.export import safe_csv
from treegrowth.lesson import outline
from treegrowth.lesson.answers import Answer
from treegrowth.lesson.questions import QUESTIONS, Question

MOST_BARS = 8
RIGHT_ANSWERS = "Right answers"


def the_class(store: LearnerStore, instructor: int | None, class_id: int | None = None) -> dict[int, Choices]:
    """Everyone in a class, or in the newest, but the instructor who is looking; by learner number."""
    return store.everyone(classes.members(store, class_id or classes.class_of(store, None)) - {instructor})


def _answers(question: Question, everyone: Iterable[Choices]) -> list[Answer]:
    return [answer for choices in everyone if (answer := answer_to(choices, question)) and not answer.by_instructor]


def spread(question: Question, everyone: Iterable[Choices], first: bool, revealed: bool = False) -> dict[str, int]:
    """How many gave each answer. Every option is listed; numbers and trees beyond the commonest are lumped."""
    answers = _answers(question, everyone)
    if question.kind == "choice":
        given = [answer.shown(first) for answer in answers]
        return {option: given.count(option) for option in question.options}
    # Each learner has their own trees and fit, so only their own mark says whether their number is right.
    listed = [answer for answer in answers if not (revealed and (answer.first_right if first else answer.right))]
    counts = {RIGHT_ANSWERS: len(answers) - len(listed)} if revealed else {}
    counts |= dict(Counter(answer.shown(first) for answer in listed).most_common(MOST_BARS))
    rest = len(answers) - sum(counts.values())
    return counts | ({"Other answers": rest} if rest else {})


def trouble(everyone: Collection[Choices], first: bool) -> pd.DataFrame:
    """By question, worst first: the marked answers, the share that are wrong, and the commonest of those."""
    rows = []
    for question in QUESTIONS.values():
        marks = [
            (each.first_right if first else each.right, each.shown(first)) for each in _answers(question, everyone)
        ]
        if marked := sum(right is not None for right, _ in marks):
            wrong = Counter(given for right, given in marks if right is False)
            commonest = "".join(f"{given} ({times})" for given, times in wrong.most_common(1))
            ask = question.ask if question.of_course else question.ask.replace("*", "")
            rows.append((outline.step(question.page).label, ask, marked, wrong.total() / marked, commonest))
    table = pd.DataFrame(rows, columns=["page", "question", "answers", "wrong", "commonest"])
    return table.sort_values(["wrong", "answers"], ascending=False)


def signals(everyone: Iterable[Choices]) -> Counter[tuple[str, str]]:
    """By page and signal. Someone who has moved on to another step is no longer stuck."""
    return Counter(
        (page, signal)
        for choices in everyone
        for page, signal in choices.signals.items()
        if signal == "done" or choices.visited[-1:] == (page,)
    )


def reflections(question: Question, everyone: Iterable[Choices]) -> list[str]:
    """What the class wrote in their own words."""
    return [answer.given for answer in _answers(question, everyone)]


def answers_csv(everyone: dict[int, Choices]) -> str:
    """Every answer, with the wording that was answered. Notes are the learners' own, and stay out of it."""
    rows = [
        (
            number,
            choices.name,
            entry.step.number if entry.step else "",
            entry.step.slug if entry.step else entry.answer.wording.page,
            entry.key,
            entry.answer.wording.ask,
            "" if entry.answer.wording.kind == "reflection" else entry.answer.shown(first=True),
            entry.answer.shown(),
            {True: "yes", False: "no", None: ""}[entry.answer.right],
            entry.answer.wording.unit,
            "yes" if entry.is_current else "no",
        )
        for number, choices in everyone.items()
        for entry in entries(choices)
        if not entry.answer.by_instructor
    ]
    columns = "learner name step page key question first_answer answer right unit still_asked"
    return safe_csv(pd.DataFrame(rows, columns=columns.split()))
