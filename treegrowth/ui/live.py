"""The diagnostics of fits that are still running."""

from collections.abc import Callable, Collection

import streamlit as st

from treegrowth.diagnostics.suspects import provisional_suspects
from treegrowth.figures import sampler
from treegrowth.fitting.chain import ChainProgress
from treegrowth.fitting.job import Job, Stage
from treegrowth.ui.charts import chart
from treegrowth.ui.words import tree_name
from treegrowth.ui.workshop import workshop
from treegrowth.words import count, listed, plain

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
    progress_by_chain, stage = dict(job.progress_by_chain), job.stage
    # One job can be awaited twice on a page, under two titles.
    key = "_".join(f"{name}_{each.id}" for name, each in jobs.items())
    # By this key, charts.js brings a fit that has just been started into view.
    with st.container(border=True, key=f"fit_progress_{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            others = f" ({len(jobs) - 1} more to come)" if len(jobs) > 1 else ""
            place = workshop().fitter.queue.place(job)
            queued = f" It is number **{place}** in the queue." if place else ""
            st.markdown(f"**{title}.** {stage}…{queued}{others}")
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel_{key}"):
                cancel(jobs.values())
                st.rerun()
        st.caption(_EXPECTATIONS.get(stage, "You may leave this page: the fit carries on without you."))
        with st.grid(4, min_column_width=150):
            for chain in range(job.request.spec.sampler.chains):
                _chain_progress(job, chain, progress_by_chain.get(chain))
        if any(progress.ess is not None for progress in progress_by_chain.values()):
            _so_far(job, progress_by_chain, key)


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


def _so_far(job: Job, progress_by_chain: dict[int, ChainProgress], key: str) -> None:
    target = job.request.target
    divergences = sum(progress.divergences for progress in progress_by_chain.values())
    ess = [progress.ess for progress in progress_by_chain.values() if progress.ess is not None]
    suspects = provisional_suspects(target, ess, diverging=divergences > 0)
    names = listed([tree_name(target.trees, tree) for tree, _ in suspects]) or "none"
    st.markdown(f"So far: **{count(divergences, 'divergence')}**. Provisional suspects: **{names}**.")
    shown = [len(target.columns) - 1, *(column for _, column in suspects[:1])]
    for place, column in zip(st.columns(len(shown)), shown, strict=True):
        chains = {
            chain: progress.traces[column] for chain, progress in progress_by_chain.items() if column in progress.traces
        }
        steps = {chain: progress.trace_step for chain, progress in progress_by_chain.items()}
        with place:
            chart(
                sampler.traces(
                    chains, target.columns[column].parameter.short_title, job.request.spec.sampler.draws, steps
                ),
                f"The trace of {plain(target.describe(column))}. A healthy one is a level, fuzzy band.",
                f"live_{key}_{shown.index(column)}",
            )
