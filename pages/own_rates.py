from treegrowth.checks.predictive import retrodict
from treegrowth.fitting.fit import Fit
from treegrowth.ui import fit_views, learner
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.waiting import finished
from treegrowth.ui.words import tree_name


def interpret(fit: Fit) -> str:
    rates = fit.estimates.mean[fit.target.spans["beta"]]
    before = finished(learner.spec("homogeneous-linear"))
    change = f", against {before.summary.loc['sigma', 'mean']:.2f} with one rate for all" if before else ""
    ratio = fit_views.sigma_over_bound(fit)
    return (
        f"The rates run from **{rates.min():.2f} to {rates.max():.2f} cm/year**. σ is now "
        f"**{fit.summary.loc['sigma', 'mean']:.2f} cm**{change}: "
        + (f"still {ratio:.1f} times its bound. " if ratio > 1 else "within its bound. ")
        + "In the residuals, look for a bow: a tree that sped up or slowed down."
    )


prose(
    "Trees differ in light, soil and neighbours, so give each its own rate. In Stan that is a small change: "
    "`real beta` becomes `vector[N_trees] beta`. Where do straight lines still fail?"
)
if fit := fit_views.model_page("heterogeneous-linear", interpret):
    misfit = retrodict(fit.posterior).misfit
    ask_tree("fastest_tree", fit.target.trees.labels, fit.estimates.mean[fit.target.spans["beta"]])
    ask("bowed_residuals", tree=tree_name(fit.target.trees, int(misfit.argmax())))
    learned(
        "Let the way in which a model fails choose the next one.",
        "A pattern in the residuals matters more than their size: tapes do not err in arches.",
    )
