import streamlit as st

from treegrowth.checks.predictive import share_of_sprinters
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures.prior_shapes import shapes
from treegrowth.fitting.fit import Fit
from treegrowth.lesson.step_fits import TIMESCALE
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.ui import diagnostics, fit_views, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download, downloads
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.ui.scorecard import scorecard
from treegrowth.ui.waiting import fit_or_progress, fits_or_progress

COSTS = {
    "acceptance": "None: the same posterior, in smaller steps.",
    "iterations": "None: the same posterior, for longer.",
    "drop": "A real tree is lost, and not at random.",
    "prior": "A new assumption, about how abrupt growth can be.",
}


def try_remedies(failed: Fit) -> None:
    options = learner.step_fits().remedies(failed)
    titles = {
        "acceptance": f"Target acceptance {options['acceptance'].sampler.target_acceptance:g}",
        "iterations": f"{options['iterations'].sampler.draws:,} draws a chain",
        "drop": f"Drop tree {failed.target.trees.numbers[failed.diagnosis.worst]}",
        "prior": "A prior on the time scale",
    }
    tried = [name for name in session.choices().remedies if name in options]
    with st.container(horizontal=True):
        for name in options:
            st.button(
                f"Try: {titles[name][0].lower()}{titles[name][1:]}",
                disabled=name in tried,
                on_click=session.choose,
                kwargs={"remedies": (*tried, name)},
                key=f"try_{name}",
            )
    fits = fits_or_progress({titles[name]: options[name] for name in tried})
    done = [name for name in tried if titles[name] in fits]
    scorecard({"As it was": failed} | fits, {"Scientific cost": ["", *(COSTS[name] for name in done)]})
    downloads(fits, "remedy")
    brute = [fits[titles[name]] for name in done if name in ("acceptance", "iterations")]
    if brute and all(fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY for fit in brute):
        st.markdown("More effort has not cured it. The posterior has the same narrow passages however long we walk.")


def show_priors(first: CurveTarget, second: CurveTarget) -> None:
    prior_values = second.prior_values
    captions = (
        ("The first priors", "on β and δd separately"),
        ("With a prior on the time scale", TIME_SCALE.describe(prior_values)),
    )
    for place, target, (title, note) in zip(st.columns(2), (first, second), captions, strict=True):
        with place:
            chart(
                shapes(target),
                f"**{title}**, {note}: **{share_of_sprinters(target):.0%}** of trees do half of their life's "
                "growing within five years.",
                f"shapes_{target.model.name}",
            )


gompertz, timescale = learner.spec("gompertz"), learner.spec(TIMESCALE)
prose(
    "Each of our priors looked sensible alone. But grow trees from them together, and look for cliffs: a small δd "
    "with an ordinary β is over in a moment. A cliff can hide anywhere outside a level record."
)
show_priors(learner.target(gompertz), learner.target(timescale))

st.header("Four things to try", anchor=False)
failed = fit_or_progress(gompertz)
if failed:
    ask("which_remedy")
    if failed.diagnosis.verdict is not Verdict.UNTRUSTWORTHY:
        st.info("With your choices the Gompertz fit needs no remedy, but you can still see what each one does.")
    try_remedies(failed)

if "prior" in session.choices().remedies:
    st.header("The repaired model", anchor=False)
    prose(
        "A curve's **time scale** s is how long its rise takes: half of the growth comes within 1.6 time scales. "
        "We put the "
        f"prior there, {TIME_SCALE.describe(timescale.prior_values)}, and let β follow. "
        "That is a real assumption, "
        "and a tree that spurts will strain against it: widen it under *Priors and sampler*. The program also samples "
        "each tree's mean diameter in place of d₀, which changes only the speed, and lets d₀ fall below zero, for a "
        "tree that once had not reached breast height."
    )
    if repaired := fit_views.fit_tabs(timescale, "repaired"):
        diagnostics.panel(repaired, "repaired")
        download(repaired, "repaired_download")

ask("defend_remedy")
learned(
    "When the computation fails, suspect the model first.",
    "Priors that are each reasonable can be absurd together. Simulate from them, and look.",
    "Every remedy has a price, in time, in data or in assumptions. Say which you paid.",
)
