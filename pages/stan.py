import streamlit as st

from treegrowth.figures import sampler
from treegrowth.figures.drawn_curves import drawn_curves
from treegrowth.posterior.stan_code import blocks
from treegrowth.ui import diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.ui.widgets import pick_tree

NOTES = {
    "data": (
        "What we know",
        "Readings and priors are handed in from outside, so the same program serves any tree. Each line gives a "
        "type, a name and any limits.",
    ),
    "parameters": (
        "What we want to know",
        "The unknowns. `<lower=0>` tells Stan never to try a negative diameter or a negative σ.",
    ),
    "model": (
        "How the two are related",
        "Read `~` as “is distributed as”. Three lines are priors. The last two are the likelihood, the story of the "
        "data: a straight line, seen through a tape.",
    ),
}

trees = learner.trees()
prose(
    "Beyond the simplest models a posterior has no formula. **Stan** takes the story as a short program, and "
    "returns thousands of **draws**: sets of parameter values, each as common as it is plausible."
)
program, result = st.columns([6, 5], gap="large")
with result:
    tree = pick_tree(trees)
    spec = learner.step_fits().one_tree(trees.ids[tree])
    if fit := fit_or_progress(spec):
        beta = fit.summary.loc["beta"]
        chart(
            drawn_curves(fit.posterior, 0, fit.posterior.spaced(50), learner.truth(), height=330),
            f"50 of the {fit.posterior.size:,} draws, each a line. In 90% of them β is between {beta.q05:.2f} and "
            f"{beta.q95:.2f} cm/year. σ is {fit_views.sigma(fit)}.",
            "regression_lines",
        )
        chart(
            sampler.column_traces(fit.posterior, fit.target.spans["beta"].start),
            "The draws of β in the order they were made: a **trace**. Stan runs several independent **chains**, "
            "and if all is well they overlap in one fuzzy band.",
            "regression_trace",
        )
        diagnostics.verdict(fit)
        st.caption("Every fit gets such a verdict. The next page explains divergences and ESS.")
        download(fit, "regression_download")
with program:
    for name, code in blocks(learner.target(spec).code).items():
        heading, note = NOTES[name]
        st.markdown(f"**{heading}.** {note}")
        st.code(code, language="stan")

ask("which_block")
if fit:
    ask_number("draws_below", 0.05 * fit.posterior.size, draws=fit.posterior.size)
learned(
    "A Stan program says what is known, what is unknown, and how the unknown gives rise to the known.",
    "It returns draws. Any summary of the posterior is the same summary of the draws.",
)
