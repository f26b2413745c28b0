import secrets

import streamlit as st

from treegrowth.classroom import transfer
from treegrowth.classroom.answering import answer_to
from treegrowth.classroom.keys import as_typed, spelled
from treegrowth.classroom.progress import Progress, progress
from treegrowth.classroom.store import work_in
from treegrowth.course.course import taught
from treegrowth.lesson.questions import on_page
from treegrowth.ui import access, session
from treegrowth.ui.downloads import file_button_after_typing
from treegrowth.ui.frame import MARKS
from treegrowth.ui.my_answers import my_answers
from treegrowth.ui.past_fits import past_fits_tab
from treegrowth.ui.widgets import saved_text, tabs
from treegrowth.ui.workshop import workshop
from treegrowth.words import count, plain

store, token, choices, workspace = workshop().store, session.token(), session.choices(), session.workspace()


def progress_by_page() -> None:
    st.caption(" · ".join(f"{MARKS[state]} {state.value}" for state in Progress))
    with st.grid(min_column_width=250):
        for part in dict.fromkeys(step.part for step in taught().steps):
            with st.container(gap=None):
                st.markdown(f"**{part}**")
                for step in (step for step in taught().steps if step.part == part):
                    done = [bool(answer_to(choices, question)) for question in on_page(step.slug)]
                    label = f"{step.number}\\. {step.name} :gray[{sum(done)} of {len(done)}]"
                    st.page_link(step.file, label=label, icon=MARKS[progress(choices, step.slug)])


def open_file(saved: transfer.SavedWork) -> None:
    if workspace.is_own(saved):
        workspace.add_own_file(saved)
        session.start_over(
            "Your saved file has been added to your work here. Where a note, a reflection or a lab program differed, "
            "both versions are kept. For everything else, the newer version is used."
        )
    if workspace.has_changed_here(saved):
        st.warning(
            "This server already holds your work, and it differs from the work in this file. To keep it all together, "
            "first continue from your private code, and then open the file. If you have lost your code, you can open "
            "the file as a separate copy. You will then be counted as two learners."
        )
        if not st.button("Open the file as a separate copy"):
            return
    store.begin(session.token(), saved.choices, saved.files, saved.origin)
    session.start_over("Your saved work is open. It has a new private code.")


def move() -> None:
    if work_in(choices):
        st.info(
            "This browser already holds someone's work. If you open another person's work here, the present work "
            "stays on the server, but only its private code can open it again. If it is yours, write that code down "
            "first."
        )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("With this server", anchor=False)
        st.markdown("Your private code opens your work in any other browser. Anyone who has it can do the same.")
        if st.toggle("Show my code"):
            show_code()
        with st.form("resume", clear_on_submit=True, border=False):
            code = as_typed(st.text_input("Continue from a code", max_chars=40, width=260, autocomplete="off"))
            unknown = "No work is saved here under that code."
            if st.form_submit_button("Continue") and access.slowly(lambda: store.resume(token, code), unknown):
                session.start_over("Welcome back.")
    with right:
        st.subheader("To another server, or your own", anchor=False)
        st.markdown("One file holds your answers, notes, settings and past fits.")
        file_button_after_typing("Save my work (JSON)", workspace.export, "treegrowth-work.json", "export")
        # A new key after each start-over, or the browser would hand in the same file again.
        key = st.session_state.setdefault("work_uploader", secrets.token_hex(4))
        if file := st.file_uploader("Open saved work", "json", key=key, max_upload_size=transfer.LARGEST_WORK_FILE_MB):
            open_file(transfer.read_work(file.getvalue()))


def show_code() -> None:
    st.code(spelled(store.code(token)), language=None, width=260)


def sign_out() -> None:
    with st.container(border=True):
        st.markdown("**Write down your private code first.** After you sign out, you need it to open your work again.")
        show_code()
        with st.container(horizontal=True):
            if st.button("I have my code: sign out", type="primary"):
                store.sign_out(session.token())
                session.start_over(
                    "You are signed out. To open your work again, use your code under *Another computer*."
                )
            st.button("Stay signed in", on_click=st.session_state.pop, args=("signing_out", None))


def leave() -> None:
    st.markdown("On a shared computer, sign out so that the next person cannot see or change your work.")
    if st.session_state.get("signing_out"):
        sign_out()
    else:
        st.button(
            "Sign out of this browser",
            icon=":material/logout:",
            on_click=lambda: st.session_state.update(signing_out=True),
        )
    st.markdown("You can also remove your name, answers, notes, settings and files from the server permanently.")
    with st.popover("Erase my work", icon=":material/delete:"):
        st.markdown("This cannot be undone.")
        if st.button("Yes, erase everything", type="primary"):
            workspace.erase()
            session.start_over("Your work is erased.")


if news := st.session_state.pop("news", ""):
    st.success(news, icon=":material/check_circle:")
asked = [question for step in taught().steps for question in on_page(step.slug)]
answered = [question for question in asked if answer_to(choices, question)]
st.markdown(
    f"{plain(choices.name) + ', you' if choices.name else 'You'} have answered **{len(answered)} of {len(asked)}** "
    f"questions and seen **{count(len(choices.past_fits), 'fit')}**. All of it is saved on this server as you go. "
    "Whoever teaches here can see your answers; their page does not show your notes or files."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.text_input(
        "Your name, if you like",
        max_chars=80,
        width=300,
        help="It goes on your report, and beside your answers in the instructor's table. Never on the projector.",
        **saved_text(
            "name", lambda: session.choices().name, lambda name: session.choose(name=" ".join(name.splitlines()))
        ),
    )
    file_button_after_typing("My report (HTML)", workspace.report, "tree-growth-report.html", "report", type="primary")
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
