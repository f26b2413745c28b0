"""The words of a step: its paragraphs, its numbered parts and its summary."""

import textwrap
from contextlib import nullcontext

import streamlit as st

from treegrowth.lesson.glossary import with_meanings
from treegrowth.ui import access, printing, session


def say(text: str) -> None:
    """Markdown in which each term shows its meaning. It may be indented like the code around it."""
    st.markdown(with_meanings(textwrap.dedent(text).strip()))


def prose(text: str) -> None:
    """As `say`, for what a presenter would rather speak than show: Present mode folds it away."""
    with st.expander("The text", type="compact") if access.is_presenting() else nullcontext():
        say(text)


def begin_page() -> None:
    """Number the parts from one again."""
    st.session_state.parts = 0


def part(title: str) -> None:
    """The numbered heading of the next part of a page."""
    st.session_state.parts += 1
    st.header(f"{st.session_state.parts}. {title}", anchor=False)


def long_route_part(title: str) -> bool:
    """A part that the 90-minute route leaves out, and offers at one click. Returns whether to draw it."""
    if (sheet := printing.sheet()) and sheet.is_short:
        return False
    if sheet or not session.choices().short_route:
        part(title)
        return True
    if is_open := st.toggle(f"Optional: {title}", key=f"optional_{title}", persist_state="session"):
        st.header(title, anchor=False)
    return is_open


def learned(*points: str) -> None:
    """The summary at the end of a step."""
    bullets = with_meanings("".join(f"\n- {point}" for point in points))
    if access.is_presenting():
        st.expander("What you have learned").markdown(bullets)
    else:
        st.container(border=True).markdown(f"**What you have learned**\n{bullets}")
