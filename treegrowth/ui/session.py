"""Who is at this browser, and the way to read and change their saved work."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from treegrowth.classroom.choices import Choices
from treegrowth.classroom.workspace import Workspace
from treegrowth.refusal import Refusal
from treegrowth.ui.browser import COOKIE, token_or_new
from treegrowth.ui.words import plain
from treegrowth.ui.workshop import workshop


def token() -> str:
    if "token" not in st.session_state:
        st.session_state.token = token_or_new(st.context.cookies.get(COOKIE))
    return st.session_state.token


def workspace() -> Workspace:
    shared = workshop()
    return Workspace(token(), shared.store, shared.fitter, shared.preparation)


def learner_id() -> str:
    """Who waits for a fit."""
    return workspace().learner_id


def choices() -> Choices:
    return workshop().store.read(token())


def change(how: Callable[[Choices], Choices]) -> None:
    # Most changes come from callbacks, which run before the page and its handling of refusals.
    try:
        workshop().store.change(token(), how)
    except Refusal as refusal:
        st.toast(plain(str(refusal)), icon=":material/error:", duration="long")


def choose(**changes: Any) -> None:
    change(lambda old: old.replace(**changes))
