"""The line above every title."""

import streamlit as st

from treegrowth.classroom import outline
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.stand import PRACTICE, REAL
from treegrowth.fitting.lesson import STAND_IN
from treegrowth.ui import access, learner, sharing
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.widgets import saved
from treegrowth.ui.workshop import workshop


def toolbar(step: outline.Step | None) -> None:
    choices = learner.choices()
    route = " · on the 90-minute route" * bool(step and step.short_route_minutes and not choices.presenting)
    st.caption(f"Step {step.number} of {len(outline.STEPS)}{route}" if step else "Beside the lesson")
    if not workshop().preparation.ended.is_set():
        _preparation_progress(set(workshop().preparation.present))
    if access.is_instructor():
        st.toggle("Present", **saved("presenting", choices.presenting, lambda on: learner.choose(presenting=on)))
    if step is None:
        return
    source = CATALOGUE[learner.data_name(step.data)]
    if source.simulated:
        st.toggle("True curves", **saved("show_truth", choices.show_truth, lambda on: learner.choose(show_truth=on)))
    with st.popover(
        source.title, icon=":material/science:" if source.simulated else ":material/forest:", type="tertiary"
    ):
        _data_picker(step.data)
    if not choices.presenting:
        sharing.share_button(step)
        for page in (outline.PAGES["glossary"], outline.PAGES["my-work"]):
            st.page_link(page.file, label=page.name, icon=page.icon)


def _data_picker(real: str) -> None:
    present = real in workshop().preparation.present
    st.radio(
        "The data that every page uses",
        [real] * present + [STAND_IN[real]],
        format_func=lambda name: CATALOGUE[name].title,
        **saved("data", learner.data_name(real), lambda name: learner.choose(stand=REAL if name == real else PRACTICE)),
    )
    if not present:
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
