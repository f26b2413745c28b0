import textwrap

import streamlit as st

from treegrowth.classroom.choices import Draft
from treegrowth.engines import lab_limits
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab.program import DATA
from treegrowth.lab.stanc import StanError
from treegrowth.lab.starters import STARTERS
from treegrowth.lesson import outline
from treegrowth.models import REGRESSION
from treegrowth.models.curve_target import CurveTarget
from treegrowth.refusal import Refusal
from treegrowth.rings.state_space import StateSpace
from treegrowth.ui import access, fit_views, lab_views, learner, ring_panels, session
from treegrowth.ui.editor import editor
from treegrowth.ui.prose import prose
from treegrowth.ui.together import offer_button
from treegrowth.ui.waiting import ask_for
from treegrowth.ui.widgets import remembered
from treegrowth.ui.workshop import workshop
from treegrowth.words import count, listed, plain

prose("""
    Here you can change a Stan program, or write your own, and fit it to the trees. Stan checks the program whenever
    you pause in your typing. You cannot break anything, and **Start over** brings the starting program back.
""")
if access.may_run_code():
    workshop().fitter.warm_up()
with st.container(horizontal=True, vertical_alignment="bottom"):
    key = st.selectbox(
        "Start from",
        list(STARTERS),
        format_func=lambda key: STARTERS[key].title,
        width=420,
        help="Your edits to each starting program are saved separately, so you can switch and come back.",
        **remembered("lab_starter", next(iter(STARTERS)), STARTERS),
    )
    starter = STARTERS[key]
    if isinstance(starter.base, StateSpace):
        base = ring_panels.spec(starter.base.name, ring_panels.pick_scope())
    elif starter.base is REGRESSION:
        base = learner.step_fits().one_tree(learner.trees().ids[learner.focus(learner.trees())])
    else:
        base = learner.spec(starter.base.name)
    trees = learner.target(base).trees
    st.caption(f"Your program will be fitted to {count(len(trees), 'tree')} of {plain(trees.source.title)}.")
if starter.task:
    st.markdown(starter.task)


def draft() -> Draft:
    return session.choices().drafts.get(key) or Draft(code=starter.code)


def save(**changes: str) -> None:
    changed = draft().replace(**changes)
    session.change(lambda old: old.replace(drafts=old.drafts | {key: changed}))


def spec_of(code: str) -> FitSpec:
    if not code.strip():
        raise Refusal("The program is empty. Press Start over to get the starting program back.")
    return learner.spec(starter.fitted_as, data=base.data, selection=base.selection, code=code)


def reference() -> None:
    with st.container(gap="xsmall"):
        for number, hint in enumerate(starter.hints, 1):
            st.expander(f"Hint {number}", type="compact").markdown(hint)
    if starter.solution_code:
        st.popover("A solution").code(starter.solution_code, language="stan", wrap_lines=True, width=660)
    if not isinstance(starter.base, StateSpace):
        with st.expander("The data that you can use"):
            st.code(
                "\n".join(f"{kind};" + (f" // {note}" if note else "") for kind, note in DATA.items()), language="stan"
            )
            st.caption("To use one of these, copy its line into the `data` block of your program.")
    with st.expander("How to get plots of your curves"):
        st.markdown("""
Every valid program gets a table of estimates, trace plots and the sampler's checks.

To let the checks name a problem tree, declare each tree's parameters as `vector[N_trees]`.

To see your curves and residuals, and to compare your model with the others, the program needs three things:

1. A parameter `real sigma`.
2. One line `diameter ~ normal(…, sigma);`. You may use `student_t(4, …)` or `lognormal` in place of `normal`.
3. A `vector[N_new] d_new` in the `generated quantities` block. It holds the true diameter of each tree in `tree_new`,
   in the year given by `year_new`.
""")
        limits = lab_limits.sampling()
        st.caption(f"A chain is stopped after {limits.seconds:g} seconds or {limits.memory_mb:,.0f} MB of memory.")


@st.fragment
def workbench() -> None:
    code, target, fault = draft().code, None, None
    try:
        request = session.workspace().request(spec_of(code))
        _, target = request.key, learner.target(request.spec)
    except Refusal as refusal:
        fault = refusal
    left, right = st.columns([2, 1], gap="medium")
    line = fault.line if isinstance(fault, StanError) else None
    with left:
        editor(lambda: draft().code, f"lab_code_{key}", lambda text: save(code=text), line)
    with right:
        if fault:
            st.error(
                plain(str(fault)),
                icon=":material/error:",
                title=f"Line {line}" if line else "This program cannot run yet",
            )
            if isinstance(fault, StanError) and fault.excerpt:
                left.code(textwrap.dedent(fault.excerpt), language=None)
        elif target:
            lacks = [] if isinstance(starter.base, StateSpace) else target.program.departures
            more = f" To plot its curves, we would also need {listed(lacks)}." if lacks else ""
            st.success(f"Stan accepts this program.{more}", icon=":material/check_circle:")
        with st.container(horizontal=True):
            ready = target is not None and access.may_run_code() and code != draft().fitted
            if st.button("Fit my program", type="primary", icon=":material/play_arrow:", disabled=not ready):
                save(fitted=code)
                ask_for(spec_of(code))
                st.rerun()
            with st.popover("Start over", disabled=code == starter.code):
                st.button("Discard my draft", on_click=lambda: save(code=starter.code))
        if not access.may_run_code():
            st.info(
                "You can edit and check your program, but you cannot fit it yet. Programs run on the instructor's "
                "computer, so please ask your instructor to open the lab."
            )
            with st.expander("I have the instructor's key"):
                access.ask_for_key()
        if draft().fitted not in ("", code):
            st.caption("The results below are from before your latest edits.")
        offer_button(spec_of(code) if target and code == draft().fitted else None, code)
        reference()


workbench()
if fitted := draft().fitted:
    st.header("Your fit", anchor=False)
    if (fit := lab_views.results(spec_of(fitted))) and isinstance(fit.target, CurveTarget):
        st.markdown(
            f"In your model, σ is **{fit_views.sigma(fit)}**. It says how far measurements lie from the curves."
        )
        st.page_link(
            outline.step("compare").file, label="Compare your model with the others", icon=":material/balance:"
        )
