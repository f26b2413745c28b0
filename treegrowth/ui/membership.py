"""Which class this tab is about, and joining one by its link."""

import streamlit as st

from treegrowth.classroom import classes, room
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import work_in
from treegrowth.lesson import outline
from treegrowth.ui import session
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain

PARAMETER = "class"


def viewed() -> classes.Class:
    """The class that the instructor is looking at: the newest, unless they have picked another."""
    known = classes.all_classes(workshop().store)
    return next((each for each in known if each.id == st.session_state.get("viewed_class")), known[0])


def others_in_the_room() -> list[Choices]:
    """The work of everyone in that class but the instructor at this browser."""
    return list(room.the_class(workshop().store, session.workspace().number, viewed().id).values())


def own_class() -> int:
    """The id of this learner's class."""
    return classes.class_of(workshop().store, session.workspace().number)


def _join() -> None:
    joined = st.session_state.pop("class_to_join")
    session.change(lambda old: old)
    if joined in classes.all_classes(workshop().store):
        session.succeeds(lambda: classes.move(workshop().store, session.workspace().number, joined))


def receive() -> None:
    """Take a class's code out of the address. Work that was done in another class is never moved unasked."""
    if not (code := st.query_params.pop(PARAMETER, None)):
        return
    wanted = next((each for each in classes.all_classes(workshop().store) if each.code == code.strip().upper()), None)
    if wanted is None:
        st.toast("That link is for a class that no longer exists. You can still use the workshop.", duration="long")
    elif wanted.id != own_class():
        st.session_state.class_to_join = wanted
        if not work_in(session.choices()):
            _join()


def offer() -> None:
    """Ask whether the work in this browser should move to the link's class."""
    if wanted := st.session_state.get("class_to_join"):
        with st.container(border=True):
            st.markdown(
                f":material/group: That link is for the class **{plain(wanted.name)}**. This browser holds work from "
                "another class. If the work is yours, you can bring it with you. If it is not, please sign out on the "
                "page *My work*, and then open the link again."
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Join, and bring my work", on_click=_join, type="primary")
                st.button("Stay in my class", on_click=st.session_state.pop, args=("class_to_join",))
                st.page_link(outline.PAGES["my-work"].file, label="Go to My work")
