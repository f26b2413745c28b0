"""Who is at this browser, and the way to read and change their saved work.

A tab belongs to the turn in which it was opened. Once the browser has been signed out, locked or given to another
learner, whatever asks for the learner here is stopped, be it a page, a fragment or a callback.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from treegrowth.classroom.choices import Choices
from treegrowth.classroom.workspace import Workspace
from treegrowth.refusal import Refusal
from treegrowth.ui.browser import COOKIE, token_or_new
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain


def cookie() -> str:
    """The browser's token, whoever is at it now."""
    if "token" not in st.session_state:
        st.session_state.token = token_or_new(st.context.cookies.get(COOKIE))
    return st.session_state.token


def _workspace() -> Workspace:
    shared = workshop()
    shared.store.remember_reads()
    if (own := st.session_state.get("workspace")) is None:
        turn = shared.store.turn_of(cookie())
        own = st.session_state.workspace = Workspace(cookie(), shared.store, shared.fitter, shared.preparation, turn)
    return own


def is_current() -> bool:
    """Whether the browser still belongs to the learner for whom this tab was drawn."""
    return _workspace().is_current


def workspace() -> Workspace:
    """This tab's learner. In a tab that is out of date, the whole page is run again, and so cleared."""
    own = _workspace()
    if not own.is_current:
        st.rerun()
    return own


def start_over(news: str = "") -> None:
    """Give this tab to whoever is at the browser now, with nothing left of the last learner."""
    kept = cookie()
    st.session_state.clear()
    st.session_state.update(token=kept, news=news)
    st.rerun()


def token() -> str:
    """The browser's token, by which the store knows this tab's learner."""
    return workspace().token


def learner_id() -> str:
    """Who waits for a fit."""
    return workspace().learner_id


def choices() -> Choices:
    """The learner's work as it is stored now."""
    return workspace().choices()


def change(how: Callable[[Choices], Choices]) -> None:
    """Store a change to the learner's work, or say why it could not be stored."""
    # Most changes come from callbacks, which run before the page and its handling of refusals.
    try:
        workspace().change(how)
    except Refusal as refusal:
        st.session_state.refused = True
        st.toast(plain(str(refusal)), icon=":material/error:", duration="long")


def succeeds(save: Callable[[], None]) -> bool:
    """Run something that calls `change`, and tell whether all of it was stored."""
    st.session_state.refused = False
    try:
        save()
    except Refusal as refusal:
        st.toast(plain(str(refusal)), icon=":material/error:", duration="long")
        return False
    return not st.session_state.refused


def choose(**changes: Any) -> None:
    """Set fields of the learner's choices."""
    change(lambda old: old.replace(**changes))
