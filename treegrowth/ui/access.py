"""Who holds the instructor's key. Where a request comes from proves nothing: a proxy makes all of them local."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

import streamlit as st

from treegrowth.classroom.keys import as_typed
from treegrowth.refusal import Refusal
from treegrowth.ui import session
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain

LAB_SWITCH = "lab"


def is_instructor() -> bool:
    """Whether this browser has been unlocked."""
    return workshop().store.holds_key(session.token(), workshop().key)


def may_run_code() -> bool:
    """Whether this learner may fit a program of their own."""
    return is_instructor() or workshop().store.is_on(LAB_SWITCH)


def is_presenting() -> bool:
    """Whether pages are drawn for a projector."""
    return session.choices().presenting and is_instructor()


def guarded(refresh_seconds: float) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A live panel for instructors. It reruns without its page, so it checks the key itself each time."""

    def decorate(panel: Callable[..., None]) -> Callable[..., None]:
        @wraps(panel)
        def checked(*arguments: Any) -> None:
            if is_instructor():
                panel(*arguments)

        return st.fragment(checked, run_every=refresh_seconds)

    return decorate


def slowly(is_right: Callable[[], bool], otherwise: str) -> bool:
    """Judge a guess at a secret, and say so on the page if it is wrong."""
    try:
        if workshop().rate_limiter.guess(session.token(), str(st.context.ip_address), is_right):
            return True
        st.error(otherwise, icon=":material/lock:")
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/hourglass_top:")
    return False


def sign_in(typed: str) -> bool:
    """Unlock the instructor's page in this browser, or say why not."""
    key = workshop().key
    right = slowly(lambda: secrets.compare_digest(as_typed(typed).encode(), key.encode()), "That is not the key.")
    return right and session.succeeds(lambda: workshop().store.hand_key(session.token(), key))


def sign_out() -> None:
    """Lock the instructor's page, in every tab of this browser."""
    workshop().store.lock(session.token())
    session.start_over()


def ask_for_key() -> None:
    """The form that unlocks the instructor's page."""
    with st.form("instructor_key", width=480):
        typed = st.text_input("Instructor key", type="password", max_chars=100, autocomplete="off")
        st.caption("It is printed in the terminal where the workshop was started.")
        if st.form_submit_button("Unlock", type="primary") and sign_in(typed):
            st.rerun()
