from treegrowth.checks.predictive import retrodict
from treegrowth.fitting.fit import Fit
from treegrowth.ui import fit_views
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_tree


def interpret(fit: Fit) -> str:
    beta, ratio = fit.summary.loc["beta"], fit_views.sigma_over_bound(fit)
    words = f"The shared rate is **{beta['mean']:.3f} cm/year**, give or take {beta['sd']:.3f}. "
    if ratio > 1:
        return words + (
            f"To cover the readings, σ has swollen to **{ratio:.1f} times** its bound. "
            "The model has only one place to put what it cannot explain, so it blames the tape."
        )
    return words + "σ is within the bound that you gave it, so judge the model by its residuals."


prose(
    "Start with the simplest story: each tree has its own size, and all gain the same β cm a year. Then run a "
    "**retrodictive check**: can the fitted model reproduce the very readings that it was fitted to?"
)
if fit := fit_views.model_page("homogeneous-linear", interpret):
    ask_tree("worst_missed", fit.target.trees.labels, retrodict(fit.posterior).misfit)
    ask("clean_sampler", verdict=fit.diagnosis.verdict, sigma=fit_views.sigma(fit))
    learned(
        "Ask two separate questions of every fit: did the sampler work, and does the model describe the data?",
        "A σ far beyond what a tape can do is a sign of growth that the model has missed.",
        "Residuals that slope, up for one tree and down for another, ask for a rate for each tree.",
    )
