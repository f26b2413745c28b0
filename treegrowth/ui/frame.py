"""What surrounds every page: navigation, the choice of stand, notices, and the way on."""

import streamlit as st
from streamlit.navigation.page import Page

from treegrowth import places
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.stand import PRACTICE, REAL
from treegrowth.fitting.lesson import STAND_IN
from treegrowth.refusal import Refusal
from treegrowth.ui import learner, outline
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.waiting import fits_elsewhere
from treegrowth.ui.widgets import saved
from treegrowth.ui.words import listed, plain
from treegrowth.ui.workshop import workshop

ICON = places.WORKSHOP_DATA / "art" / "rings.svg"
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 84rem; }
@media (min-width: 46rem) { [data-testid="stMainBlockContainer"] { padding-inline: 2.5rem; } }
[data-testid="stMarkdownContainer"] > :is(p, ul, ol) { max-width: 54rem; }
[data-testid="stCaptionContainer"] { opacity: 0.85; }
h1 { padding-top: 0 !important; padding-bottom: 0.8rem !important; }
.katex-display { overflow-x: auto; overflow-y: hidden; }
</style>"""


def navigation() -> dict[str, list[Page]]:
    parts: dict[str, list[Page]] = {}
    for step in outline.STEPS:
        page = st.Page(step.file, title=f"{step.number}. {step.name}", url_path=step.slug, default=step.number == 1)
        parts.setdefault(step.part, []).append(page)
    return parts


def show(page: Page) -> None:
    step = outline.step(page.url_path or outline.STEPS[0].slug)
    st.html(_STYLE)
    _toolbar(step)
    st.title(step.question, anchor=False)
    # Always there, even when empty, so that what follows keeps its place and is not drawn afresh.
    notices = st.container()
    with notices:
        _departures()
    try:
        page.run()
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/error:")
    with notices:
        fits_elsewhere()
    _way_on(step)


def _toolbar(step: outline.Step) -> None:
    source = CATALOGUE[learner.data_name(step.data)]
    with st.container(horizontal=True, vertical_alignment="center"):
        route = " · on the 90-minute route" * bool(step.short_route_minutes)
        st.caption(f"Step {step.number} of {len(outline.STEPS)}{route}")
        if not workshop().preparation.ended.is_set():
            _preparation_progress(set(workshop().preparation.present))
        if source.simulated:
            shown = learner.choices().show_truth
            st.toggle("True curves", **saved("show_truth", shown, lambda on: learner.choose(show_truth=on)))
        icon = ":material/science:" if source.simulated else ":material/forest:"
        with st.popover(source.title, icon=icon, type="tertiary"):
            _data_picker(step.data)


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
    if preparation.present != present:
        st.rerun()
    if preparation.ended.is_set():
        return
    step = preparation.current
    job = step.job if step else None
    doing = f"{job.stage}: {step.title}" if step and job else "Getting ready" if step else "Fetching the data"
    st.progress(preparation.share_done, f":small[{doing}]", width=380)


def _departures() -> None:
    name = learner.stand_name()
    if departures := learner.choices().departures(name):
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            st.markdown(f":material/alt_route: You have left the lesson's path: {listed(departures)}.", width="stretch")
            st.button("Reset to the lesson", on_click=learner.change, args=(lambda old: old.reset(name),))


def _way_on(step: outline.Step) -> None:
    later = outline.STEPS[step.number :]
    if not later:
        return
    with st.container(horizontal=True):
        st.page_link(later[0].file, label=f"**Next: {later[0].question}**", icon=":material/arrow_forward:")
        on_route = next((other for other in later if other.short_route_minutes), None)
        if step.short_route_minutes and on_route and on_route != later[0]:
            st.page_link(on_route.file, label=f"90-minute route: {on_route.name}", icon=":material/fast_forward:")
