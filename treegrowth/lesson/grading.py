"""Marking answers. A page's data and fit turn a question into an answer key, which marks whatever is given."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from treegrowth.lesson.questions import Question


@dataclass(frozen=True)
class Mark:
    """What an answer earns."""

    right: bool | None = None
    """None for a reflection, or a prediction whose result is not in yet."""
    explanation: str = ""
    """In Markdown. After a wrong answer it also names the right one."""
    feedback: str = ""
    """A nudge after a wrong answer, which does not give the right one away."""


@dataclass(frozen=True)
class AnswerKey:
    """What one learner's data and fit make of a question."""

    question: Question
    explanation: str
    """The right answer and its reason, in Markdown. Empty while a prediction's result is not in."""
    mark: Callable[[str], Mark]
    labels: Mapping[str, str] = field(default_factory=dict)
    """The trees on offer: what the learner sees, by id."""


def as_number(text: str | None) -> float | None:
    """The number that was typed, if it is one."""
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def is_near(question: Question, given: float, right: float, mistake: float | None = None) -> bool:
    """Whether a figure prints like the right one, or is within the question's room and nearer it than the mistake."""
    if round(given, question.decimals) == round(right, question.decimals):
        return True
    if mistake is not None and abs(given - mistake) < abs(given - right):
        return False
    return abs(given - right) <= question.within * abs(right)


def for_choice(question: Question, right: int | None = None, pending: bool = False, **facts: Any) -> AnswerKey:
    """The key to a choice or a reflection. `right` is the right option's position, where the data decide it."""
    if question.kind == "reflection":
        because = question.because.format(**facts)
        return AnswerKey(question, because, lambda given: Mark(None, because))
    solution = question.fixed_answer if right is None else list(question.options)[right]
    if solution is None or pending:
        return AnswerKey(question, "", lambda given: Mark())
    because = question.because.format(**facts)
    explanation = f"The answer is “**{question.markdown(solution)}**”. {because}"

    def mark(given: str) -> Mark:
        return Mark(True, because) if given == solution else Mark(False, explanation, question.options.get(given, ""))

    return AnswerKey(question, explanation, mark)


def for_number(
    question: Question, right: float, also: Sequence[float] = (), mistake: float | None = None, **facts: Any
) -> AnswerKey:
    """The key to a number. `also` is what other sound methods give, and `mistake` what the usual slip gives."""
    because = question.because.format(right=right, **facts)
    solution = f"{right:z,.{question.decimals}f} {question.markdown(question.unit)}".strip()
    explanation = f"The answer is **{solution}**. {because}"
    sound = [float(each) for each in (right, *also)]

    def mark(given: str) -> Mark:
        number = as_number(given)
        if number is None:
            return Mark(False, explanation, "Please give a number.")
        if min(sound) <= number <= max(sound) or any(is_near(question, number, each, mistake) for each in sound):
            return Mark(True, because)
        return Mark(False, explanation, f"Your number is too {'high' if number > right else 'low'}. {question.wrong}")

    return AnswerKey(question, explanation, mark)


def for_tree(
    question: Question,
    labels: Mapping[str, str],
    values: Iterable[float],
    lowest: bool = False,
    escape: Callable[[str], str] = str,
    **facts: Any,
) -> AnswerKey:
    """The key to a tree: that with the highest value, or the lowest. `escape` makes a label safe in Markdown."""
    by_id = {tree_id: float(value) for tree_id, value in zip(labels, values, strict=True)}
    known = [tree_id for tree_id, value in by_id.items() if not math.isnan(value)]
    if not known:
        return AnswerKey(question, "", lambda given: Mark(), labels)
    best = (min if lowest else max)(known, key=by_id.__getitem__)
    name = escape(labels[best])
    explanation = f"The answer is **{name}**. {question.because.format(value=by_id[best], **facts)}"

    def mark(given: str) -> Mark:
        if given not in known:
            return Mark(False, explanation, "That tree is not among those compared here. Please pick another one.")
        if not is_near(question, by_id[given], by_id[best]):
            return Mark(False, explanation, question.wrong.format(own=by_id[given]))
        because = question.because.format(value=by_id[given], **facts)
        return Mark(True, because if given == best else f"{because} {name} is so close that either tree is right.")

    return AnswerKey(question, explanation, mark, labels)
