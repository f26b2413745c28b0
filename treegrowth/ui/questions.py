"""Asking the lesson's questions. None of them blocks the way on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from treegrowth.arrays import Floats
from treegrowth.classroom import room
from treegrowth.classroom.progress import progress
from treegrowth.figures.room import bars
from treegrowth.lesson.answers import LONGEST_TEXT, Answer
from treegrowth.lesson.questions import QUESTIONS, Question
from treegrowth.ui import access, session
from treegrowth.ui.charts import chart
from treegrowth.ui.widgets import saved, saved_text
from treegrowth.ui.words import plain
from treegrowth.ui.workshop import workshop

NEAR_TIE = 0.05


@dataclass(frozen=True)
class _Marking:
    """What this learner's data and fit make of a question."""

    solution: str | None
    """The right answer in words. None for a reflection, or a prediction whose result is not in yet."""
    because: str
    feedback: Callable[[str], str | None]
    """Why an answer is wrong, or None if it is right."""
    options: Mapping[str, str]

    def judge(self, given: str) -> bool | None:
        return None if self.solution is None else self.feedback(given) is None

    @property
    def explanation(self) -> str:
        return f"The answer: **{plain(self.solution)}**. {self.because}" if self.solution else self.because


def ask(key: str, right: int | None = None, **facts: Any) -> None:
    """A choice or a reflection. `right` is the position of the right option, where that depends on the data."""
    question = QUESTIONS[key]
    options = list(question.options)
    solution = question.fixed_answer if right is None else options[right]
    because = question.because.format(**facts) if solution or not options else ""

    def feedback(given: str) -> str | None:
        return None if given == solution else question.options.get(given, "")

    _show(question, _Marking(solution, because, feedback, dict(zip(options, options, strict=True))))


def ask_number(key: str, right: float, **facts: Any) -> None:
    question = QUESTIONS[key]

    def feedback(given: str) -> str | None:
        if (number := _number(given)) is None or not question.is_near(number, right):
            return f"That is too {'high' if (number or 0) > right else 'low'}. {question.wrong}"
        return None

    solution = f"{right:,.0f}" if right >= 100 else f"{right:.3g}"
    because = question.because.format(right=right, **facts)
    _show(question, _Marking(f"{solution} {question.unit}", because, feedback, {}))


def ask_tree(key: str, labels: Mapping[str, str], values: Floats, lowest: bool = False, **facts: Any) -> None:
    """The right tree has the highest value, or the lowest, or one that no eye could tell from it."""
    question, by_id = QUESTIONS[key], dict(zip(labels, values, strict=True))
    best = list(labels)[int(np.argmin(values) if lowest else np.argmax(values))]

    def feedback(given: str) -> str | None:
        if given not in by_id:
            return "That tree is no longer among these."
        return question.wrong.format(own=by_id[given]) if abs(by_id[given] - by_id[best]) > tie else None

    tie = NEAR_TIE * abs(by_id[best])
    _show(question, _Marking(labels[best], question.because.format(value=by_id[best], **facts), feedback, labels))


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def _save(question: Question, marking: _Marking, given: object) -> None:
    if given is None or (given == "" and question.key not in session.choices().answers):
        return
    text = f"{given:g}" if isinstance(given, float) else str(given)
    session.change(lambda old: old.having_answered(question.key, text, marking.judge(text), marking.explanation))


def _field(question: Question, marking: _Marking, given: str | None) -> None:
    key, label = f"answer_{question.key}", question.ask.replace("*", "")

    def field(value: object, keep: Callable[..., dict[str, Any]] = saved) -> dict[str, Any]:
        return keep(key, value, lambda new: _save(question, marking, new)) | {"label_visibility": "collapsed"}

    listed = given if given in marking.options else None
    if question.kind == "choice":
        st.pills(label, marking.options, wrap=True, **field(listed))
    elif question.kind == "tree":
        names = marking.options.__getitem__
        st.selectbox(label, marking.options, None, names, placeholder="Pick a tree", width=300, **field(listed))
    elif question.kind == "number":
        hint = f"A number, in {question.unit}" if "/" in question.unit or question.unit == "cm" else "A number"
        st.number_input(label, value=None, step=0.01, format="%g", placeholder=hint, width=260, **field(_number(given)))
    else:
        st.text_area(label, max_chars=LONGEST_TEXT, placeholder="A sentence or two", **field(given or "", saved_text))


def _respond(question: Question, marking: _Marking, answer: Answer) -> None:
    if question.kind == "reflection":
        st.markdown(f":material/check: Saved. {marking.because}")
    elif marking.solution is None:
        st.markdown(":material/check: Noted. Now try it, and see.")
    elif (feedback := marking.feedback(answer.given)) is None:
        st.markdown(f":green[**✓ Yes.**] {marking.because}")
    elif answer.right:
        st.markdown(f"You were right when you answered, and the trees or the fit have changed. {marking.explanation}")
    elif question.prediction:
        st.markdown(f":orange[**Not so.**] {feedback} {marking.explanation}")
    else:
        st.markdown(f":orange[**Not yet.**] {feedback}")
        st.expander("Show the answer", type="compact").markdown(marking.explanation)


def room_spread(
    question: Question, first: bool = True, judge: Callable[[str], bool | None] = lambda given: None
) -> None:
    own = workshop().store.number(session.token())
    others = [choices for number, choices in workshop().store.everyone().items() if number != own]
    counts = room.spread(question, others, first)
    if total := sum(counts.values()):
        finding = f"{'First' if first else 'Latest'} answers: {total:,}. No names are shown."
        chart(bars(counts, list(filter(judge, counts))), finding, f"spread_{question.key}")
    else:
        st.caption("Nobody has answered yet.")


def _present(question: Question, marking: _Marking) -> None:
    if question.kind == "choice":
        st.markdown("".join(f"\n- {option}" for option in question.options))
    with st.container(horizontal=True):
        polled = question.kind != "reflection" and st.toggle("The room's answers", key=f"poll_{question.key}")
        revealed = st.toggle("Reveal", key=f"reveal_{question.key}")
    if polled:
        access.guarded(2)(room_spread)(question, True, lambda given: revealed and marking.judge(given))
    if revealed:
        st.markdown(marking.explanation or "Run the fit to find out.")


@st.fragment
def _show(question: Question, marking: _Marking) -> None:
    choices = session.choices()
    # An answer reruns only its question, unless the page's mark in the navigation has to change.
    if st.session_state.marks[question.page] != progress(choices, question.page):
        st.rerun()
    with st.container(border=True, gap="xsmall"):
        lead = (
            "Guess first" if question.prediction else "In your words" if question.kind == "reflection" else "Your turn"
        )
        st.markdown(f":material/psychology_alt: **{lead}.** {question.ask}")
        if access.is_presenting():
            _present(question, marking)
            return
        answer = choices.answers.get(question.key)
        _field(question, marking, answer.given if answer else None)
        if answer and answer.right is None and marking.solution:
            _save(question, marking, answer.given)
        if answer and answer.given:
            _respond(question, marking, answer)
        if not (answer and answer.given and (question.prediction or marking.judge(answer.given) is not False)):
            st.expander("A hint", type="compact").markdown(question.hint)
