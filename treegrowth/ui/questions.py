"""Asking the lesson's questions. Each way of asking returns whether the page may show what it holds back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from treegrowth.arrays import Floats
from treegrowth.classroom import answering, room
from treegrowth.classroom.progress import progress
from treegrowth.figures.room import bars
from treegrowth.lesson import grading
from treegrowth.lesson.answers import LONGEST_TEXT, Answer
from treegrowth.lesson.glossary import with_meanings
from treegrowth.lesson.grading import AnswerKey
from treegrowth.lesson.questions import QUESTIONS, Question
from treegrowth.ui import access, printing, session
from treegrowth.ui.charts import chart
from treegrowth.ui.membership import others_in_the_room
from treegrowth.ui.my_answers import VERDICTS, stored_words
from treegrowth.ui.prose import say
from treegrowth.ui.widgets import saved, saved_text
from treegrowth.words import count, plain


def ask(key: str, right: int | None = None, pending: bool = False, **facts: Any) -> bool:
    """A choice or a reflection. `right` is the right option's position; `pending` keeps a prediction unmarked."""
    return put(grading.for_choice(QUESTIONS[key], right, pending, **facts))


def ask_number(key: str, right: float, also: Sequence[float] = (), mistake: float | None = None, **facts: Any) -> bool:
    """A number. `also` is what other sound methods give, and `mistake` what the usual slip gives."""
    return put(grading.for_number(QUESTIONS[key], right, also, mistake, **facts))


def ask_tree(key: str, labels: Mapping[str, str], values: Floats, lowest: bool = False, **facts: Any) -> bool:
    """One of these trees. The right one has the highest value, or the lowest, or one too near it to tell apart."""
    return put(grading.for_tree(QUESTIONS[key], labels, values, lowest, plain, **facts))


def put(key: AnswerKey) -> bool:
    """A question whose key is ready."""
    if sheet := printing.sheet():
        sheet.keys.append(key)
        return True
    is_open = _is_open(key.question)
    _show(key, is_open)
    return is_open


def _revealed_to_the_room() -> dict[str, bool]:
    return st.session_state.setdefault("revealed", {})


def _is_open(question: Question) -> bool:
    if not question.holds_back:
        return True
    if access.is_presenting():
        return _revealed_to_the_room().get(question.key, False)
    return answering.is_revealed(session.choices(), question)


@st.fragment
def _show(key: AnswerKey, was_open: bool) -> None:
    question = key.question
    # An answer reruns only its question, unless it unlocks something or changes the page's mark in the navigation.
    mark = progress(session.choices(), question.page)
    if _is_open(question) != was_open or st.session_state.marks[question.page] != mark:
        st.rerun()
    lead = "Guess first" if question.prediction else "In your words" if question.kind == "reflection" else "Your turn"
    with st.container(border=True, gap="xsmall", key=f"question_{question.key}"):
        say(f":material/psychology_alt: **{lead}.** {question.markdown(question.ask)}")
        if access.is_presenting():
            _present(key, was_open)
        else:
            _put_to_the_learner(key, was_open)


def _put_to_the_learner(key: AnswerKey, is_open: bool) -> None:
    question, choices = key.question, session.choices()
    if answering.remarked(choices, key) != choices:
        session.change(lambda old: answering.remarked(old, key))
    answer = answering.answer_to(session.choices(), question)
    _field(key, answer.given if answer else None)
    if answer:
        _respond(key, answer)
    if question.hint and (answer is None or (answer.right is False and not question.prediction)):
        st.expander("A hint", type="compact").markdown(with_meanings(question.hint))
    if not is_open:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("More of this page will appear after you answer or skip this question.")
            st.button(
                "Skip this question",
                key=f"skip_{question.key}",
                on_click=lambda: session.change(lambda old: answering.having_skipped(old, question)),
            )


def _field(key: AnswerKey, given: str | None) -> None:
    question, label = key.question, key.question.markdown(key.question.ask.replace("*", ""))

    def save(new: object) -> None:
        if new is not None:
            text, by_instructor = f"{new:.12g}" if isinstance(new, float) else str(new), access.is_instructor()
            session.change(lambda old: answering.having_answered(old, key, text, by_instructor))

    def field(value: object, keep: Callable[..., dict[str, Any]] = saved) -> dict[str, Any]:
        return keep(f"answer_{question.key}", value, save) | {"label_visibility": "collapsed"}

    def written() -> str:
        answer = answering.answer_to(session.choices(), question)
        return answer.given if answer else ""

    if question.kind == "choice":
        st.pills(label, list(question.options), format_func=question.markdown, wrap=True, **field(given))
    elif question.kind == "tree":
        listed, names = given if given in key.labels else None, key.labels.__getitem__
        st.selectbox(label, list(key.labels), None, names, placeholder="Pick a tree", width=300, **field(listed))
    elif question.kind == "number":
        hint = f"Type a number ({question.unit})" if question.unit else "Type a number"
        number, step = grading.as_number(given), 10.0**-question.decimals
        st.number_input(label, value=None, step=step, format="%g", placeholder=hint, width=280, **field(number))
    else:
        hint = "Write a sentence or two."
        st.text_area(label, max_chars=LONGEST_TEXT, placeholder=hint, **field(written, saved_text))


def _respond(key: AnswerKey, answer: Answer) -> None:
    """The verdict is always the stored one, so that the report cannot differ from the page."""
    mark, verdict = key.mark(answer.given), VERDICTS[answer.right]
    if key.question.kind == "reflection":
        say(f":material/check: Your answer is saved. {mark.explanation}")
    elif answer.right is None:
        st.markdown(":material/check: Your guess is saved. Continue, and you will see whether it was right.")
    elif mark.right != answer.right:
        st.markdown(f"{verdict} {stored_words(answer.explanation)}")
        if mark.right is not None:
            st.caption(f"You answered “{plain(answer.shown())}” when this page showed other trees or another fit.")
    elif answer.right:
        say(f"{verdict} {mark.explanation}")
    elif key.question.prediction:
        say(f":orange[**Your guess was not right.**] {mark.explanation}")
        if mark.feedback.strip():
            say(f"*About your guess:* {mark.feedback}")
    else:
        say(f":orange[**That is not right yet.**] {mark.feedback} You can try again.")
        st.expander("Show the answer", type="compact").markdown(mark.explanation)


def room_spread(question: Question, first: bool = True, revealed: AnswerKey | None = None) -> None:
    """Chart the room's answers. With a key, the right ones are marked."""
    counts = room.spread(question, others_in_the_room(), first, revealed is not None)
    if not (total := sum(counts.values())):
        st.caption("Nobody has answered yet.")
        return
    right = [room.RIGHT_ANSWERS, *(option for option in question.options if revealed and revealed.mark(option).right)]
    finding = (
        f"The bars count the {'first' if first else 'latest'} answers of {count(total, 'learner')}, without names."
    )
    chart(bars(counts, right), finding, f"spread_{question.key}")


def _present(key: AnswerKey, is_open: bool) -> None:
    question, shown = key.question, _revealed_to_the_room()
    if question.kind == "choice":
        options = map(question.markdown, question.options)
        st.markdown(
            " \u2003 ".join(f"**{letter}.**\u00a0{option}" for letter, option in zip("ABCDEFGH", options, strict=False))
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        polled = question.kind != "reflection" and st.toggle("The room's answers", key=f"poll_{question.key}")
        revealed = shown.get(question.key, False)
        st.toggle("Reveal", **saved(f"reveal_{question.key}", revealed, lambda on: shown.update({question.key: on})))
        if not (revealed or is_open):
            st.caption("More of this page will appear when you turn on Reveal.")
    if polled:
        access.guarded(2)(room_spread)(question, True, key if revealed and key.explanation else None)
    if revealed:
        st.markdown(key.explanation or "Continue down the page to find the answer.")
