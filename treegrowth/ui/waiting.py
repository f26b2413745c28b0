"""A fit, or while it is on its way, its live diagnostics."""

import streamlit as st

from treegrowth.analysis.suspects import provisional_suspects
from treegrowth.figures import sampler
from treegrowth.fitting.chain import Glimpse
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.jobs import Job, Stage
from treegrowth.fitting.request import Request
from treegrowth.ui import learner
from treegrowth.ui.widgets import chart
from treegrowth.ui.words import count, listed, plain, tree_name
from treegrowth.ui.workshop import workshop

REFRESH_SECONDS = 0.7
_EXPECTATIONS = {
    Stage.INSTALLING: "A download of about 200 MB, needed only once.",
    Stage.COMPILING: "Stan turns each program into C++ and compiles it: about half a minute, and only once.",
    Stage.DIAGNOSING: "Estimating ESS, R-hat and tail shapes for every parameter.",
}


def finished(request: Request) -> Fit | None:
    """The fit if it exists; nothing is started."""
    return workshop().fitter.cache.get(request)


def fit_or_progress(request: Request, title: str = "") -> Fit | None:
    """The fit if it is ready. Otherwise this starts it, shows how it is going, and returns None."""
    fitter = workshop().fitter
    job = fitter.job(request)
    if fit := finished(request):
        return fit
    cancelled = st.session_state.setdefault("cancelled", set())
    if request.key in cancelled or (job and job.ended.is_set() and job.failure):
        _no_fit(request, job)
        return None
    job = fitter.start(request)
    job.waiting.add(learner.token())
    _live(job, title or request.problem.model.title)
    return None


def _no_fit(request: Request, job: Job | None) -> None:
    def again() -> None:
        st.session_state.cancelled.discard(request.key)
        workshop().fitter.start(request)

    if job and job.failure:
        st.error(plain(str(job.failure)), icon=":material/error:", title="The fit failed")
        if job.failure.log:
            st.expander("The log").code(job.failure.log, language=None, height=300)
    else:
        st.info("You cancelled this fit.", icon=":material/stop_circle:")
    st.button("Run the fit again", on_click=again, type="primary", key=f"again_{request.key}")


@st.fragment(run_every=REFRESH_SECONDS)
def _live(job: Job, title: str) -> None:
    if job.ended.is_set():
        st.rerun()
    glimpses, stage = dict(job.glimpses), job.stage
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{title}: {stage.lower() if stage is Stage.SAMPLING else stage}…**")
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel_{job.id}"):
                st.session_state.cancelled.add(job.request.key)
                job.cancel(learner.token())
                st.rerun()
        st.caption(_EXPECTATIONS.get(stage, "You may leave this page: the fit carries on without you."))
        with st.grid(4, min_column_width=150):
            for chain in range(job.request.settings.chains):
                _chain_progress(job, chain, glimpses.get(chain))
        if any(glimpse.ess is not None for glimpse in glimpses.values()):
            _so_far(job, glimpses)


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


def _so_far(job: Job, glimpses: dict[int, Glimpse]) -> None:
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
                f"live_{job.id}_{shown.index(column)}",
            )
