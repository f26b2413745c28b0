import secrets

import streamlit as st

from treegrowth.classroom import transfer
from treegrowth.classroom.answering import answer_to
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.keys import as_typed, spelled
from treegrowth.classroom.progress import Progress, progress
from treegrowth.lesson import outline
from treegrowth.lesson.questions import QUESTIONS, on_page
from treegrowth.ui import access, session
from treegrowth.ui.downloads import file_button
from treegrowth.ui.frame import MARKS
from treegrowth.ui.my_answers import my_answers
from treegrowth.ui.past_fits import past_fits_tab
from treegrowth.ui.widgets import saved_text, tabs
from treegrowth.ui.words import count, plain
from treegrowth.ui.workshop import workshop

store, token, choices, workspace = workshop().store, session.token(), session.choices(), session.workspace()


def start_over(news: str, set_aside: str = "") -> None:
    """Nothing of the last learner may linger in this browser's session."""
    st.session_state.clear()
    kept = f" The work that was here before is kept under the code **{spelled(set_aside)}**." if set_aside else ""
    st.session_state.update(token=token, news=news + kept)
    st.rerun()


def code_if_worth_keeping() -> str:
    return store.code(token) if choices.has_work else ""


def progress_by_page() -> None:
    st.caption(" · ".join(f"{MARKS[state]} {state.value}" for state in Progress))
    with st.grid(min_column_width=250):
        for part in dict.fromkeys(step.part for step in outline.STEPS):
            with st.container(gap=None):
                st.markdown(f"**{part}**")
                for step in (step for step in outline.STEPS if step.part == part):
                    done = [bool(answer_to(choices, question)) for question in on_page(step.slug)]
                    label = f"{step.number}\\. {step.name} :gray[{sum(done)} of {len(done)}]"
                    st.page_link(step.file, label=label, icon=MARKS[progress(choices, step.slug)])


def move() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("With this server", anchor=False)
        st.markdown("Your private code opens your work in any other browser. Anyone who has it can do the same.")
        if st.toggle("Show my code"):
            st.code(spelled(store.code(token)), language=None, width=260)
        with st.form("resume", clear_on_submit=True, border=False):
            code = as_typed(st.text_input("Continue from a code", max_chars=40, width=260, autocomplete="off"))
            if st.form_submit_button("Continue"):
                before = code_if_worth_keeping()
                if access.slowly(lambda: store.resume(token, code), "No work is saved here under that code."):
                    start_over("Welcome back.", before * (before != code))
    with right:
        st.subheader("To another server, or your own", anchor=False)
        st.markdown("One file holds your answers, notes, settings and past fits.")
        file_button("Save my work (JSON)", workspace.export, "treegrowth-work.json", "export")
        # A new key after each start-over, or the browser would hand in the same file again.
        key = st.session_state.setdefault("work_uploader", secrets.token_hex(4))
        file = st.file_uploader("Open saved work", "json", key=key, max_upload_size=transfer.LARGEST_WORK_FILE_MB)
        if file:
            work, before = transfer.read_work(file.getvalue()), code_if_worth_keeping()
            store.begin(token, *work)
            start_over("Your saved work is open.", before)


def leave() -> None:
    st.markdown("On a shared computer, sign out so that the next person starts afresh. Note your code first.")
    if st.button("Sign out of this browser", icon=":material/logout:"):
        access.sign_out()
        store.begin(token, Choices())
        start_over("This browser has forgotten you. Your code still opens your work.")
    st.markdown("Or remove your name, answers, notes, settings and files from the server, for good.")
    with st.popover("Erase my work", icon=":material/delete:"):
        st.markdown("This cannot be undone.")
        if st.button("Yes, erase everything", type="primary"):
            workspace.erase()
            start_over("Your work is erased.")


if news := st.session_state.pop("news", ""):
    st.success(news, icon=":material/check_circle:")
answered = [question for question in QUESTIONS.values() if answer_to(choices, question)]
st.markdown(
    f"{plain(choices.name) + ', you' if choices.name else 'You'} have answered **{len(answered)} of {len(QUESTIONS)}** "
    f"questions and seen **{count(len(choices.past_fits), 'fit')}**. All of it is saved on this server as you go. "
    "Whoever teaches here can see your answers; their page does not show your notes or files."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.text_input(
        "Your name, if you like",
        max_chars=80,
        width=300,
        help="It goes on your report, and beside your answers in the instructor's table. Never on the projector.",
        **saved_text("name", choices.name, lambda name: session.choose(name=name)),
    )
    make_report = workspace.report
    file_button("My report (HTML)", make_report, "tree-growth-report.html", "report", type="primary")
tabs(
    {
        "Progress": progress_by_page,
        "My answers": my_answers,
        "Past fits": past_fits_tab,
        "Another computer": move,
        "Sign out or erase": leave,
    },
    "desk_view",
)
