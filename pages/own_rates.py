import streamlit as st

from treegrowth.checks.patterns import patterns
from treegrowth.checks.predictive import retrodict
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.ui import diagnostics, fit_views, learner, replay, workflow
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.ui.words import tree_numbers
from treegrowth.words import count

KEY = "heterogeneous-linear"


def the_model(spec: FitSpec) -> None:
    part("The model and its priors")
    prose("""
        On page 9, all trees had to share one growth rate, so any difference between them was counted as noise. But
        trees differ in light, soil and neighbours. We therefore change one thing: each tree gets its own growth
        rate, β. Each tree still follows a straight line. The priors stay the same.
    """)
    workflow.warn_of_too_few_visits(spec)


def the_sampler(fit: Fit) -> None:
    say(f"Stan made {fit.posterior.size:,} draws. As before, we check the sampler before we look at the results.")
    replay.watch_it_run(fit, KEY)
    diagnostics.panel(fit, KEY)


def one_tree(fit: Fit) -> bool:
    part("Does the model describe the trees?")
    _, bends = patterns(fit.posterior)
    tree = bends.example
    say(f"We start with the residuals of tree {fit.target.trees.numbers[tree]}.")
    words = "Each dot is a measurement minus the fitted line. Follow the dots from left to right."
    left, right = st.columns(2)
    with left:
        workflow.residuals_of(fit, tree, words, KEY)
    with right:
        workflow.band_of(fit, tree, "Here are the same measurements, with the fitted line.", KEY)
    return ask("bent_residuals", right={1: 0, -1: 1, 0: 2}[bends.direction])


def uneven_growers(fit: Fit) -> list[int]:
    return sorted({*patterns(fit.posterior)[1].trees, *retrodict(fit.posterior).missed_trees})


def all_trees(fit: Fit) -> None:
    if bent := uneven_growers(fit):
        found = (
            "Random errors rarely form a smooth bend. A bend shows that the growth rate changed, and a straight line "
            "cannot follow that. "
            f"For {tree_numbers(fit.target.trees, bent)}, the residuals clearly bend, or they are much larger than "
            "tape errors."
        )
        caution = "Remember that a wide band can hold the dots even when the line has the wrong shape."
    else:
        found, caution = "No tree's residuals clearly bend. A bend would mean that the growth rate had changed.", ""
    say(f"""
        {found}

        {workflow.sigma_in_words(fit, "homogeneous-linear", "With one shared rate")}

        {fit_views.share_in_words(fit)} {caution}
    """)


def every_tree(fit: Fit) -> None:
    fit_views.residuals(fit, KEY, "Look for residuals in the shape of an arch, or of the letter U.")
    fit_views.ribbons(fit, KEY)
    prose("Choose a tree from the menu, or click one in the plots above, to see it larger.")
    workflow.close_up(fit, patterns(fit.posterior)[1].example, KEY)


def the_rates(fit: Fit) -> None:
    prose("""
        The model now has a posterior for each tree's growth rate, so we can compare the trees. If two intervals do not
        overlap, we can be almost sure which of the two trees grew faster. If a tree sped up or slowed down, its β is
        roughly its average rate over the years in which it was measured.
    """)
    fit_views.intervals(fit, fit.target.model.parameter("beta"), KEY)
    ask_tree("fastest_tree", fit.target.trees.labels, fit.estimates.q50[fit.target.spans["beta"]])


def what_next(fit: Fit) -> None:
    part("What next?")
    bent, rates = uneven_growers(fit), fit.estimates.q50[fit.target.spans["beta"]]
    finding = (
        f"Growth rates ranged from {rates.min():z.2f} to {rates.max():z.2f} cm/year."
        if len(rates) > 1
        else f"The growth rate was {rates[0]:z.2f} cm/year."
    )
    if bent:
        finding += f" The residuals of {count(len(bent), 'tree')} showed that growth was not constant."
        answer = "Not every tree keeps a steady growth rate. On page 11 we use a curve that can bend."
    else:
        answer = "These measurements show no clear change in any tree's rate. Page 11 tries a curve that can bend."
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        answer = "We cannot yet say whether the rates are steady, because the sampler's checks found a problem."
    fit_views.for_a_paper(fit, finding, KEY)
    learned("The pattern in the residuals tells you what to change in the next model.", answer)


def results(fit: Fit) -> None:
    the_sampler(fit)
    if not one_tree(fit):
        return
    all_trees(fit)
    if long_route_part("Check every tree"):
        every_tree(fit)
    if long_route_part("How fast does each tree grow?"):
        the_rates(fit)
    what_next(fit)


spec = learner.spec(KEY)
the_model(spec)
part("The fit, and the sampler's checks")
if fit := fit_or_progress(spec):
    results(fit)
fit_views.more_about(spec, KEY)
