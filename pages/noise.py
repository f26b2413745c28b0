import pandas as pd
import streamlit as st

from treegrowth.checks import comparison, outliers
from treegrowth.figures import fits, priors, residuals
from treegrowth.fitting.fit import Fit
from treegrowth.lesson.step_fits import TIMESCALE
from treegrowth.models.noise import LOG_NORMAL, NOISES, NORMAL, STUDENT_T
from treegrowth.ui import controls, diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.waiting import finished, fit_or_progress
from treegrowth.ui.widgets import pick_tree
from treegrowth.words import plain

WORST = 5
IDEAS = {
    NORMAL.name: "Every error is of about the same size, so a few wild readings raise σ for all.",
    STUDENT_T.name: "Most errors are small, and now and then one is wild. Such readings pull less on the curve.",
    LOG_NORMAL.name: "Errors are in proportion to the diameter, as a tilted tape's would be. σ is now a share.",
}


def step(change: float) -> str:
    return "" if pd.isna(change) else f":red[**{change:+.1f}**]" if change < 0 else f"{change:+.1f}"


def suspect_readings(fit: Fit, worst: pd.DataFrame) -> None:
    trees = fit.target.trees
    st.header("The readings that drive it", anchor=False)
    st.table(
        {
            "Tree": [plain(trees.label(tree)) for tree in worst.tree],
            "Year": [str(year) for year in worst.year],
            "Residual (cm)": [f"{value:+.2f}" for value in worst.residual],
            "Step before (cm)": [step(value) for value in worst.step_before],
            "Step after (cm)": [step(value) for value in worst.step_after],
            "The tree's field notes": [plain(notes) or ":gray[none]" for notes in worst.notes],
        },
        border="horizontal",
    )
    shrinkage = -min(worst.step_before.min(), worst.step_after.min())
    if shrinkage > 0.5:
        st.markdown(
            f"A negative step is a tree that seems to shrink, here by up to **{shrinkage:.1f} cm**. No careful "
            "tape does that. Bark falls off, a tag is moved, a digit is miscopied: a second, rarer process is at work."
        )


def side_by_side(found: dict[str, Fit]) -> None:
    scores = comparison.compare_loo({name: fit.results for name, fit in found.items()})
    st.table(
        {
            "Noise": [f"**{name}**" for name in found],
            "σ": [fit_views.sigma(fit) for fit in found.values()],
            "Standard deviation (cm)": [f"{comparison.reading_sd(fit.posterior).mean():.3f}" for fit in found.values()],
            "Predictive score, behind the best": [
                f"{score.behind_best:.1f} ± {score.difference_error:.1f}" if score.behind_best else "best"
                for score in map(scores.__getitem__, found)
            ],
        },
        border="horizontal",
    )
    unreliable = max(score.unreliable for score in scores.values())
    st.caption(
        "Compare standard deviations, since σ means something else in each row. The score says how well each "
        "reading is predicted from all the others. A gap under twice its ± is no evidence, and for up to "
        f"{unreliable} readings the score is itself unreliable, as the next page explains."
    )


prose(
    "The curves can bend now, so what they leave over should be the tape's doing, with σ near 0.1 cm. Is it? "
    "These are the residuals of the repaired Gompertz model. Change what the model assumes about them."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    noise = controls.pick_noise("noise")
    st.markdown(IDEAS[noise.name])
spec = learner.spec(TIMESCALE, noise=noise.name)
if fit := fit_or_progress(spec):
    trees = fit.target.trees
    worst = outliers.worst_readings(fit.posterior, learner.stand(), WORST)
    left, right = st.columns([3, 2])
    with left:
        chart(
            residuals.against_size(fit.posterior, worst.reading.to_numpy()),
            f"The worst {len(worst)} of {len(trees.year):,} readings hold **{worst.share.sum():.0%}** of the squared "
            f"error; under normal noise they would hold about {outliers.share_expected(len(trees.year), WORST):.0%}.",
            "residuals",
            focuses=True,
        )
    with right:
        place = "above" if fit_views.sigma_over_bound(fit) > 1 else "within"
        finding = f"σ is {fit_views.sigma(fit)}, **{place}** its bound."
        chart(priors.sigma_against_prior(fit.posterior, 380), finding, "noise_sigma")
    suspect_readings(fit, worst)
    ask_tree("worst_reading", trees.labels, outliers.largest_residuals(fit.posterior))
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        tree = pick_tree(trees, otherwise=int(worst.tree.iloc[0]))
        furthest = outliers.largest_residuals(fit.posterior)[tree]
        finding = f"Under {noise.title} noise, its furthest reading is {furthest:.2f} cm from the curve."
        chart(fits.one_tree(fit.posterior, tree, learner.truth()), finding, "noise_tree")
    with right:
        st.latex(noise.equation)
        diagnostics.verdict(fit)
        if fit.diagnosis.suspects:
            diagnostics.investigate_button(fit, fit.diagnosis.worst, "noise")
        download(fit, "noise_download")

    st.header("Like with like", anchor=False)
    ask("student_scale", factor=STUDENT_T.standard.std())
    others = {each.title: finished(learner.spec(TIMESCALE, noise=each.name)) for each in NOISES.values()}
    if not all(others.values()):
        st.markdown("Try each kind of noise above, and it joins this table.")
    if len(ready := {title: other for title, other in others.items() if other}) > 1:
        side_by_side(ready)
    editor = st.expander("Priors and sampler", key="noise_controls", on_change="rerun")
    if editor.open:
        with editor:
            controls.priors_and_sampler(spec)

learned(
    "σ is whatever the model cannot explain. Before you widen its prior, find the readings behind it.",
    "Heavy tails let a model live with slips without your deciding which readings to delete.",
)
