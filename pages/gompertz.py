import streamlit as st

from treegrowth.analysis.diagnostics import Verdict
from treegrowth.fitting.fit import Fit
from treegrowth.ui import fit_views, learner
from treegrowth.ui.waiting import finished
from treegrowth.ui.widgets import guess, learned


def interpret(fit: Fit) -> str:
    before = finished(learner.request("heterogeneous-linear"))
    change = f", against {before.summary.loc['sigma', 'mean']:.2f} with straight lines" if before else ""
    words = f"σ is now **{fit.summary.loc['sigma', 'mean']:.2f} cm**{change}. "
    words += "Where a record ends early the band fans out, because the curve does not know what came next."
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        words += " But hold the applause: all of this rests on draws that fail their checks."
    return words


st.markdown(
    "Give each tree an offset Gompertz curve, which can speed up and slow down: four parameters in place of two. "
    "Note that d₀ is now the curve's **lower plateau**, not the diameter in the first year."
)
if fit := fit_views.model_page("gompertz", interpret):
    options = ("The one that grows fastest", "The one that bends most", "The one that hardly changes")
    guess(
        "hardest_tree",
        "Which kind of tree gives a flexible curve the most trouble?",
        options,
        options[2],
        "A clear rise pins the curve down. A short, level record could lie before the rise, after it, or on a curve "
        "with no rise at all, and the sampler has to travel between these explanations.",
    )
    learned(
        "A fit can look right and still be untrustworthy. Read the diagnostics before the results.",
        "Every parameter belongs to a tree, so the diagnostics can say *which tree* the sampler struggles with.",
        "That need not be a tree that the model misses. Misfit and sampling trouble call for different remedies.",
    )
