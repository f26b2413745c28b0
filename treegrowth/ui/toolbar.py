"""The line above every title."""

import streamlit as st

from treegrowth.classroom import outline
from treegrowth.data.catalogue import DataSet
from treegrowth.ui import access, learner, sharing
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.widgets import saved
from treegrowth.ui.words import plain
from treegrowth.ui.workshop import workshop


def toolbar(step: outline.Step | None) -> None:
    choices = learner.choices()
    route = " · on the 90-minute route" * bool(step and step.short_route_minutes and not access.is_presenting())
    st.caption(f"Step {step.number} of {len(outline.STEPS)}{route}" if step else "Beside the lesson")
    if not workshop().preparation.ended.is_set():
        _preparation_progress(set(workshop().preparation.present))
    if access.is_instructor():
        st.toggle("Present", **saved("presenting", choices.presenting, lambda on: learner.choose(presenting=on)))
    if step is None:
        return
    source = learner.desk().source(step.data)
    if source.simulated:
        st.toggle("True curves", **saved("show_truth", choices.show_truth, lambda on: learner.choose(show_truth=on)))
    with st.popover(
        plain(source.title), icon=":material/science:" if source.simulated else ":material/forest:", type="tertiary"
    ):
        _data_picker(step.data, source)
    if not access.is_presenting():
        sharing.share_button(step)
    if not (access.is_presenting() or learner.is_on_phone()):
        for page in (outline.PAGES["glossary"], outline.PAGES["my-work"]):
            st.page_link(page.file, label=page.name, icon=page.icon)


def _data_picker(real: str, source: DataSet) -> None:
    offered = learner.desk().sources(real)
    st.radio(
        "The data that every page uses",
        offered,
        format_func=lambda choice: plain(offered[choice].title),
        **saved("data", next(c for c, each in offered.items() if each == source), lambda c: learner.choose(stand=c)),
    )
    st.page_link(outline.PAGES["your-data"].file, label="Bring your own", icon=":material/upload_file:")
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
