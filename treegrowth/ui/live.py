"""The diagnostics of fits that are still running."""

from collections.abc import Callable, Collection

import streamlit as st

from treegrowth.analysis.suspects import provisional_suspects
from treegrowth.figures import sampler
from treegrowth.fitting.chain import Glimpse
from treegrowth.fitting.job import Job, Stage
from treegrowth.ui.widgets import chart
from treegrowth.ui.words import count, listed, plain, tree_name
from treegrowth.ui.workshop import workshop

REFRESH_SECONDS = 0.7
_EXPECTATIONS = {
    Stage.INSTALLING: "A download of about 200 MB, needed only once.",
    Stage.COMPILING: "Stan turns each program into C++ and compiles it: about half a minute, and only once.",
    Stage.DIAGNOSING: "Estimating ESS, R-hat and tail shapes for every parameter.",
}


@st.fragment(run_every=REFRESH_SECONDS)
def live_panel(jobs: dict[str, Job], cancel: Callable[[Collection[Job]], None]) -> None:
    if any(job.ended.is_set() for job in jobs.values()):
        st.rerun()
    title, job = max(jobs.items(), key=lambda named: (named[1].share_done, named[1].admitted))
    glimpses, stage = dict(job.glimpses), job.stage
    # One job can be awaited twice on a page, under two titles.
    key = "_".join(f"{name}_{each.id}" for name, each in jobs.items())
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            others = f" ({len(jobs) - 1} more to come)" * (len(jobs) > 1)
            place = workshop().fitter.queue.place(job)
            queued = f" It is number **{place}** in the queue." if place else ""
            st.markdown(f"**{title}.** {stage}…{queued}{others}")
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel_{key}"):
                cancel(jobs.values())
                st.rerun()
        st.caption(_EXPECTATIONS.get(stage, "You may leave this page: the fit carries on without you."))
        with st.grid(4, min_column_width=150):
            for chain in range(job.request.settings.chains):
                _chain_progress(job, chain, glimpses.get(chain))
        if any(glimpse.ess is not None for glimpse in glimpses.values()):
            _so_far(job, glimpses, key)


def _chain_progress(job: Job, chain: int, glimpse: Glimpse | None) -> None:
    warmup, draws = job.request.settings.warmup, job.request.settings.draws
    if glimpse is None:
        phase = "waiting"
    elif glimpse.draws == draws:
        phase = "done"
    elif glimpse.iteration <= warmup:
        phase = f"warming up, {glimpse.iteration:,} of {warmup:,}"
    else:
        phase = f"drawing, {glimpse.iteration - warmup:,} of {draws:,}"
    st.progress(glimpse.iteration / (warmup + draws) if glimpse else 0.0, f"Chain {chain + 1}: {phase}")


def _so_far(job: Job, glimpses: dict[int, Glimpse], key: str) -> None:
    problem = job.request.problem
    divergences = sum(glimpse.divergences for glimpse in glimpses.values())
    ess = [glimpse.ess for glimpse in glimpses.values() if glimpse.ess is not None]
    suspects = provisional_suspects(problem, ess, diverging=divergences > 0)
    names = listed([tree_name(problem.trees, tree) for tree, _ in suspects]) or "none"
    st.markdown(f"So far: **{count(divergences, 'divergence')}**. Provisional suspects: **{names}**.")
    shown = [len(problem.columns) - 1, *(column for _, column in suspects[:1])]
    for place, column in zip(st.columns(len(shown)), shown, strict=True):
        chains = {chain: glimpse.traces[column] for chain, glimpse in glimpses.items() if column in glimpse.traces}
        steps = {chain: glimpse.trace_step for chain, glimpse in glimpses.items()}
        with place:
            chart(
                sampler.traces(
                    chains, problem.columns[column].parameter.short_title, job.request.settings.draws, steps
                ),
                f"The trace of {plain(problem.describe(column))}. A healthy one is a level, fuzzy band.",
                f"live_{key}_{shown.index(column)}",
            )
