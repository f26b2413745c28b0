"""The line above every title."""

import streamlit as st

from treegrowth.data.catalogue import DataSet
from treegrowth.lesson import outline
from treegrowth.ui import access, charts, session, sharing
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.widgets import saved
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain


def toolbar(step: outline.Step | None) -> None:
    """The step's number, the choice of data, and the links that every page has."""
    choices = session.choices()
    st.caption(outline.position(step, choices.short_route) if step else "Beside the lesson")
    if not workshop().preparation.ended.is_set():
        _preparation_progress(set(workshop().preparation.present))
    if access.is_instructor():
        st.toggle("Present", **saved("presenting", choices.presenting, lambda on: session.choose(presenting=on)))
    if step is None:
        return
    if step.short_route_minutes:
        route = saved("short_route", choices.short_route, lambda on: session.choose(short_route=on))
        st.toggle("90-minute route", **route)
    source = session.workspace().source(step.data)
    if source.simulated:
        st.toggle("True curves", **saved("show_truth", choices.show_truth, lambda on: session.choose(show_truth=on)))
    with st.popover(
        plain(source.title), icon=":material/science:" if source.simulated else ":material/forest:", type="tertiary"
    ):
        _data_picker(step.data, source)
    if not access.is_presenting():
        sharing.share_button(step)
    if not (access.is_presenting() or charts.is_on_phone()):
        for page in (outline.PAGES["glossary"], outline.PAGES["my-work"]):
            st.page_link(page.file, label=page.name, icon=page.icon)


def _data_picker(real: str, source: DataSet) -> None:
    st.caption("Choose the data that every page will use.")
    # Buttons, since a closed popover misses changes to a widget's value, and later hands the old one back.
    for choice, each in session.workspace().sources(real).items():
        st.button(
            plain(each.title),
            icon=":material/radio_button_checked:" if each == source else ":material/radio_button_unchecked:",
            type="tertiary",
            key=f"data_{choice}",
            on_click=session.choose,
            kwargs={"stand": choice},
        )
    st.page_link(outline.PAGES["your-data"].file, label="Use your own data", icon=":material/upload_file:")
    if real not in workshop().preparation.present and source.simulated:
        missing_data(real, "picker")


@st.fragment(run_every=1.5)
def _preparation_progress(present: set[str]) -> None:
    preparation = workshop().preparation
    if preparation.present != present or preparation.ended.is_set():
        st.rerun()
    step = preparation.current
    job = step.job if step else None
    doing = f"{job.stage}: {step.title}" if step and job else "Getting ready" if step else "Fetching the data"
    st.progress(preparation.share_done, f":small[{doing}]", width=300)
