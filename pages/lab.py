import textwrap
from typing import Any

import streamlit as st

from treegrowth.classroom.choices import Draft
from treegrowth.engines import lab_limits, programs
from treegrowth.fitting.request import Request
from treegrowth.lab.lab_target import LabTarget
from treegrowth.lab.program import DATA
from treegrowth.lab.stanc import StanError
from treegrowth.lab.starters import STARTERS
from treegrowth.lesson import outline
from treegrowth.models import REGRESSION
from treegrowth.refusal import Refusal
from treegrowth.rings.state_space import StateSpace
from treegrowth.ui import access, fit_views, lab_views, learner, ring_panels, session
from treegrowth.ui.editor import editor
from treegrowth.ui.widgets import remembered
from treegrowth.ui.words import count, listed, plain

with st.container(horizontal=True, vertical_alignment="bottom"):
    key = st.selectbox(
        "Start from",
        list(STARTERS),
        format_func=lambda key: STARTERS[key].title,
        width=420,
        help="Each keeps its own draft.",
        **remembered("lab_starter", next(iter(STARTERS)), STARTERS),
    )
    starter = STARTERS[key]
    if isinstance(starter.base, StateSpace):
        part: Any = ring_panels.pick_scope()
        trees: Any = starter.base.records(ring_panels.site(), part)
    else:
        part, trees = learner.rules(), learner.trees()
        if starter.base is REGRESSION:
            trees = trees.only([learner.focus(trees)])
            part = part.without(*(other for other in learner.trees().ids if other != trees.ids[0]))
    st.caption(f"On {count(len(trees), 'tree')} of {plain(trees.source.title)}.")
if starter.task:
    st.markdown(starter.task)


def draft() -> Draft:
    return session.choices().drafts.get(key) or Draft(code=starter.code)


def save(**changes: str) -> None:
    changed = draft().replace(**changes)
    session.change(lambda old: old.replace(drafts=old.drafts | {key: changed}))


def request_for(code: str) -> Request[LabTarget]:
    target = starter.target(code, trees, session.choices().all_prior_values)
    request = Request(target, session.choices().settings_for(target.model))
    _ = request.stan_data
    return request


def reference() -> None:
    with st.container(gap="xsmall"):
        for number, hint in enumerate(starter.hints, 1):
            st.expander(f"Hint {number}", type="compact").markdown(hint)
    if starter.solution:
        st.popover("A solution").code(programs.source(starter.solution), language="stan", wrap_lines=True, width=660)
    if not isinstance(starter.base, StateSpace):
        with st.expander("The data that you can use"):
            st.code(
                "\n".join(f"{kind};" + (f" // {note}" if note else "") for kind, note in DATA.items()), language="stan"
            )
            st.caption("Declare those that you need, besides whatever the starting program declares.")
    with st.expander("Names that unlock the plots"):
        st.markdown("""
Any valid program gets summaries, traces and sampler checks. For more:

- **Problem trees:** declare each tree's parameters as `vector[N_trees]`.
- **Curves, residuals and a row in *Compare*:** have a parameter `sigma`; one line `diameter ~ normal(…, sigma);`
  (or `student_t(4, …)` or `lognormal`); and under `generated quantities`, `vector[N_new] d_new`, the true diameter
  of `tree_new` in `year_new`.
""")
        limits = lab_limits.sampling()
        st.caption(f"A chain may use {limits.seconds:g} seconds and {limits.memory_mb:,.0f} MB of memory.")


@st.fragment
def workbench() -> None:
    code, request, fault = draft().code, None, None
    try:
        request = request_for(code)
    except Refusal as refusal:
        fault = refusal
    left, right = st.columns([2, 1], gap="medium")
    line = fault.line if isinstance(fault, StanError) else None
    with left:
        editor(lambda: draft().code, f"lab_code_{key}", lambda text: save(code=text), line)
    with right:
        if fault:
            st.error(plain(str(fault)), icon=":material/error:", title=f"Line {line}" if line else "Not yet")
            if isinstance(fault, StanError) and fault.excerpt:
                left.code(textwrap.dedent(fault.excerpt), language=None)
        elif request:
            lacks = request.target.model.source.departures * request.target.base.has_curves
            more = f" For curves and a row in *Compare* it needs {listed(lacks)}." if lacks else ""
            st.success(f"Stan accepts this program.{more}", icon=":material/check_circle:")
        with st.container(horizontal=True):
            ready = request is not None and access.may_run_code() and code != draft().fitted
            if st.button("Compile and fit", type="primary", icon=":material/play_arrow:", disabled=not ready):
                save(fitted=code)
                st.rerun()
            with st.popover("Start over", disabled=code == starter.code):
                st.button("Discard my draft", on_click=lambda: save(code=starter.code))
        if not access.may_run_code():
            st.info(
                "Programs run on the host's machine, so fitting needs the instructor to open the lab, or their key."
            )
            with st.expander("I have the key"):
                access.ask_for_key()
        if draft().fitted not in ("", code):
            st.caption("The results below are from before your latest edits.")
        reference()


workbench()
if fitted := draft().fitted:
    st.header("Your fit", anchor=False)
    if fit := lab_views.results(request_for(fitted)):
        learner.remember(fit, part)
        if fit.target.has_curves:
            st.markdown(f"σ is **{fit_views.sigma(fit)}**.")
            st.page_link(outline.step("compare").file, label="Compare it with the others", icon=":material/balance:")
