"""Links that carry a page's settings to someone else."""

import streamlit as st

from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.data.own import OWN
from treegrowth.lesson import outline
from treegrowth.refusal import Refusal
from treegrowth.ui import addresses, session
from treegrowth.words import plain

PARAMETER = "settings"


def share_button(step: outline.Step) -> None:
    """The link to this step with the learner's settings."""
    with st.popover("Share", icon=":material/link:", type="tertiary"):
        link = f"{addresses.link_url()}/{step.path}?{PARAMETER}={session.workspace().link()}"
        st.code(link, language=None, wrap_lines=True, width=420)
        st.caption("This link opens this page with your settings. It does not hold your name, answers or files.")


def _adopt() -> None:
    shared = st.session_state.pop("shared_settings")
    session.change(lambda old: transfer.with_settings(old, shared))


def receive() -> None:
    """Take the settings out of the address. They are applied unasked only if none of the learner's would be lost."""
    if text := st.query_params.pop(PARAMETER, None):
        try:
            st.session_state.shared_settings = shared = transfer.read_link(text)
        except Refusal as refusal:
            st.toast(plain(str(refusal)), icon=":material/link_off:", duration="long")
            return
        own = session.choices()
        if own.stand != OWN and transfer.settings_of(own).replace(focus=None) in (
            Choices(),
            shared.replace(focus=None),
        ):
            _adopt()


def offer() -> None:
    """Ask whether a link's settings should replace the learner's own."""
    if "shared_settings" in st.session_state:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(
                ":material/link: That link has different settings from yours. Either way, you keep your answers."
            )
            st.button("Use the link's", on_click=_adopt, type="primary")
            st.button("Keep mine", on_click=st.session_state.pop, args=("shared_settings",))
