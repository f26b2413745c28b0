import numpy as np
import streamlit as st

from treegrowth.checks.explanations import explanations
from treegrowth.diagnostics import suspects
from treegrowth.figures import sampler
from treegrowth.figures.drawn_curves import drawn_curves
from treegrowth.figures.pairs import pairs
from treegrowth.fitting.fit import Fit
from treegrowth.ui import diagnostics, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.ui.scorecard import scorecard
from treegrowth.ui.waiting import ask_for, finished, fit_or_progress, has_been_asked_for
from treegrowth.ui.widgets import field_record, pick_tree
from treegrowth.ui.words import tree_name
from treegrowth.words import plain

CURVES_SHOWN, YEARS_BEYOND = 60, 25


@st.fragment
def explore(fit: Fit, tree: int) -> None:
    posterior = fit.posterior
    groups = explanations(posterior, tree)
    chosen = st.pills(
        "Show the curves of",
        list(groups),
        format_func=lambda name: f"{name} ({len(groups[name]) / posterior.size:.0%})",
        default=next(iter(groups)),
        required=True,
        key=f"group_{fit.request.key}_{tree}",
    )
    left, right = st.columns(2)
    with left:
        selected = chart(
            pairs(posterior, tree),
            "A **pairs plot**: every two of the tree's parameters, one dot a draw, with divergent draws shown more "
            "than their share. Round clouds are easy to sample; "
            "corners and thin arms are not. **Drag a box** to see those draws' curves; double-click to let go. "
            "On a touch screen, begin the drag sideways.",
            f"pairs_{chosen}",
            selects=True,
        )
    boxed = np.unique(selected).astype(int)
    which = boxed if len(boxed) else groups[chosen]
    shown = which[:: len(which) // CURVES_SHOWN + 1]
    with right:
        chart(
            drawn_curves(posterior, tree, shown, learner.truth(posterior.target.trees), YEARS_BEYOND),
            f"{len(shown)} of the {len(which):,} draws {'that you selected' if len(boxed) else 'in this group'}. "
            "Where they part company, there are no readings to tell them apart.",
            "drawn_curves",
        )


def evidence(fit: Fit, tree: int) -> None:
    column = int(fit.diagnosis.evidence.slowest_column[tree])
    left, right = st.columns(2)
    with left:
        st.subheader("What the sampler saw", anchor=False)
        points = suspects.case(fit.posterior, fit.diagnosis.evidence, tree)
        finding = f"The trace of {fit.target.describe(column)}. Long stays at one level mean slow travel."
        chart(sampler.column_traces(fit.posterior, column), finding, "slowest_trace")
        st.markdown("".join(f"\n- {point}" for point in points))
    with right:
        st.subheader("What the crew saw", anchor=False)
        if (tree_id := fit.target.trees.ids[tree]) in learner.stand().tree_ids:
            field_record(learner.stand(), tree_id)
        else:
            st.markdown("This tree is not in the stand that you have open, so there are no field notes.")


def drop_and_refit(fit: Fit, tree: int) -> None:
    trees = fit.target.trees
    st.header("What if we leave it out?", anchor=False)
    if len(trees) == 1:
        st.markdown("It is the only tree, so nothing would be left.")
        return
    spec = fit.spec.without_tree(trees.ids[tree])
    asked = has_been_asked_for(spec)
    before, after = fit.diagnosis.divergences, finished(spec) if asked else None
    if after:
        now = after.diagnosis.divergences
        ask("drop_prediction", 0 if now < before / 2 else 2 if now > 2 * before + 5 else 1, before=before, after=now)
    else:
        ask("drop_prediction")
    if not asked:
        label = f"Drop tree {trees.numbers[tree]} and refit"
        st.button(label, type="primary", on_click=ask_for, args=(spec,))
        return
    if after := fit_or_progress(spec, f"Without tree {trees.numbers[tree]}"):
        scorecard(
            {f"All {len(trees)} trees": fit, f"Without tree {trees.numbers[tree]}": after},
            {"σ (cm)": [f"{f.summary.loc['sigma', 'mean']:.3f}" for f in (fit, after)]},
        )
        diagnostics.verdict(after)
        slowest = tree_name(after.target.trees, int(after.diagnosis.evidence.ess.argmin()))
        st.markdown(
            f"Divergences went from {fit.diagnosis.divergences} to {after.diagnosis.divergences}, and the slowest "
            f"tree is now {slowest}. Dropping a tree tests a diagnosis, but it is a poor cure: a forest without "
            "its stalled trees grows faster than the real one."
        )
        download(after, "after_download")


other = session.choices().investigated_fit(learner.stand_name())
if other:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"You are looking at the fit of *{plain(other.label)}* that sent you here.")
        st.button("Back to the lesson's Gompertz fit", on_click=session.choose, kwargs={"investigated": None})

if fit := fit_or_progress(other or learner.spec("gompertz")):
    trees, diagnosis = fit.target.trees, fit.diagnosis
    accused = [suspect.tree for suspect in diagnosis.suspects]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tree = pick_tree(trees, otherwise=diagnosis.worst)
        rows = trees.readings(tree)
        years, diameters = trees.year[rows], trees.diameter[rows]
        change, span = diameters[-1] - diameters[0], years[-1] - years[0]
        record = f"{len(years)} readings, and a change of {change:+.1f} cm in {span:.0f} years."
        if tree in accused:
            st.markdown(f"**The diagnostics accuse this tree.** It has {record}")
        elif accused:
            st.markdown(f"This tree is not a suspect; {tree_name(trees, diagnosis.worst)} is.")
            st.button(
                "Go to the suspect",
                type="primary",
                on_click=learner.focus_on,
                args=(trees.ids[diagnosis.worst],),
            )
        else:
            st.markdown(f"The diagnostics accuse no tree in this fit. This one has {record}")
    explore(fit, tree)
    if tree in accused and "delta_d" in fit.target.spans and not fit.spec.code:
        prose(
            "When a record does not show the rise, the curve can explain it in quite different ways: growth is "
            "**still to come**, growth is **over**, or there is **hardly any**. Try the groups above. Each needs other "
            "values of d₀, δd and Δτ, and the passages between them are narrow: too narrow for the sampler's step."
        )
    evidence(fit, tree)
    ask("what_to_measure")
    drop_and_refit(fit, tree)
    learned(
        "Sampler trouble usually has a cause that you can see, such as a record that says too little for its curve.",
        "Follow the trail from the warning, to the parameter, to the tree, to the field notes.",
        "Such a tree is not at fault. The model asked it a question that its readings cannot answer.",
    )
