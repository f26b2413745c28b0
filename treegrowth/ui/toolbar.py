"""The line above every title."""

import streamlit as st

from treegrowth.course.course import taught
from treegrowth.data.catalogue import DataSet
from treegrowth.data.stand import REAL
from treegrowth.lesson import outline
from treegrowth.lesson.speaker_notes import SPEAKER_NOTES
from treegrowth.ui import access, charts, session, sharing, together
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.widgets import saved
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain


def toolbar(page: outline.Page) -> None:
    """The step's number, the choice of data, and the links that every page has."""
    choices, step = session.choices(), page if isinstance(page, outline.Step) else None
    st.caption(_position(step, choices.short_route) if step else "Beside the lesson")
    if not workshop().preparation.ended.is_set():
        _preparation_progress(set(workshop().preparation.present))
    if access.is_instructor():
        st.toggle("Present", **saved("presenting", choices.presenting, lambda on: session.choose(presenting=on)))
        if page.slug != "instructor":
            together.bring_everyone_button(page)
        if step:
            _speaker_notes(step, choices.short_route)
    if step is None:
        return
    if step.short_route_minutes and not access.is_presenting():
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
        for other in (outline.PAGES["glossary"], outline.PAGES["my-work"]):
            st.page_link(other.file, label=other.name, icon=other.icon)
    if access.is_instructor():
        with st.container(width="content"):
            together.signal_counts(step)


def _position(step: outline.Step, on_short_route: bool) -> str:
    if not (course := taught()).has_own_route:
        return outline.position(step, on_short_route)
    place = f"{course.steps.index(step) + 1} of {len(course.steps)} in" if step in course.steps else "not part of"
    return f"Page {step.number} ({place} this course)"


def _speaker_notes(step: outline.Step, on_short_route: bool) -> None:
    note = SPEAKER_NOTES[step.slug]
    st.popover("Notes", icon=":material/speaker_notes:", type="tertiary").markdown(
        f"Allow **{(on_short_route and step.short_route_minutes) or step.minutes} minutes**.\n\n"
        f"**The point.** {note.point}\n\n**Ask the room.** {note.ask}\n\n**Where learners stumble.** {note.stumble}"
    )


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
    if REAL not in session.workspace().sources(real):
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
