"""The pieces of the workflow that the pages for single models have in common."""

import streamlit as st

from treegrowth.checks.patterns import share_in_band, trees_with_a_pattern
from treegrowth.checks.predictive import retrodict
from treegrowth.figures import fits
from treegrowth.figures.priors import sigma_against_prior
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.posterior.priors import Containment, PriorValues
from treegrowth.ui import fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import say
from treegrowth.ui.waiting import finished
from treegrowth.ui.widgets import pick_tree
from treegrowth.ui.words import tree_numbers
from treegrowth.words import count

FAR_ABOVE = 1.5
"""A σ up to this many times its prior's limit is only a little above it."""


def _prior_in_words(prior: Containment, prior_values: PriorValues) -> str:
    """Where a prior puts nearly all of its probability, such as “between 0 and 150 cm”."""
    limit = prior.bound.value(prior_values)
    lowest = "0" if prior.positive else f"−{limit:g}"
    return f"between {lowest} and {limit:g} {prior.bound.unit}"


def list_priors(spec: FitSpec) -> None:
    """A line for each of the model's priors."""
    target = learner.target(spec)
    lines = [
        f"- {target.symbol(prior.parameter)} is {_prior_in_words(prior, target.prior_values)}."
        for prior in target.priors
    ]
    say("\n".join(lines))


def warn_of_too_few_visits(spec: FitSpec) -> None:
    """A note, if every tree's curve has parameters enough to pass through all of its measurements."""
    target = learner.target(spec)
    own = sum(target.model.parameter(prior.parameter).per == "tree" for prior in target.model.priors)
    if (most := int(target.trees.visits.max())) <= own:
        st.info(
            f"No tree has more than **{count(most, 'measurement')}**, and this model has {count(own, 'parameter')} for "
            "each tree. So it can pass close to every measurement, even if it is a poor model, and the data say little "
            f"about σ. To test this model properly, you need at least {own + 1} measurements of a tree.",
            icon=":material/help:",
        )


def mean_sigma(fit: Fit) -> float:
    """The posterior mean of σ."""
    return float(fit.summary.loc["sigma", "mean"])


def sigma_in_words(fit: Fit, earlier_model: str = "", earlier_words: str = "") -> str:
    """How σ compares with what the prior expected, and with σ in an earlier model if that has been fitted."""
    ratio, sigma = fit_views.sigma_over_bound(fit), mean_sigma(fit)
    words = f"The model estimates σ at **{sigma:.2f} cm**."
    if earlier_model and (earlier := finished(learner.spec(earlier_model))):
        words += f" {earlier_words}, it was {mean_sigma(earlier):.2f} cm."
    words += f" We expected less than {sigma / ratio:.3g} cm, "
    if ratio > FAR_ABOVE:
        return words + f"so this is far more than tape errors can explain. It is about {ratio:.0f} times our limit."
    return words + ("so the estimate is a little high." if ratio > 1 else "so this is no surprise.")


def patterns_in_words(fit: Fit) -> str:
    """Which trees' residuals still slope or bend."""
    if left := trees_with_a_pattern(fit.posterior):
        return f"The residuals still have a clear pattern for {tree_numbers(fit.target.trees, left)}."
    return "No tree's residuals slope or bend by more than noise could explain."


def band_of(fit: Fit, tree: int, words: str, key: str) -> None:
    """One tree's measurements on its band. The caption is `words`, and then a count of those inside."""
    trees = fit.target.trees
    inside = retrodict(fit.posterior).inside[trees.readings(tree)]
    held = f"The 90% band holds {'all' if inside.all() else inside.sum()} of this tree's {len(inside)} measurements."
    if share_in_band(inside) == "too few":
        held += f" With a good model, it would hold about {0.9 * len(inside):.0f}."
    chart(fits.one_tree(fit.posterior, tree, learner.truth()), f"{words} {held}", f"{key}_tree")


def residuals_of(fit: Fit, tree: int, words: str, key: str) -> None:
    """One tree's residuals, with `words` as the caption."""
    chart(fits.tree_residuals(fit.posterior, tree), words, f"{key}_one_residual")


def sigma_plot(fit: Fit, key: str) -> None:
    """The prior and the posterior of σ."""
    is_far = fit_views.sigma_over_bound(fit) > FAR_ABOVE
    look = "Notice how far apart they are." if is_far else "Compare where the two shapes lie."
    chart(
        sigma_against_prior(fit.posterior, 260),
        "The pink shape is the prior for σ, which we chose before the fit. The blue shape is the posterior, "
        f"after the model has seen the measurements. {look}",
        f"{key}_sigma",
    )


def close_up(fit: Fit, otherwise: int, key: str) -> None:
    """The band and the residuals of whichever tree is in focus."""
    tree = pick_tree(fit.target.trees, otherwise)
    name, distance = f"tree {fit.target.trees.numbers[tree]}", retrodict(fit.posterior).misfit[tree]
    left, right = st.columns(2)
    with left:
        band_of(fit, tree, f"The dots are the measurements of {name}.", f"{key}_focus")
    with right:
        words = f"These are the residuals of {name}. Their typical distance from zero is {distance:.2f} cm."
        residuals_of(fit, tree, words, f"{key}_focus")
