"""What surrounds every page: navigation, notices, the learner's notes, and the way on."""

from pathlib import Path

import streamlit as st

from treegrowth import places
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.progress import Progress, progress
from treegrowth.classroom.store import DamagedRecords
from treegrowth.course.course import taught
from treegrowth.lesson import outline
from treegrowth.lesson.answers import LONGEST_TEXT
from treegrowth.refusal import Refusal
from treegrowth.ui import access, learner, membership, presence, session, sharing, together
from treegrowth.ui.browser import take_key
from treegrowth.ui.prose import begin_page
from treegrowth.ui.questions import put
from treegrowth.ui.toolbar import toolbar
from treegrowth.ui.waiting import fits_elsewhere
from treegrowth.ui.widgets import saved_text
from treegrowth.ui.workshop import workshop
from treegrowth.words import count, listed, plain

ICON = places.WORKSHOP_DATA / "art" / "rings.svg"
MARKS = {
    Progress.UNSEEN: ":material/radio_button_unchecked:",
    Progress.SEEN: ":material/radio_button_checked:",
    Progress.BEGUN: ":material/contrast:",
    Progress.DONE: ":material/task_alt:",
}
_STYLE, _LARGE_TYPE, _AUTOSAVE, _OTHER_TABS, _CHARTS, _PLOT_ORDER, _TERMS = (
    Path(__file__).with_name(file).read_text("utf-8")
    for file in ("page.css", "presenting.css", "autosave.js", "other_tabs.js", "charts.js", "plot_order.js", "terms.js")
)


HEARTBEAT_SECONDS = 60


def draw() -> None:
    """The page that was asked for; or, if this tab cannot have it, the reason."""
    try:
        choices, damage = session.choices() if session.is_current() else None, None
    except DamagedRecords as error:
        choices, damage = None, error
    entry = st.navigation(_navigation(choices or Choices()), expanded=True)
    try:
        if damage:
            _damaged(damage)
        elif choices is None:
            _out_of_date()
        else:
            _show(entry)
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/error:")
    workshop().has_drawn_a_page.set()


def _out_of_date() -> None:
    st.title("This tab is out of date", anchor=False)
    st.markdown(
        "Since this tab was opened, someone has signed out, opened other work, erased their work or locked the "
        "instructor's page. The tab has been cleared, and your last action in it was not carried out."
    )
    if st.button("Continue in this tab", type="primary"):
        session.start_over()


def _damaged(damage: DamagedRecords) -> None:
    st.title("Your saved work cannot be read", anchor=False)
    st.error(plain(str(damage)), icon=":material/error:")
    st.markdown(
        "Please tell your instructor, who may have a backup of that file. You can also start again with no answers. "
        "If you saved your work to a file, you can then open it on *My work*. If starting again does not work, ask "
        "your instructor to restart the server."
    )
    if st.button("Start again", type="primary"):
        workshop().store.sign_out(session.cookie())
        session.start_over()


@st.fragment(run_every=HEARTBEAT_SECONDS)
def _heartbeat() -> None:
    """Clears an idle tab whose work was erased in another browser.

    Streamlit also redraws a page with such a timer when it reconnects. Without that, its downloads and fragments
    would be dead after a restart of the server.
    """
    session.workspace()


def _navigation(choices: Choices) -> dict[str, list[st.Page]]:
    st.session_state.marks = marks = {step.slug: progress(choices, step.slug) for step in outline.STEPS}
    parts: dict[str, list[st.Page]] = {}
    course = taught()
    listed_pages = dict.fromkeys((outline.STEPS[0], *course.steps, *outline.OTHER_PAGES))
    # A step that the course leaves out can still be reached from the pages that refer to it.
    for page in listed_pages | dict.fromkeys(outline.STEPS):
        icon = page.icon or MARKS[marks[page.slug]]
        is_skipped = (
            choices.short_route
            and not course.has_own_route
            and isinstance(page, outline.Step)
            and not page.short_route_minutes
        )
        title = f"{page.label} (optional)" if is_skipped else page.label
        entry = st.Page(
            page.file,
            title=title,
            icon=icon,
            url_path=page.slug,
            default=page is outline.STEPS[0],
            visibility="visible" if page in listed_pages else "hidden",
        )
        parts.setdefault("This course" if course.has_own_route and page in outline.STEPS else page.part, []).append(
            entry
        )
    return parts


def _show(entry: st.Page) -> None:
    page = outline.PAGES[entry.url_path or outline.STEPS[0].slug]
    step = page if isinstance(page, outline.Step) else None
    # Both containers are there even when empty, so that what follows keeps its place and is not drawn afresh.
    with st.container():
        _arrive(page)
        _heartbeat()
    presenting = access.is_presenting()
    st.set_page_config(initial_sidebar_state="collapsed" if presenting else "auto")
    script = f"window.turn = {session.workspace().turn};{_OTHER_TABS}{_AUTOSAVE}{_CHARTS}{_PLOT_ORDER}{_TERMS}"
    head = f"<style>{_STYLE}{_LARGE_TYPE if presenting else ''}</style><script>{script}</script>"
    st.html(head, unsafe_allow_javascript=True)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        toolbar(page)
    st.title(page.question, anchor=False)
    with (notices := st.container()):
        membership.offer()
        sharing.offer()
        together.invitation(page)
        if step:
            _departures()
        if note := taught().notes.get(page.slug):
            st.info(plain(note), icon=":material/school:", title="A note from your instructor")
        if step or page.slug == "your-data":
            _reading_changes()
    begin_page()
    try:
        entry.run()
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/error:")
    with notices:
        fits_elsewhere()
        if (unreadable := workshop().store.unreadable) and page.slug == "instructor" and access.is_instructor():
            st.warning(
                f"Part of the file learners.sqlite is damaged, so the work of {count(len(unreadable), 'learner')} "
                "cannot be read and is left out here. Everyone else can carry on. "
                "If anyone cannot save their work, restart the server, which repairs the file."
            )
    if step:
        for key in (key for key in taught().questions if key.question.page == step.slug):
            put(key)
        _notes(step)
    if (step or page.slug == "lab") and not access.is_instructor():
        st.fragment(together.signal_buttons)(page)
    if step:
        _way_on(step)


def _arrive(page: outline.Page) -> None:
    presence.note(page.slug)
    if key := take_key(session.token()) or st.query_params.pop("key", None):
        access.sign_in(key)
    membership.receive()
    sharing.receive()
    if isinstance(page, outline.Step) and session.choices().visited[-1:] != (page.slug,):
        session.change(lambda old: old.having_visited(page.slug))
        st.session_state.marks[page.slug] = progress(session.choices(), page.slug)


def _departures() -> None:
    name = learner.stand_name()
    if departures := session.choices().departures(name):
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            words = f"Your results may differ from those of the lesson, because you have set {listed(departures)}."
            st.markdown(f":material/alt_route: {words}", width="stretch")
            st.button("Reset to the lesson", on_click=session.change, args=(lambda old: old.reset(name),))


def _reading_changes() -> None:
    if changes := session.workspace().reading_changes():
        listing = "\n".join(f"- {plain(change)}" for change in changes)
        st.warning(
            "The workshop has been updated, and it now reads your files more carefully. The files themselves have not "
            f"changed. You can check how they are read on the page *Your data*.\n\n{listing}",
            icon=":material/update:",
        )
        st.button("I have read this", on_click=session.choose, kwargs={"unchecked_uploads": False})


@st.fragment
def _notes(step: outline.Step) -> None:
    def save(text: str) -> None:
        session.change(lambda old: old.replace(notes=old.notes | {step.slug: text}))

    if not access.is_presenting():
        st.text_area(
            "My notes on this page",
            max_chars=LONGEST_TEXT,
            height=68,
            placeholder="Your notes are saved as you type. They go into your report. The instructor cannot see them.",
            **saved_text(f"notes_{step.slug}", lambda: session.choices().notes.get(step.slug, ""), save),
        )


def _way_on(step: outline.Step) -> None:
    later = outline.STEPS[step.number :]
    # A learner who has finished the short route, or left it for the later steps, goes on through those.
    route = outline.route_of(step)
    on_route = session.choices().short_route and step.number <= route[-1].number
    following = next((other for other in later if other in route or not on_route), None)
    if (course := taught()).has_own_route:
        remaining = course.steps[course.steps.index(step) + 1 :] if step in course.steps else course.steps
        later, following = (), next(iter(remaining), None)
    with st.container(horizontal=True):
        if following:
            st.page_link(following.file, label=f"**Next: {following.question}**", icon=":material/arrow_forward:")
        else:
            label = "**You have reached the end. Take your report home**"
            st.page_link(outline.PAGES["my-work"].file, label=label, icon=":material/arrow_forward:")
        if later and later[0] != following:
            st.page_link(later[0].file, label=f"Optional: {later[0].question}", icon=":material/add:")
