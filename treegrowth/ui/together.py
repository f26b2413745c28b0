"""What passes between the instructor and the class during a lesson: invitations, signals and offers."""

import time
from typing import Literal

import streamlit as st

from treegrowth.classroom import room, transfer
from treegrowth.classroom.choices import Choices, Offer
from treegrowth.data.own import OWN
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson import outline
from treegrowth.ui import access, membership, presence, session
from treegrowth.ui.streamlit_internals import redraw
from treegrowth.ui.widgets import saved
from treegrowth.ui.workshop import Invitation, workshop
from treegrowth.words import count

INVITATION_SECONDS = 600
SIGNALS = {"stuck": ":material/front_hand: I am stuck", "done": ":material/check: I am done"}


def bring_everyone_button(page: outline.Page) -> None:
    """For the instructor: invite the class to this page, with these settings."""
    if st.button("Bring everyone here", icon=":material/group:", type="tertiary"):
        class_id = membership.viewed().id
        workshop().invitations[class_id] = Invitation(time.time(), page.slug, session.workspace().link())
        for tab in presence.others_tabs(class_id):
            redraw(tab)
        st.toast(f"You have invited {count(presence.others_by_page(class_id).total(), 'learner')} to this page.")


def _follow(invited: Invitation, page: outline.Page) -> None:
    shared = transfer.read_link(invited.link)
    session.change(lambda old: transfer.following(old, shared, page.slug, invited.page).replace(invited=invited.made))
    st.switch_page(outline.PAGES[invited.page].file)


def invitation(page: outline.Page) -> None:
    """For a learner: the instructor's latest invitation, or the way back from it. Nothing happens unasked."""
    latest, way_back = workshop().invitations.get(membership.own_class()), session.choices().way_back
    is_new = latest and latest.made > max(session.choices().invited, time.time() - INVITATION_SECONDS)
    if latest and is_new and not access.is_instructor():
        with st.container(key="invitation", horizontal=True, vertical_alignment="center", border=True):
            target = outline.PAGES[latest.page]
            st.markdown(
                f"Your instructor invites you to the page **{target.label}**, with their settings. Your answers and "
                "notes are kept, and you can come back."
            )
            # A callback, since a tap that also ends some typing would otherwise rerun only that text's fragment.
            st.button("Go there", type="primary", on_click=_follow, args=(latest, page))
            st.button("Not now", on_click=session.choose, kwargs={"invited": latest.made})
    if way_back and way_back.led_to == page.slug and (earlier := outline.PAGES.get(way_back.page)):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(":material/group: You followed your instructor here, and you now have their settings.")
            if st.button("Go back to my page and my settings"):
                session.change(transfer.gone_back)
                st.switch_page(earlier.file)
            st.button("Keep these", on_click=session.choose, kwargs={"way_back": None})


def signal_buttons(page: outline.Page) -> None:
    """For a learner: tell the instructor how it is going."""

    def save(signal: Literal["stuck", "done"] | None) -> None:
        def signalling(old: Choices) -> Choices:
            others = {slug: each for slug, each in old.signals.items() if slug != page.slug}
            return old.replace(signals=others | ({page.slug: signal} if signal else {}))

        session.change(signalling)

    st.pills(
        "If you are in a class, tell your instructor how this page is going. They see only the counts.",
        list(SIGNALS),
        format_func=SIGNALS.__getitem__,
        **saved(f"signal_{page.slug}", session.choices().signals.get(page.slug), save),
    )


@access.guarded(5)
def signal_counts(page: outline.Page) -> None:
    """For the instructor."""
    counts = room.signals(membership.others_in_the_room())
    if (stuck := counts[page.slug, "stuck"]) + (done := counts[page.slug, "done"]):
        st.caption(f"{stuck} stuck, {done} done", width="content")


def offer_button(spec: FitSpec | None, code: str = "") -> None:
    """For a learner: let the instructor show a fit or a program. A fit of an upload stays private."""
    spec = None if spec is None or spec.data.startswith(OWN) else spec
    if not (spec or code) or access.is_instructor():
        return
    offer = Offer(spec=spec, code=code or (spec.code if spec else ""))
    if earlier := session.choices().offer:
        st.button(
            "Take back what I offered",
            icon=":material/cancel_presentation:",
            on_click=session.choose,
            kwargs={"offer": None},
        )
    if offer != earlier:
        st.button(
            f"Offer this {'program' if code else 'fit'} to the projector",
            icon=":material/present_to_all:",
            help="Your instructor can then show it to the class, without your name. It replaces any earlier offer.",
            on_click=session.choose,
            kwargs={"offer": offer},
        )
