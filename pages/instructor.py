import time

import segno
import streamlit as st

from treegrowth.classroom import room
from treegrowth.figures.room import bars
from treegrowth.lesson import outline
from treegrowth.lesson.questions import on_page
from treegrowth.ui import access, addresses, presence, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import file_button
from treegrowth.ui.questions import others_in_the_room, room_spread
from treegrowth.ui.widgets import saved, tabs
from treegrowth.ui.workshop import workshop
from treegrowth.words import count, plain

REFRESH_SECONDS, JOBS_SHOWN, REFLECTIONS_SHOWN = 2, 25, 30
store, fitter = workshop().store, workshop().fitter


def join() -> None:
    urls = addresses.join_urls()
    left, right = st.columns([2, 3], gap="large")
    with left:
        url = st.selectbox("This machine has several addresses", urls) if len(urls) > 1 else addresses.link_url()
        # A room that is let in must not be shown an address that it cannot reach.
        if urls or not addresses.is_open_to_others():
            st.subheader(plain(url), anchor=False)
            code = segno.make(url, micro=False).png_data_uri(scale=10, border=3)
            st.image(code, width=320, alt=f"QR code for {url}")
        if not urls:
            st.warning(addresses.why_no_address())
    with right:
        whereabouts()


@access.guarded(REFRESH_SECONDS)
def whereabouts() -> None:
    here = presence.others_by_page()
    st.subheader(f"{count(here.total(), 'learner')} connected", anchor=False)
    if counts := {page.label: here[slug] for slug, page in outline.PAGES.items() if here[slug]}:
        chart(bars(counts), f"Most are on {plain(max(counts, key=counts.__getitem__))}.", "whereabouts")


def answers() -> None:
    own = store.number(session.token())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        step = st.selectbox("Page", outline.STEPS, format_func=lambda step: step.label, width=300)
        first = st.segmented_control("Count", ["First tries", "Latest"], default="First tries", required=True)
        file_button(
            "Every answer (CSV)", lambda: room.answers_csv(room.the_class(store, own)), "answers.csv", "answers_csv"
        )
    spreads(step, first == "First tries")


@access.guarded(REFRESH_SECONDS)
def spreads(step: outline.Step, first: bool) -> None:
    for question in on_page(step.slug):
        with st.container(border=True):
            st.markdown(f"**{question.ask}**")
            if question.kind != "reflection":
                room_spread(question, first)
                continue
            written = room.reflections(question, others_in_the_room())
            with st.expander(f"Read them before you project them: {count(len(written), 'reflection')}"):
                for text in written[-REFLECTIONS_SHOWN:]:
                    st.text(text)


@access.guarded(1)
def queue() -> None:
    jobs = fitter.queue.live()
    st.markdown(f"**{count(len(jobs), 'fit')}** on the way. Cores at work or ready: **{fitter.cores()}**.")
    for job in jobs[:JOBS_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            target = job.request.target
            who = f"{len(job.waiting)} waiting" if job.waiting else "preparing the lesson"
            st.markdown(
                f"**{job.request.spec.model_title}**, {count(len(target.trees), 'tree')}; {who}", width="stretch"
            )
            st.progress(job.share_done, f"{job.stage}, {time.monotonic() - job.asked_at:.0f} s", width=260)
            if st.button("Stop", key=f"stop_{job.id}", icon=":material/stop_circle:"):
                job.stop()
    if len(jobs) > JOBS_SHOWN:
        st.caption(f"And {len(jobs) - JOBS_SHOWN} more behind these.")


def open_lab(on: bool) -> None:
    if access.is_instructor():
        store.turn(access.LAB_SWITCH, on)


def settings() -> None:
    st.toggle("Let the class run their own Stan programs", **saved("lab", store.is_on(access.LAB_SWITCH), open_lab))
    st.caption(
        "The programs run on this machine and its workers, within limits of time, memory and output. Anyone who can "
        "reach the server may then run one."
    )
    st.markdown("**Present**, at the top of every page, sets large type, folds the prose away and hides the answers.")
    if st.button("Lock this page in this browser", icon=":material/lock:"):
        access.sign_out()
        st.rerun()


if access.is_instructor():
    tabs({"The room": join, "Answers": answers, "Fit queue": queue, "Settings": settings}, "instructor_view")
else:
    st.markdown(
        "This page is for whoever is teaching. It shows who is where, the room's answers and the queue of fits."
    )
    access.ask_for_key()
