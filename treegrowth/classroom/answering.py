"""Keeping a learner's answers and skips among their choices, and finding them again."""

from dataclasses import dataclass

from treegrowth.classroom.choices import Choices
from treegrowth.lesson import outline
from treegrowth.lesson.answers import Answer, Wording
from treegrowth.lesson.grading import AnswerKey
from treegrowth.lesson.questions import QUESTIONS, Question

_SET_ASIDE = "~"
"""An answer to older words moves to `key~n` when the learner answers the new ones."""


def answer_to(choices: Choices, question: Question) -> Answer | None:
    """The learner's answer to this question as it is worded today."""
    answer = choices.answers.get(question.key)
    return answer if answer and answer.is_for(question) else None


def is_revealed(choices: Choices, question: Question) -> bool:
    """Whether the learner has answered it or chosen to skip it."""
    return question.key in choices.skipped or answer_to(choices, question) is not None


def having_skipped(choices: Choices, question: Question) -> Choices:
    """With what the question holds back revealed."""
    return choices.replace(skipped=tuple(dict.fromkeys((*choices.skipped, question.key))))


def having_answered(choices: Choices, key: AnswerKey, given: str, by_instructor: bool = False) -> Choices:
    """With this answer marked and stored. An empty one takes the answer back, and hides nothing again."""
    question, answers = key.question, dict(choices.answers)
    earlier = answer_to(choices, question)
    if not given.strip():
        if earlier is None:
            return choices
        del answers[question.key]
        return (having_skipped(choices, question) if question.holds_back else choices).replace(answers=answers)
    if earlier is None and question.key in answers:
        names = (f"{question.key}{_SET_ASIDE}{number}" for number in range(1, len(answers) + 1))
        answers[next(name for name in names if name not in answers)] = answers[question.key]
    mark = key.mark(given)
    first = earlier.first if earlier else given
    first_right = earlier.first_right if earlier and not earlier.given == given == first else mark.right
    labels = {**(earlier.labels if earlier else {}), **key.labels}
    wording = Wording(ask=question.ask, page=question.page, kind=question.kind, unit=question.unit)
    answers[question.key] = Answer(wording=wording, given="").replace(
        given=given,
        first="" if question.kind == "reflection" else first,
        right=mark.right,
        first_right=first_right,
        explanation=mark.explanation,
        labels={tree_id: labels[tree_id] for tree_id in (first, given) if tree_id in labels},
        by_instructor=by_instructor,
    )
    return choices.replace(answers=answers)


def remarked(choices: Choices, key: AnswerKey) -> Choices:
    """With the stored mark brought up to date with the page. Other trees or fits never take a right mark away."""
    answer = answer_to(choices, key.question)
    if answer is None or (right := key.mark(answer.given).right) is None:
        return choices
    is_settled = answer.right or (key.question.prediction and answer.right is not None)
    if is_settled and right != answer.right:
        return choices
    return having_answered(choices, key, answer.given, answer.by_instructor)


@dataclass(frozen=True)
class Entry:
    """One line of a learner's list of answers."""

    key: str
    answer: Answer
    step: outline.Step | None
    """None if its page has left the lesson."""
    is_current: bool
    """False if the question has since been reworded or retired."""


def entries(choices: Choices) -> list[Entry]:
    """Every answer, to today's questions and to earlier ones, in the order of the lesson."""
    steps, order = {step.slug: step for step in outline.STEPS}, list(QUESTIONS)
    found = []
    for name, answer in choices.answers.items():
        is_current = name in QUESTIONS and answer.is_for(QUESTIONS[name])
        page = QUESTIONS[name].page if is_current else answer.wording.page
        found.append(Entry(name.partition(_SET_ASIDE)[0], answer, steps.get(page), is_current))

    def place(entry: Entry) -> tuple[int, int]:
        step = entry.step.number if entry.step else len(steps) + 1
        return step, order.index(entry.key) if entry.is_current else len(order)

    return sorted(found, key=place)
