from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import Fit
from treegrowth.ui import fit_views, learner
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.waiting import finished


def interpret(fit: Fit) -> str:
    before = finished(learner.spec("heterogeneous-linear"))
    change = f", against {before.summary.loc['sigma', 'mean']:.2f} with straight lines" if before else ""
    words = f"σ is now **{fit.summary.loc['sigma', 'mean']:.2f} cm**{change}. "
    words += "Beyond a tree's last reading its band fans out, because the curve does not know what came next."
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        words += " But hold the applause: all of this rests on draws that fail their checks."
    return words


prose(
    "Give each tree an offset Gompertz curve, which can speed up and slow down: four parameters in place of two. "
    "Note that d₀ is now the curve's **lower plateau**, not the diameter in the first year."
)
if fit := fit_views.model_page("gompertz", interpret):
    evidence = fit.diagnosis.evidence
    ask_tree("lowest_ess", fit.target.trees.labels, evidence.ess, lowest=True, typical=evidence.typical_ess)
    ask("hardest_tree")
    learned(
        "A fit can look right and still be untrustworthy. Read the diagnostics before the results.",
        "Every parameter belongs to a tree, so the diagnostics can say *which tree* the sampler struggles with.",
        "That need not be a tree that the model misses. Misfit and sampling trouble call for different remedies.",
    )
