"""The diagnostics of fits that are still running."""

from collections.abc import Callable, Collection

import streamlit as st

from treegrowth.diagnostics.so_far import ChainProgress, RunSoFar
from treegrowth.figures.live import run_so_far
from treegrowth.fitting.job import Job, Stage
from treegrowth.posterior.target import Target
from treegrowth.ui.charts import chart
from treegrowth.ui.provisional import provisional_result
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain, roughly

REFRESHES_PER_SECOND, QUICKEST_REFRESH, SLOWEST_REFRESH = 8, 0.5, 4
"""The first is for all the waiting pages together, so that watching a crowd's fits leaves the cores to the fits."""
_EXPECTATIONS = {
    Stage.INSTALLING: "This is a download of about 200 MB, and it is needed only once.",
    Stage.COMPILING: "Stan is turning the program into machine code. This takes about half a minute.",
    Stage.DIAGNOSING: "The draws are complete. The workshop is now checking them.",
}
_MAY_LEAVE = "You may leave this page. The fit will continue, but people who are waiting for a fit will then go first."


def _refresh_seconds() -> float:
    watched = sum(job.is_awaited for job in workshop().fitter.queue.live())
    return min(max(watched / REFRESHES_PER_SECOND, QUICKEST_REFRESH), SLOWEST_REFRESH)


def _provisional(jobs: dict[str, Job]) -> Job | None:
    return next((job.first_look for job in jobs.values() if job.first_look and job.first_look.fit), None)


def live_panel(jobs: dict[str, Job], cancel: Callable[[Collection[Job]], None]) -> None:
    """The progress of whichever of these fits is furthest on, a button that cancels all, and any provisional result."""
    seconds, look = _refresh_seconds(), _provisional(jobs)

    @st.fragment(run_every=seconds)
    def follow() -> None:
        is_stale = _provisional(jobs) is not look or not 1 / 3 < _refresh_seconds() / seconds < 3
        if is_stale or any(job.ended.is_set() for job in jobs.values()):
            st.rerun()
        for job in jobs.values():
            job.note_watcher()
        _progress(jobs, cancel)

    follow()
    if look and look.fit:
        with st.container(border=True):
            provisional_result(look.fit, f"{look.id}_{'_'.join(jobs)}")


def _outlook(job: Job, look: Job | None) -> str:
    fitter, sentences = workshop().fitter, []
    if place := fitter.queue.place(job):
        sentences.append(f"It is number **{place}** in the queue.")
    for each, what in ((look, "A provisional result"), (job, "The full fit" if job.first_look else "It")):
        if each and each.reached is Stage.WAITING and (seconds := fitter.seconds_left(each)) is not None:
            sentences.append(f"{what} should be ready in **{roughly(seconds)}**.")
    return " ".join(sentences)


def _progress(jobs: dict[str, Job], cancel: Callable[[Collection[Job]], None]) -> None:
    title, job = max(jobs.items(), key=lambda named: (named[1].share_done, named[1].admitted))
    workshop().fitter.look_ahead(job)
    look = job.first_look if job.first_look and not job.first_look.ended.is_set() else None
    # One job can be awaited twice on a page, under two titles.
    key = "_".join(f"{name}_{each.id}" for name, each in jobs.items())
    # By this key, charts.js brings a fit that has just been started into view.
    with st.container(border=True, key=f"fit_progress_{key}"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            others = f" After this fit, {len(jobs) - 1} more will follow." if len(jobs) > 1 else ""
            st.markdown(f"**{title}.** {job.stage}… {_outlook(job, look)}{others}", width="stretch")
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel_{key}"):
                cancel(jobs.values())
                st.rerun()
        if job.stanli_lacks:
            st.caption(f"{why_slower()} The message from stanli was: “{plain(job.stanli_lacks)}”.")
        st.caption(_EXPECTATIONS.get(job.stage, _MAY_LEAVE))
        if look:
            st.markdown("While you wait, we are making a short run of your model. These are its chains.")
        _chains(look or job, key)


def why_slower() -> str:
    """For a learner whose program has gone to CmdStan."""
    return (
        "This program is slower to start than most. The lab usually runs programs with stanli, which starts at once, "
        "but stanli cannot run this one. So it goes to CmdStan, which must compile it again after every edit."
    )


def _chains(job: Job, key: str) -> None:
    progress_by_chain, settings = dict(job.progress_by_chain), job.request.spec.sampler
    with st.grid(4, min_column_width=150):
        for chain in range(settings.chains):
            _chain_progress(job, chain, progress_by_chain.get(chain))
    if any(progress.ess is not None for progress in progress_by_chain.values()):
        _so_far(RunSoFar(job.request.target, progress_by_chain, job.is_first_look), settings.draws, key)


def _chain_progress(job: Job, chain: int, progress: ChainProgress | None) -> None:
    warmup, draws = job.request.spec.sampler.warmup, job.request.spec.sampler.draws
    if progress is None:
        phase = "waiting"
    elif progress.draws == draws:
        phase = "done"
    elif progress.iteration <= warmup:
        phase = f"warming up, {progress.iteration:,} of {warmup:,}"
    else:
        phase = f"drawing, {progress.iteration - warmup:,} of {draws:,}"
    st.progress(progress.iteration / (warmup + draws) if progress else 0.0, f"Chain {chain + 1}: {phase}")


def how_to_read(target: Target, column: int) -> str:
    """The caption of a running fit's figure, and of a replay's."""
    return (
        f"The upper plot is a trace plot of {plain(target.describe(column))}, with one line for each chain. Healthy "
        "chains overlap. An orange cross under them marks a divergence. In the lower plot, each bar is one tree's "
        "effective sample size (ESS), which should grow as the draws arrive. A bar turns orange if it falls far behind."
    )


def _so_far(run: RunSoFar, draws: int, key: str) -> None:
    traced = [column for _, column in run.suspects if any(column in each.traces for each in run.chains.values())]
    column = traced[0] if traced else len(run.target.columns) - 1
    chart(run_so_far(run, column, draws), how_to_read(run.target, column), f"live_{key}")
