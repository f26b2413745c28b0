"""Making the hand-out. Only a step's own page knows its answers, so each is drawn out of sight, one in each run."""

import runpy
import time
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from treegrowth.classroom.handout import Sheet, handout
from treegrowth.course.course import taught
from treegrowth.lesson import outline
from treegrowth.refusal import Refusal
from treegrowth.ui import learner, session
from treegrowth.ui.downloads import file_button
from treegrowth.ui.prose import begin_page
from treegrowth.words import listed

PAUSE_SECONDS = 0.5


@dataclass
class _Order:
    route: str
    about: str
    sheets: list[Sheet] = field(default_factory=list)


def _routes() -> dict[str, tuple[outline.Step, ...]]:
    if taught().has_own_route:
        return {"This course": taught().steps}
    return {
        "The 90-minute route": outline.SHORT_ROUTE,
        "Tree rings": outline.RING_ROUTE,
        "The whole workshop": outline.STEPS,
    }


def _about(steps: tuple[outline.Step, ...]) -> str:
    titles = dict.fromkeys(session.workspace().source(step.data).title for step in steps)
    departures = session.choices().departures(learner.stand_name())
    return f"The data: {listed(list(titles))}." + (
        f" This copy was made with {listed(departures)}." if departures else ""
    )


def _drawn(step: outline.Step, is_short: bool) -> Sheet:
    st.session_state.sheet_in_hand = sheet = Sheet(step, is_short)
    try:
        with st.container(key="unseen_page"):
            begin_page()
            runpy.run_path(step.file)
    except Refusal as refusal:
        sheet.trouble = str(refusal)
    finally:
        del st.session_state.sheet_in_hand
    sheet.keys += [key for key in taught().questions if key.question.page == step.slug]
    return sheet


def handouts_tab() -> None:
    """Choose a route, wait for its fits, and download the two files."""
    st.markdown(
        "The hand-out has each step's questions, with room to write. The key adds the answers and the speaker notes. "
        "Both use the data, trees and settings that you have chosen in this browser. Open a file in a browser to "
        "print it."
    )
    route = st.segmented_control("Route", list(_routes()), default=next(iter(_routes())), required=True)
    steps = _routes()[route]
    if st.button("Make the hand-out and the key", type="primary"):
        st.session_state.handout_order = _Order(route, _about(steps))
    if not (order := st.session_state.get("handout_order")) or (order.route, order.about) != (route, _about(steps)):
        return
    if len(order.sheets) < len(steps):
        step = steps[len(order.sheets)]
        st.progress(len(order.sheets) / len(steps), f"Working out the answers of page {step.label}")
        if (sheet := _drawn(step, steps is outline.SHORT_ROUTE)).is_waiting:
            time.sleep(PAUSE_SECONDS)
        else:
            order.sheets.append(sheet)
        st.rerun()
    with st.container(horizontal=True):
        for label, name, with_answers in (("The hand-out", "hand-out", False), ("The answer key", "answer-key", True)):
            make = partial(handout, taught().title, order.about, order.sheets, with_answers)
            file_button(f"{label} (HTML)", make, f"{name}.html", name)
