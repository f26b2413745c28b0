import streamlit as st

from treegrowth.analysis.predictive import retrodict
from treegrowth.fitting.fit import Fit
from treegrowth.ui import fit_views, learner
from treegrowth.ui.waiting import finished
from treegrowth.ui.widgets import guess, learned
from treegrowth.ui.words import tree_name


def interpret(fit: Fit) -> str:
    rates = fit.estimates["mean"][fit.problem.spans["beta"]]
    before = finished(learner.request("homogeneous-linear"))
    change = f", against {before.summary.loc['sigma', 'mean']:.2f} with one rate for all" if before else ""
    ratio = fit_views.sigma_over_bound(fit)
    return (
        f"The rates run from **{rates.min():.2f} to {rates.max():.2f} cm/year**. σ is now "
        f"**{fit.summary.loc['sigma', 'mean']:.2f} cm**{change}: "
        + (f"still {ratio:.1f} times its bound. " if ratio > 1 else "within its bound. ")
        + "In the residuals, look for a bow: a tree that sped up or slowed down."
    )


st.markdown(
    "Trees differ in light, soil and neighbours, so give each its own rate. In Stan that is a small change: "
    "`real beta` becomes `vector[N_trees] beta`. Where do straight lines still fail?"
)
if fit := fit_views.model_page("heterogeneous-linear", interpret):
    misfit = retrodict(fit.posterior).misfit
    options = ("A wider prior on σ", "More draws", "A curve that can bend")
    guess(
        "bowed_residuals",
        "A tree's residuals form an arch: below zero, then above, then below. What would mend that?",
        options,
        options[2],
        "A wider σ would hide the pattern, and more draws would only describe the same wrong line more precisely. "
        f"The line that misses most here is that of {tree_name(fit.problem.trees, int(misfit.argmax()))}.",
    )
    learned(
        "Let the way in which a model fails choose the next one.",
        "A pattern in the residuals matters more than their size: tapes do not err in arches.",
    )
