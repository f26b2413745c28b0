"""The diagnostics of fits that are still running."""

from collections.abc import Callable, Collection

import streamlit as st

from treegrowth.diagnostics.so_far import ChainProgress, RunSoFar
from treegrowth.figures.live import run_so_far
from treegrowth.fitting.job import Job, Stage
from treegrowth.posterior.target import Target
from treegrowth.ui.charts import chart
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain

REFRESH_SECONDS = 0.7
_EXPECTATIONS = {
    Stage.INSTALLING: "This is a download of about 200 MB, and it is needed only once.",
    Stage.COMPILING: "Stan is turning the program into machine code. This takes about half a minute, and happens once.",
    Stage.DIAGNOSING: "The draws are complete. The workshop is now checking them.",
}


@st.fragment(run_every=REFRESH_SECONDS)
def live_panel(jobs: dict[str, Job], cancel: Callable[[Collection[Job]], None]) -> None:
    """The progress of whichever of these fits is furthest on, and a button that cancels them all."""
    if any(job.ended.is_set() for job in jobs.values()):
        st.rerun()
    title, job = max(jobs.items(), key=lambda named: (named[1].share_done, named[1].admitted))
    progress_by_chain, stage = dict(job.progress_by_chain), job.stage
    # One job can be awaited twice on a page, under two titles.
    key = "_".join(f"{name}_{each.id}" for name, each in jobs.items())
    # By this key, charts.js brings a fit that has just been started into view.
    with st.container(border=True, key=f"fit_progress_{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            others = f" After this fit, {len(jobs) - 1} more will follow." if len(jobs) > 1 else ""
            place = workshop().fitter.queue.place(job)
            queued = f" It is number **{place}** in the queue." if place else ""
            st.markdown(f"**{title}.** {stage}…{queued}{others}")
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel_{key}"):
                cancel(jobs.values())
                st.rerun()
        st.caption(_EXPECTATIONS.get(stage, "You may leave this page. The fit will continue while you are away."))
        with st.grid(4, min_column_width=150):
            for chain in range(job.request.spec.sampler.chains):
                _chain_progress(job, chain, progress_by_chain.get(chain))
        if any(progress.ess is not None for progress in progress_by_chain.values()):
            _so_far(RunSoFar(job.request.target, progress_by_chain), job.request.spec.sampler.draws, key)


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
