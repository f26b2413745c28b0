"""A learner's stored answers, as they were asked and marked."""

import re
from itertools import groupby

import streamlit as st

from treegrowth.classroom.answering import Entry, entries
from treegrowth.ui import session
from treegrowth.words import plain

VERDICTS = {True: ":green[**✓ That is right.**]", False: ":orange[**✗ That is not right.**]", None: ""}


def stored_words(markdown: str) -> str:
    """Stored Markdown as plain words: it may have come from an imported file, and must load no link or image."""
    return plain(re.sub(r"\\(.)|[*`]", r"\1", markdown))


def _in_words(entry: Entry) -> str:
    answer = entry.answer
    age = "" if entry.is_current else " :gray[(This question is from an earlier version of the lesson.)]"
    given = plain(" ".join(f"{answer.shown()} {answer.wording.unit}".split()))
    # The page still lets the learner try a wrong answer again, so this list does not give the right one away.
    explanation = "" if entry.is_current and answer.right is False else stored_words(answer.explanation)
    return (
        f"{stored_words(answer.wording.ask)}{age}\n\n**Your answer:** {given}\n\n{VERDICTS[answer.right]} {explanation}"
    )


def my_answers() -> None:
    """List every answer by step, including those to questions that have since changed."""
    found = entries(session.choices())
    if not found:
        st.markdown("You have not answered any questions yet. Your answers will be listed here.")
    for step, of_step in groupby(found, lambda entry: entry.step):
        st.subheader(step.label if step else "Pages that are no longer in the lesson", anchor=False)
        for entry in of_step:
            st.container(border=True).markdown(_in_words(entry))
