import time
from functools import partial
from typing import Any

import segno
import streamlit as st

from treegrowth.classroom import classes, room
from treegrowth.course.course import taught
from treegrowth.figures.room import bars
from treegrowth.lesson import outline
from treegrowth.lesson.questions import on_page
from treegrowth.ui import access, addresses, lab_views, membership, presence, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import file_button
from treegrowth.ui.handouts import handouts_tab
from treegrowth.ui.membership import others_in_the_room
from treegrowth.ui.questions import room_spread
from treegrowth.ui.together import SIGNALS
from treegrowth.ui.waiting import finished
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
            url = f"{url}/?{membership.PARAMETER}={membership.viewed().code}"
            st.subheader(plain(url), anchor=False)
            code = segno.make(url, micro=False).png_data_uri(scale=10, border=3)
            st.image(code, width=320, alt=f"QR code for {url}")
        if not urls:
            st.warning(addresses.why_no_address())
    with right:
        whereabouts()


@access.guarded(REFRESH_SECONDS)
def whereabouts() -> None:
    here = presence.others_by_page(membership.viewed().id)
    st.subheader(f"{count(here.total(), 'learner')} connected", anchor=False)
    if counts := {page.label: here[slug] for slug, page in outline.PAGES.items() if here[slug]}:
        chart(bars(counts), f"Most are on {plain(max(counts, key=counts.__getitem__))}.", "whereabouts")
    if signals := room.signals(others_in_the_room()):
        pages = [page for page in outline.PAGES.values() if any(signals[page.slug, each] for each in SIGNALS)]
        columns = {each.title(): [signals[page.slug, each] for page in pages] for each in SIGNALS}
        st.dataframe({"Page": [page.label for page in pages], **columns}, hide_index=True)


def answers() -> None:
    own, class_id = store.number(session.token()), membership.viewed().id
    with st.container(horizontal=True, vertical_alignment="bottom"):
        step = st.selectbox("Page", taught().steps, format_func=lambda step: step.label, width=300)
        first = st.segmented_control("Count", ["First tries", "Latest"], default="First tries", required=True)
        file_button("Every answer (CSV)", partial(answers_of, own, class_id), "answers.csv", "answers_csv")
    trouble(first == "First tries")
    spreads(step, first == "First tries")


@access.guarded(2 * REFRESH_SECONDS)
def trouble(first: bool) -> None:
    if len(table := room.trouble(others_in_the_room(), first)):
        st.markdown("**Where the class goes wrong,** on all pages. The hardest questions come first.")
        columns: dict[str, Any] = {
            "page": "Page",
            "question": st.column_config.TextColumn("Question", width="large"),
            "answers": "Answers",
            "wrong": st.column_config.ProgressColumn(
                "Wrong", format="percent", color="orange", min_value=0, max_value=1
            ),
            "commonest": "Most common wrong answer",
        }
        st.dataframe(table, hide_index=True, column_config=columns, height=min(290, 38 + 35 * len(table)))


@access.guarded(REFRESH_SECONDS)
def spreads(step: outline.Step, first: bool) -> None:
    for question in on_page(step.slug):
        with st.container(border=True):
            st.markdown(f"**{question.markdown(question.ask)}**")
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


def offers() -> None:
    everyone = room.the_class(store, session.workspace().number, membership.viewed().id)
    offered = {number: choices.offer for number, choices in everyone.items() if choices.offer}
    st.button("Look for new offers", icon=":material/refresh:")
    if not offered:
        st.info(
            "Nothing has been offered. A learner can offer a program in the Stan lab, or a fit under *My work*, *Past "
            "fits*."
        )
        return

    def label(number: int) -> str:
        spec = offered[number].spec
        return f"Learner {number}: {spec.label if spec else 'a Stan program'}"

    if (number := st.selectbox("Open an offer", list(offered), None, label, key="open_offer")) not in offered:
        return
    if code := offered[number].code:
        st.code(code, language="stan", line_numbers=True)
    if (spec := offered[number].spec) and (finished(spec) or st.toggle("Run its fit", key=spec.digest)):
        lab_views.results(spec)


def manage_classes() -> None:
    with st.form("new_class", clear_on_submit=True, width=520):
        st.markdown("A new class begins with an empty room and its own link. Newcomers join the newest class.")
        name = st.text_input("The name of the new class", max_chars=classes.LONGEST_NAME)
        if st.form_submit_button("Start a new class", type="primary") and session.succeeds(
            lambda: classes.start(store, name)
        ):
            st.session_state.pop("viewed_class", None)
            st.rerun()
    own = session.workspace().number
    for position, each in enumerate(classes.all_classes(store)):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            learners = count(len(room.the_class(store, own, each.id)), "learner")
            st.markdown(f"**{plain(each.name)}** has {learners}.", width="stretch")
            file_button(
                "Answers (CSV)", partial(answers_of, own, each.id), f"answers-{each.code}.csv", f"csv_{each.id}"
            )
            if position:
                with st.popover("Erase", icon=":material/delete:"):
                    st.markdown(f"This deletes all the work and files of {learners}. It cannot be undone.")
                    if st.button("Yes, erase this class", type="primary", key=f"erase_{each.id}"):
                        session.workspace().erase_class(each)
                        st.rerun()


def answers_of(instructor: int | None, class_id: int) -> str:
    return room.answers_csv(room.the_class(store, instructor, class_id))


def pick_class() -> None:
    if len(names := {each.id: each.name for each in classes.all_classes(store)}) > 1:
        kept = saved("class_menu", membership.viewed().id, lambda picked: st.session_state.update(viewed_class=picked))
        st.selectbox("Class", list(names), format_func=names.__getitem__, width=300, **kept)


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
    with st.container():
        pick_class()
    views = {"The room": join, "Answers": answers, "Offers": offers, "Classes": manage_classes}
    tabs(views | {"Hand-out": handouts_tab, "Fit queue": queue, "Settings": settings}, "instructor_view")
else:
    st.markdown(
        "This page is for whoever is teaching. It shows who is where, the room's answers and the queue of fits."
    )
    access.ask_for_key()
