"""Asking for fits from a page: each is ready, on its way, held back, or has ended without draws."""

from collections.abc import Collection

import streamlit as st

from treegrowth.fitting.fit import Fit
from treegrowth.fitting.job import Job, Stage
from treegrowth.fitting.queue import QueueFull
from treegrowth.fitting.request import Request
from treegrowth.posterior.target import Q
from treegrowth.refusal import Refusal
from treegrowth.ui import access, session
from treegrowth.ui.live import live_panel
from treegrowth.ui.words import listed, plain
from treegrowth.ui.workshop import workshop

REMEMBERED_CANCELS = 50


def finished(request: Request[Q]) -> Fit[Q] | None:
    """The fit if it exists; nothing is started."""
    return workshop().fitter.cache.get(request)


def _ask(request: Request[Q]) -> Fit[Q] | Job | Refusal | None:
    """The fit; or its job, started if need be; or None if it has failed or been cancelled."""
    fitter = workshop().fitter
    job = fitter.queue.job(request)
    if fit := finished(request):
        return fit
    if request.key in session.choices().cancelled or (job and (job.failure or job.stopped)):
        return None
    if request.from_lab and not access.may_run_code():
        return Refusal(f"{request.target.model.title} can run only while the instructor has the lab open.")
    # A job that has only just finished is left to show its fit on the next run.
    if job is None or job.stage is not Stage.DONE:
        try:
            job = fitter.start(request, session.learner_id())
        except QueueFull as full:
            return full
    st.session_state.setdefault("jobs_on_page", set()).add(job)
    return job


def fit_or_progress(request: Request[Q], title: str = "") -> Fit[Q] | None:
    """The fit if it is ready. Otherwise this starts it, shows how it is going, and returns None."""
    title = title or request.target.model.title
    return fits_or_progress({title: request}).get(title)


def fits_or_progress(requests: dict[str, Request[Q]]) -> dict[str, Fit[Q]]:
    """Those of the fits that are ready. The others are started, and their progress shown."""
    answers = {title: _ask(request) for title, request in requests.items()}
    with st.container():
        for title in (title for title, answer in answers.items() if answer is None):
            _no_fit(requests[title], title)
        for closed in {str(answer) for answer in answers.values() if type(answer) is Refusal}:
            st.info(closed, icon=":material/lock:")
        if jobs := {title: answer for title, answer in answers.items() if isinstance(answer, Job)}:
            live_panel(jobs, _cancel)
        elif full := next((answer for answer in answers.values() if isinstance(answer, QueueFull)), None):
            st.warning(f"{full} This one starts when there is room.", icon=":material/hourglass_top:")
            _until_there_is_room(set(workshop().fitter.queue.live()))
    return {title: answer for title, answer in answers.items() if isinstance(answer, Fit)}


@st.fragment(run_every=3)
def _until_there_is_room(others: set[Job]) -> None:
    if any(job.ended.is_set() for job in others):
        st.rerun()


def _cancel(jobs: Collection[Job]) -> None:
    keys = [job.request.key for job in jobs]
    session.change(lambda old: old.replace(cancelled=(*old.cancelled, *keys)[-REMEMBERED_CANCELS:]))
    for job in jobs:
        job.cancel(session.learner_id())


def fits_elsewhere() -> None:
    """To be called after the page has run: a way to stop long fits that the learner has walked away from."""
    on_page = st.session_state.pop("jobs_on_page", set())
    if jobs := [job for job in workshop().fitter.queue.awaited_by(session.learner_id()) if job not in on_page]:
        with st.container(horizontal=True, vertical_alignment="center"):
            titles = listed([f"{job.request.target.model.title} ({job.share_done:.0%})" for job in jobs])
            st.caption(f"Still running for you elsewhere: {titles}.", width="content")
            st.button("Stop", on_click=_cancel, args=(jobs,), type="tertiary", icon=":material/stop_circle:")


def _no_fit(request: Request[Q], title: str) -> None:
    def again() -> None:
        session.change(lambda old: old.replace(cancelled=tuple(key for key in old.cancelled if key != request.key)))
        workshop().fitter.queue.forget_ending(request)

    job = workshop().fitter.queue.job(request)
    if job and job.failure:
        st.error(plain(str(job.failure)), icon=":material/error:", title=f"The fit failed: {title}")
        if job.failure.log:
            st.expander("The log", expanded=request.from_lab).code(job.failure.log, language=None, height=300)
    else:
        who = "The instructor stopped" if job and job.stopped else "You cancelled"
        st.info(f"{who} this fit: {title}.", icon=":material/stop_circle:")
    st.button("Run the fit again", on_click=again, type="primary", key=f"again_{title}_{request.key}")
