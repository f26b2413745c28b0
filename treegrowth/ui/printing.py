"""Drawing a step for the hand-out: with everything revealed, and its first picture and its answers noted down."""

import streamlit as st

from treegrowth.classroom.handout import Sheet


def sheet() -> Sheet | None:
    """Where to note things, if the page is being drawn for the hand-out."""
    return st.session_state.get("sheet_in_hand")
