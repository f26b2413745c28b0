"""Asking for fits from a page: each is ready, on its way, held back, or has ended without draws."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from treegrowth.classroom.choices import Choices
from treegrowth.classroom.past_fits import PastFit
from treegrowth.fitting.fit import AnyFit, Fit
from treegrowth.fitting.job import Job, Stage
from treegrowth.fitting.queue import QueueFull
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.refusal import Refusal
from treegrowth.ui import access, printing, session
from treegrowth.ui.live import live_panel
from treegrowth.ui.workshop import workshop
from treegrowth.words import listed, plain

REMEMBERED_CANCELS = 50


def finished(spec: FitSpec) -> Fit[Any, Any] | None:
    """The fit if it exists; nothing is started."""
    return workshop().fitter.cache.get(session.workspace().request(spec))


def _ask(request: Request) -> Fit[Any, Any] | Job | Refusal | None:
    """The fit; or its job, started if need be; or None if it has failed or been cancelled."""
    fitter = workshop().fitter
    job = fitter.queue.job(request)
    if fit := fitter.cache.get(request):
        return fit
    if request.key in session.choices().cancelled or (job and (job.failure or job.stopped)):
        return None
    if request.spec.code and not access.may_run_code():
        return Refusal(f"{request.spec.model_title} can run only while the instructor has the lab open.")
    # A job that has only just finished is left to show its fit on the next run.
    if job is None or job.stage is not Stage.DONE:
        try:
            job = fitter.start(request, session.learner_id())
        except QueueFull as full:
            return full
        job.note_watcher()
    st.session_state.setdefault("jobs_on_page", set()).add(job)
    return job


def fit_or_progress(spec: FitSpec, title: str = "") -> Fit[Any, Any] | None:
    """The fit if it is ready. Otherwise this starts it, shows how it is going, and returns None."""
    title = title or spec.model_title
    return fits_or_progress({title: spec}).get(title)


def fits_or_progress(specs: dict[str, FitSpec], are_trials: bool = False) -> dict[str, Fit[Any, Any]]:
    """Those of the fits that are ready, which join the learner's past fits. The others are started and followed."""
    requests = {title: session.workspace().request(spec) for title, spec in specs.items()}
    answers = {title: _ask(request) for title, request in requests.items()}
    if sheet := printing.sheet():
        sheet.is_waiting |= any(isinstance(answer, Job | QueueFull) for answer in answers.values())
        return {title: answer for title, answer in answers.items() if isinstance(answer, Fit)}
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
    fits = {title: answer for title, answer in answers.items() if isinstance(answer, Fit)}
    _remember(fits.values(), are_trials)
    return fits


def _remember(fits: Collection[AnyFit], are_trials: bool) -> None:
    known = {each.spec for each in session.choices().past_fits if each.verdict and (are_trials or not each.is_trial)}
    if not printing.sheet() and (new := [PastFit.of(fit, are_trials) for fit in fits if fit.spec not in known]):
        session.change(lambda old: old.having_seen(*new))


def has_been_asked_for(spec: FitSpec) -> bool:
    """Whether the learner has seen this fit or pressed a button for it. A reload does not forget."""
    return bool(printing.sheet()) or any(each.spec == spec for each in session.choices().past_fits)


def ask_for(spec: FitSpec) -> None:
    """Note that the learner wants this fit, even if it has been cancelled or has failed before."""
    request, is_new = session.workspace().request(spec), not has_been_asked_for(spec)
    workshop().fitter.queue.forget_ending(request)

    def asking(old: Choices) -> Choices:
        old = old.having_seen(PastFit(spec=spec)) if is_new else old
        return old.replace(cancelled=tuple(key for key in old.cancelled if key != request.key))

    session.change(asking)


@st.fragment(run_every=3)
def _until_there_is_room(others: set[Job]) -> None:
    if any(job.ended.is_set() for job in others):
        st.rerun()


def _cancel(jobs: Collection[Job]) -> None:
    keys = [job.asked.key for job in jobs]
    session.change(lambda old: old.replace(cancelled=(*old.cancelled, *keys)[-REMEMBERED_CANCELS:]))
    for job in jobs:
        job.cancel(session.learner_id())


def fits_elsewhere() -> None:
    """To be called after the page has run: a way to stop long fits that the learner has walked away from."""
    on_page = st.session_state.pop("jobs_on_page", set())
    if jobs := [job for job in workshop().fitter.queue.awaited_by(session.learner_id()) if job not in on_page]:
        with st.container(horizontal=True, vertical_alignment="center"):
            titles = listed([f"{job.request.spec.model_title} ({job.share_done:.0%})" for job in jobs])
            st.caption(f"Still running for you elsewhere: {titles}.", width="content")
            st.button("Stop", on_click=_cancel, args=(jobs,), type="tertiary", icon=":material/stop_circle:")


def _no_fit(request: Request, title: str) -> None:
    job = workshop().fitter.queue.job(request)
    if job and job.failure:
        st.error(plain(str(job.failure)), icon=":material/error:", title=f"The fit failed: {title}")
        if job.failure.log:
            st.expander("The log", expanded=bool(request.spec.code)).code(job.failure.log, language=None, height=300)
    else:
        who = "The instructor stopped" if job and job.stopped else "You cancelled"
        st.info(f"{who} this fit: {title}.", icon=":material/stop_circle:")
    st.button(
        "Run the fit again", on_click=ask_for, args=(request.spec,), type="primary", key=f"again_{title}_{request.key}"
    )


def experiment(label: str, spec: FitSpec) -> bool:
    """A button that asks for a fit which the page proposes. Once it has been pressed, this returns True instead."""
    if not (is_asked := has_been_asked_for(spec)):
        st.button(label, type="primary", key=f"go_on_{spec.digest}", on_click=ask_for, args=(spec,))
    return is_asked
